//! `check_sync` finds what the game's own state leaves out of a save, wherever a script has put its effect.

use anno::Reflect;
use anno::mods::Diagnostics;
use anno::runtime::{Headless, Runtime, Simulation, check_sync};

use crate::Data;
use crate::saves::{Event, load};

#[derive(Default, Reflect)]
struct Forgetful {
    #[anno(skip)]
    calls: u32,
}

#[anno::api]
impl Forgetful {
    fn count(&mut self) -> u32 {
        self.calls += 1;
        self.calls
    }
}

impl Simulation for Forgetful {
    type Data = Data;
    type Event = Event;

    fn new(_: &Data) -> Self {
        Self::default()
    }

    fn tick(&mut self, _: &Data, runtime: &mut Runtime<Event, Self>) -> Result<(), Diagnostics> {
        runtime.emit(self, &Event::Tick)
    }
}

#[test]
fn the_check_names_the_tick_and_the_path() {
    for (body, phrase) in [
        ("storage.best = {game.count()}", "storage.best[1]: at tick 2"),
        ("storage['k' .. game.count()] = true", "storage.k2: at tick 2"),
        ("kept = game.count()", "kept: at tick 2"),
        ("Global = game.count()", "it is 2 in the game that played on, and 1 in the restored one"),
        ("for _ = 1, game.count() do math.random() end", "math.random: at tick 2"),
        ("storage.t = game.count() == 1 and {a = 1, b = 1} or {b = 1, a = 1}", "the order of keys"),
        (
            "kept = kept + 1 assert(game.count() == kept)",
            "at tick 2, only a game restored just before it fails",
        ),
    ] {
        let mods = load(
            "a",
            &[("control.lua", &format!("local kept = 0 script.on_event('tick', function() {body} end)"))],
        );
        let mut play = Headless::<Forgetful>::start(&mods).unwrap();
        let report = check_sync(&mut play, 5).unwrap_err().to_string();
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
}
