//! With mlua's feature `send`, several threads can use one sandbox, and a running game can move between them.

use anno::Reflect;
use anno::mods::{Loader, Source};
use anno::runtime::Runtime;
use anno::sandbox::{LimitReached, Limits, Sandbox};

#[test]
fn each_thread_gets_a_run_of_its_own() {
    let sandbox = Sandbox::for_play(Limits::new().work(20_000)).unwrap();
    // A new key costs work, which the first run alone would pay.
    sandbox.lua().globals().raw_set("rounds", 0).unwrap();
    let count =
        sandbox.lua().load("rounds = 0 for _ = 1, 1e7 do rounds = rounds + 1 end").into_function().unwrap();
    let rounds_paid_for = || {
        let mut rounds = 0;
        let outcome = sandbox.run(|| {
            std::thread::yield_now();
            _ = count.call::<()>(());
            rounds = sandbox.lua().globals().raw_get("rounds").unwrap();
        });
        assert_eq!(outcome, Err(LimitReached::Work(20_000)));
        rounds
    };
    let alone: u32 = rounds_paid_for();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..300).for_each(|_| assert_eq!(rounds_paid_for(), alone)));
        }
    });
}

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    Tick,
}

struct Game {
    coins: u32,
}

#[anno::api]
impl Game {
    fn pay(&mut self, coins: u32) {
        self.coins += coins;
    }
}

#[test]
fn a_runtime_plays_each_tick_on_another_thread() {
    let wages = Source::embedded([
        ("info.json", r#"{"name": "wages", "version": "1.0.0"}"#),
        (
            "control.lua",
            "local wage = 0 script.on_event('tick', function() wage = wage + 1 game.pay(wage) end)",
        ),
    ]);
    let loaded = Loader::<Data>::new().source(wages).load().unwrap().into_shared();
    let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&loaded).unwrap(), Game { coins: 0 });
    runtime.start(&mut game).unwrap();
    for _ in 0..4 {
        std::thread::scope(|scope| _ = scope.spawn(|| runtime.emit(&mut game, &Event::Tick).unwrap()));
    }
    assert_eq!(game.coins, 10);
}
