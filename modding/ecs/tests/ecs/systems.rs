//! The systems that mods add.

use anno::runtime::Runtime;
use anno::sandbox::Limits;

use crate::played::*;

#[test]
fn a_mods_systems_come_and_go_with_its_script() {
    fn spawned(game: &mut Game<'_, hecs::World>) -> u32 {
        game.world.clear();
        game.runtime.run_systems((&mut game.game, &mut game.world), ()).unwrap();
        game.world.len()
    }
    let mods = load(DATA, "world:add_system('grow', function() world:spawn{body = {}} end)");
    let mut game = start(&mods);
    assert_eq!(spawned(&mut game), 1);
    for (broken, cause) in [
        ("world:add_system('grow', function() end) error('half done')", "half done"),
        ("world:spawn{body = {}}", "the world cannot be used now"),
    ] {
        assert!(reload(&mut game, &load(DATA, broken)).unwrap_err().to_string().contains(cause));
        assert_eq!(spawned(&mut game), 1);
    }
    game.runtime.switch_off("base");
    assert_eq!(spawned(&mut game), 0);
    reload(&mut game, &mods).unwrap();
    assert_eq!(spawned(&mut game), 1);

    reload(&mut game, &load(DATA, "script.on_event('tick', function() world:add_system('late', print) end)"))
        .unwrap();
    assert_eq!(spawned(&mut game), 0);
    assert!(game.tick().unwrap_err().to_string().contains("works only while control.lua loads"));
}

#[test]
fn each_system_has_a_budget() {
    let control = "world:add_system('spin', function()\nwhile true do pcall(error) end end)
        world:add_system('grow', function() world:spawn{body = {}} end)";
    let (mut state, mut world, limits) = (State::default(), hecs::World::new(), Limits::new().work(100_000));
    let mut runtime =
        Runtime::<Event, _, _>::with_world_and_limits::<Components>(&load(DATA, control), limits).unwrap();
    runtime.start((&mut state, &mut world)).unwrap();
    let report = runtime.run_systems((&mut state, &mut world), ()).unwrap_err();
    assert_eq!((report.error_count(), world.len()), (1, 1), "{report}");
    assert!(["work", "control.lua:"].iter().all(|it| report.to_string().contains(it)), "{report}");
}
