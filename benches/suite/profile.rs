//! What profiling adds to the cheapest calls that a script can have.

use std::hint::black_box;
use std::time::Duration;

use anno::Reflect;
use anno::mods::{Loader, Source};
use anno::runtime::Runtime;
use anno_benches::{Goal, race, report, time};

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    Hit {
        damage: u32,
    },
}

struct Game;

#[anno::api]
impl Game {}

/// The times of some events with profiling on, and off. One runtime does both, so that its memory lies alike.
fn on_and_off(control: &'static str, event: &Event, count: usize) -> (Duration, Duration) {
    let base =
        Source::embedded([("info.json", r#"{"name": "base", "version": "1"}"#), ("control.lua", control)]);
    let loaded = Loader::<Data>::new().source(base).load().unwrap().into_shared();
    let runtime = std::cell::RefCell::new(Runtime::<Event, Game>::new(&loaded).unwrap());
    runtime.borrow_mut().start(&mut Game).unwrap();
    let play = |is_on| {
        let runtime = &mut *runtime.borrow_mut();
        runtime.set_profiling(is_on);
        let elapsed = time(|| (0..count).for_each(|_| runtime.emit(&mut Game, black_box(event)).unwrap()));
        assert!(!runtime.profile().handlers.is_empty());
        elapsed
    };
    race(|| play(true), || play(false))
}

pub(crate) fn run() {
    let hit = Event::Hit { damage: 3 };
    for (job, control, event, count) in [
        ("an empty handler", "script.on_event('tick', function() end)", &Event::Tick, 2000),
        (
            "100 empty handlers",
            "for _ = 1, 100 do script.on_event('tick', function() end) end",
            &Event::Tick,
            20,
        ),
        (
            "a handler that adds",
            "script.on_event('hit', function(event) storage.total = (storage.total or 0) + event.damage end)",
            &hit,
            2000,
        ),
        ("100 empty timers", "for _ = 1, 100 do script.every(1, function() end) end", &Event::Tick, 20),
        (
            "an event inside another",
            "script.on_event('base:own', function() end) script.on_event('hit', function() script.raise('base:own') end)",
            &hit,
            200,
        ),
    ] {
        report(job, "without the profile", on_and_off(control, event, count), Goal::Within(1.1));
    }
}
