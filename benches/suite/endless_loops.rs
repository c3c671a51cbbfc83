//! How long the budget takes to stop an endless loop around each thing that a script can do, beside an empty loop.

use std::collections::BTreeMap;
use std::time::Duration;

use anno::Reflect;
use anno::mods::{Loader, Source};
use anno::runtime::Runtime;
use anno::sandbox::Limits;
use anno_benches::{Goal, report, time};

use crate::components::Position;

const BUDGET: u64 = 20_000_000;

/// One loop's body on each line. It finds the locals of `endless_set_up.lua`.
const BODIES: &str = include_str!("endless_loops.txt");
const SET_UP: &str = include_str!("endless_set_up.lua");

anno_ecs::components! {
    struct Components {
        position: Position,
    }
}

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
enum Event {
    Spin,
}

#[derive(Reflect)]
struct Viewed {
    number: u32,
    text: String,
    list: Vec<u32>,
    records: Vec<Position>,
    names: BTreeMap<String, u32>,
}

struct Game;

#[anno::api]
impl Game {
    fn add(&self, a: u32, b: u32) -> u32 {
        a + b
    }

    fn length(&self, text: String) -> usize {
        text.len()
    }

    fn echo(&self, list: Vec<u32>) -> Vec<u32> {
        list
    }
}

/// The best of three times until the loop is stopped.
fn time_to_stop(body: &str) -> Duration {
    let control =
        format!("{SET_UP}\nscript.on_event('Spin', function() set_up() while true do {body} end end)");
    let info = r#"{"name": "base", "version": "1"}"#.to_owned();
    let base = Source::embedded([("info.json", info), ("control.lua", control)]);
    let loaded = Loader::<Data>::new().source(base).on_print(|_, text| _ = std::hint::black_box(text));
    let loaded = loaded.load().unwrap().into_shared();
    let mut runtime = Runtime::<Event, Game, hecs::World>::with_world_and_limits::<Components>(
        &loaded,
        Limits::new().work(BUDGET),
    )
    .unwrap();
    let viewed = std::rc::Rc::new(std::cell::RefCell::new(Viewed {
        number: 1,
        text: "x".repeat(100_000),
        list: (0..1000).collect(),
        records: (0..1000).map(|_| Position { x: 0.0, y: 0.0 }).collect(),
        names: (0..1000).map(|number| (format!("name-{number}"), number)).collect(),
    }));
    runtime.lua().globals().set("view", anno::lua::view::View::mutable(&viewed)).unwrap();
    let mut world = hecs::World::new();
    world.extend((0..1000).map(|_| (Position { x: 0.0, y: 0.0 },)));
    runtime.start((&mut Game, &mut world)).unwrap();
    let mut round = || {
        time(|| {
            let report = runtime.emit((&mut Game, &mut world), &Event::Spin).unwrap_err().to_string();
            assert!(report.contains("budget"), "{body}: {report}");
        })
    };
    round().min(round()).min(round())
}

pub(crate) fn run() {
    let empty = time_to_stop("");
    for body in BODIES.lines() {
        let name: String = body.chars().take(60).collect();
        report(&format!("{name:<60}"), "an empty loop", (time_to_stop(body), empty), Goal::Within(8.0));
    }
}
