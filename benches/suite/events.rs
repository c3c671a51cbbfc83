//! 10,000 events from the game to one handler: the runtime beside mlua's `Function::call`.

use std::hint::black_box;

use anno::Reflect;
use anno::mods::{Loader, Source};
use anno::runtime::Runtime;
use anno::sandbox::{Limits, Sandbox};
use anno_benches::{Goal, race, report, time};
use mlua::{Function, Lua};

const HANDLER: &str = "function(event) storage.total = (storage.total or 0) + event.tick * event.damage end";

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
enum Event {
    Hit { tick: u32, damage: f32 },
    Unheard { tick: u32 },
}

#[derive(Reflect)]
struct Hit {
    tick: u32,
    damage: f32,
}

struct Game;

#[anno::api]
impl Game {}

pub(crate) fn run() {
    let info = r#"{"name": "base", "version": "1"}"#.to_owned();
    let base = Source::embedded([
        ("info.json", info),
        ("control.lua", format!("script.on_event('Hit', {HANDLER})")),
    ]);
    let loaded = Loader::<Data>::new().source(base).load().unwrap().into_shared();
    let mut runtime = Runtime::<Event, Game>::new(&loaded).unwrap();
    runtime.start(&mut Game).unwrap();

    let lua = Lua::new();
    let handler: Function = lua.load(format!("storage = {{}} return {HANDLER}")).eval().unwrap();
    let by_hand = || {
        for tick in 0..10_000_u32 {
            let event = lua.create_table_with_capacity(0, 2).unwrap();
            event.raw_set("tick", tick).and(event.raw_set("damage", 0.5_f32)).unwrap();
            handler.call::<()>(event).unwrap();
        }
    };
    let mut emit = |event: fn(u32) -> Event| {
        time(|| (0..10_000).for_each(|tick| runtime.emit(&mut Game, black_box(&event(tick))).unwrap()))
    };
    let times = race(|| emit(|tick| Event::Hit { tick, damage: 0.5 }), || time(by_hand));
    report("an event with one handler", "mlua's Function::call", times, Goal::Faster(1.0));
    // What the runtime would do without a path of its own for events.
    let sandbox = Sandbox::for_play(Limits::new().work(50_000_000)).unwrap();
    let code = format!(
        "storage = {{}} local f = {HANDLER} return function(event) return xpcall(f, type, event) end"
    );
    let protected: Function = sandbox.lua().load(code).eval().unwrap();
    let written = || {
        for tick in 0..10_000 {
            let event = anno::lua::to_value(sandbox.lua(), &Hit { tick, damage: 0.5 }).unwrap();
            assert!(sandbox.run(|| protected.call::<bool>(event)).unwrap().unwrap());
        }
    };
    let times = race(|| emit(|tick| Event::Hit { tick, damage: 0.5 }), || time(written));
    report("the same", "`to_value` and a call", times, Goal::Faster(1.5));
    let times = race(|| emit(|tick| Event::Unheard { tick }), || time(by_hand));
    report("an event with none", "the same, with one", times, Goal::Faster(10.0));
}
