//! `Scripts` and reflected functions inside anno's sandbox.

use std::sync::Arc;
use std::time::Duration;

use anno::ecs::Scripts;
use anno::lua::api::Functions;
use anno::sandbox::{LimitReached, Limits, Sandbox};

use crate::game::{Components, DATA, World, load};

crate::on_both_engines!(systems_run_in_a_sandbox, a_limit_stops_a_system_and_leaves_the_world_usable);

struct Dice;

#[anno::api]
impl Dice {
    fn roll(sides: u8) -> u8 {
        sides
    }
}

/// Adds `body` as a system, runs it once, and gives its error.
fn run<W: World>(
    sandbox: &Sandbox,
    scripts: &Scripts<W>,
    world: &mut W,
    body: &str,
) -> Result<String, LimitReached> {
    let system = sandbox.lua().load(format!("world:add_system('test', function() {body} end)"));
    sandbox.run(|| {
        system.set_name("@control.lua").exec().unwrap();
        scripts.run_systems(world, ()).iter().map(|error| error.message()).collect()
    })
}

fn start<W: World>(limits: Limits) -> (Sandbox, Scripts<W>, W) {
    let (sandbox, mut world) = (Sandbox::new(limits).unwrap(), W::default());
    let scripts = Scripts::new::<Components>(sandbox.lua()).unwrap();
    scripts.set_prototypes(&Arc::new(load(DATA).unwrap())).unwrap();
    sandbox
        .lua()
        .globals()
        .set("dice", Functions::<Dice>::new("dice").table(sandbox.lua()).unwrap())
        .unwrap();
    let spawn = "e = world:spawn(prototypes.entity.goblin, {health = {wounds = {3, 1, 2}}})";
    assert_eq!(run(&sandbox, &scripts, &mut world, spawn).unwrap(), "");
    (sandbox, scripts, world)
}

fn systems_run_in_a_sandbox<W: World>() {
    let (sandbox, scripts, mut world) = start::<W>(Limits::new());
    for (body, expected) in [
        (
            "table.insert(e.health.wounds, 1, 'x')",
            r#"control.lua:1: health.wounds[1]: expected an integer, found the string "x""#,
        ),
        ("assert(table.concat(e.health.wounds) == '312')", ""),
        (
            "table.sort(e.health.wounds) table.move({7}, 1, 1, 4, e.health.wounds) table.remove(e.health.wounds, 1)",
            "",
        ),
        (
            "local s = '' for k, v in pairs(e.health.wounds) do s = s .. k .. v end assert(s == '122337', s)",
            "",
        ),
        ("for _, at in world:find('position') do assert(({[at] = true})[e.position]) end", ""),
        (
            "error(tostring(select(2, pcall(dice.roll, -1))):match('control[^\\n]*'), 0)",
            "control.lua:1: dice.roll: argument 1",
        ),
    ] {
        let error = run(&sandbox, &scripts, &mut world, body).unwrap();
        assert!(error.starts_with(expected) && error.is_empty() == expected.is_empty(), "{body}: {error}");
    }
}

fn a_limit_stops_a_system_and_leaves_the_world_usable<W: World>() {
    let (sandbox, scripts, mut world) = start::<W>(Limits::new().memory(1 << 20));
    let hoard =
        "local all = {} while true do pcall(function() all[#all + 1] = world:find('position') end) end";
    assert!(matches!(run(&sandbox, &scripts, &mut world, hoard), Err(LimitReached::Memory(_))));
    sandbox.lua().gc_collect().unwrap();
    assert_eq!(run(&sandbox, &scripts, &mut world, "e.position.x = 5").unwrap(), "");

    let (sandbox, scripts, mut world) = start::<W>(Limits::new().time(Duration::from_millis(500)));
    let endless = "while true do for _, at in world:find('position') do at.x = dice.roll(6) end end";
    assert!(matches!(run(&sandbox, &scripts, &mut world, endless), Err(LimitReached::Time(_))));
    scripts.with_world(&mut world, || sandbox.lua().load("assert(e.position.x == 6)").exec()).unwrap();
}
