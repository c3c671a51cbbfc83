//! What scripts can do to `factory`'s machines: its object, its property and its event that answers.

use crate::support::{Mods, Outcome, script};

fn with_control(control: &str) -> Mods {
    script("").file("m/control.lua", control)
}

fn run(mods: &Mods, arguments: &str) -> Outcome {
    mods.run(&Vec::from_iter(["run"].into_iter().chain(arguments.split(' '))))
}

const WARM_UP: &str = "
    script.on_event('before_craft', function(event) event.ticks = event.ticks // 2 end, { recipe = 'gear' })
    script.on_event('m:warmed-up', function(event) print(event.machine.prototype.name, event.at, event.machine.paused) end)
    script.on_init(function()
      local machine = game.machine('fabricator')
      machine.paused = true
      script.after(600, function()
        machine.paused = false
        script.raise('m:warmed-up', { machine = machine, at = game.tick })
      end)
    end)";

#[test]
fn a_paused_machine_waits_for_its_timer_and_then_works_twice_as_fast() {
    let mods = with_control(WARM_UP);
    assert!(run(&mods, "--ticks 599").good().stdout.starts_with("iron-plate 100\n"));
    // It begins in tick 600, after the timer, and a gear takes 15 ticks.
    let whole = run(&mods, "--ticks 659").good();
    assert!(whole.stdout.starts_with("gear 4\niron-plate 92\n"), "{}", whole.stdout);
    assert_eq!(whole.printed(), "fabricator\t600\tfalse");

    let save = "paused.save";
    run(&mods, &format!("--ticks 300 --save {save}")).good();
    for rest in [format!("--ticks 359 --load {save}"), "--ticks 659 --rollback 8".into()] {
        assert_eq!(run(&mods, &rest).good().stdout, whole.stdout, "{rest}");
    }
    run(&mods, &format!("--ticks 5 --load {save} --check-sync --deny-warnings")).good();
}

#[test]
fn finish_sends_crafted_before_it_returns() {
    let mods = with_control(
        "local seen = {}
         script.on_event('crafted', function(event) seen[#seen + 1] = event.recipe .. game.count('gear') end)
         script.after(2, function()
           local machine = game.machine('fabricator')
           print(machine:finish(), table.concat(seen), machine:finish(), machine == game.machine(prototypes.machine.fabricator))
         end)",
    );
    assert_eq!(run(&mods, "--ticks 2").good().printed(), "true\tgear1\tfalse\ttrue");
}

#[test]
fn each_mistake_is_reported_at_its_line() {
    for (line, phrase) in [
        ("game.tick = 5", "game.tick"),
        ("game.machine('fabricater')", "did you mean \"fabricator\"?"),
        ("game.machine('fabricator').pause = true", "did you mean \"paused\"?"),
        ("game.machine('fabricator').paused = 'yes'", "paused"),
        ("game.machine('fabricator').prototype = 'fabricator'", "prototype"),
        ("game.machine('fabricator').finish()", "colon"),
        (
            "script.on_event('before_craft', function(event) event.ticks = event.ticks / 4 end)",
            "before_craft.ticks",
        ),
    ] {
        let mods = with_control(&format!("script.on_init(function()\n{line}\nend)"));
        run(&mods, "--ticks 1").bad(&[phrase, "control.lua:2"]);
    }
}
