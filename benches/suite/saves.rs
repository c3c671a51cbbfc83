//! The checksum, a save and a restore of a million values in small records, beside a deep copy in stock Lua.

use std::sync::Arc;
use std::time::Duration;

use anno::Reflect;
use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Runtime, Save};
use anno::sandbox::Limits;
use anno_benches::{Goal, race, report, time};

use crate::shared::DEEP_COPY;
use crate::stock::StockLua;

const RECORDS: u32 = 200_000;

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
enum Event {
    Tick,
}

#[derive(Reflect)]
struct Game {}

#[anno::api]
impl Game {}

struct Played {
    mods: LoadedMods<Arc<Data>>,
    /// The same game after an update of its mod.
    updated: LoadedMods<Arc<Data>>,
    runtime: Runtime<Event, Game>,
    save: Save,
}

fn runtime(mods: &LoadedMods<Arc<Data>>) -> Runtime<Event, Game> {
    Runtime::with_limits(mods, Limits::new().memory(4 << 30)).unwrap()
}

impl Played {
    /// `make` is the Lua that gives the state.
    fn new(make: &str) -> Self {
        let [mods, updated] = ["", "function newer() end"].map(|more| {
            let control = format!(
                "local made = require('made') script.on_init(function() storage.all = {make} end) {more}"
            );
            let files = [
                ("info.json", r#"{"name": "base", "version": "1"}"#),
                ("made.lua", DEEP_COPY),
                ("control.lua", &control),
            ];
            Loader::new()
                .source(Source::embedded(files.map(|(path, text)| (path, text.to_owned()))))
                .load()
                .unwrap()
                .into_shared()
        });
        let mut runtime = runtime(&mods);
        runtime.start(&mut Game {}).unwrap();
        Self { save: runtime.save(&Game {}).unwrap(), mods, updated, runtime }
    }

    fn restore(&self, mods: &LoadedMods<Arc<Data>>) -> Duration {
        time(|| {
            let mut joining = runtime(mods);
            joining.restore(&self.save).unwrap();
            joining
        })
    }
}

type Job = (&'static str, fn(&Played) -> Duration, f64);

const JOBS: [Job; 4] = [
    ("checksum", |it| time(|| it.runtime.checksum(&Game {}).unwrap()), 1.0),
    ("save", |it| time(|| it.runtime.save(&Game {}).unwrap()), 2.0),
    ("restore", |it| it.restore(&it.mods), 2.0),
    ("restore after an update", |it| it.restore(&it.updated), 2.0),
];

/// The peak of this process's memory in KiB since the last call, on Linux. That of a restore includes the restored game.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    std::fs::write("/proc/self/clear_refs", "5").ok().and(peak)
}

pub(crate) fn memory() {
    let played = Played::new(&format!("made.records({RECORDS})"));
    let own = played.runtime.lua().used_memory() as f64 / 1024.0;
    println!("the game has {own:.0} KiB in Lua, and its save {} KiB", played.save.as_bytes().len() >> 10);
    for (name, job, _) in &JOBS[..3] {
        let before = peak_memory().and(peak_memory());
        job(&played);
        let Some((before, peak)) = before.zip(peak_memory()) else { break };
        println!(
            "{name}: the peak is {:.2} times the game's memory above the running game's",
            (peak - before) / own
        );
    }
}

pub(crate) fn times() {
    let played = Played::new(&format!("made.records({RECORDS})"));
    let mut stock = StockLua::start(&["deep-copy", &RECORDS.to_string()]);
    for (name, job, limit) in JOBS {
        let times = race(|| job(&played), || stock.round(&RECORDS.to_string()));
        report(name, "a deep copy in stock Lua", times, Goal::Within(limit));
    }
    let closures = Played::new(&format!(
        "{{}} for i = 1, {RECORDS} do local n = i storage.all[i] = function() n = n + 1 return n end end"
    ));
    let larger = Played::new(&format!("made.records({})", 10 * RECORDS));
    for (name, job, _) in &JOBS[..3] {
        let best = |played| (0..5).map(|_| job(played)).min().unwrap();
        report(
            &format!("{name}, a tenth of 10x"),
            "the same at 1x",
            (best(&larger) / 10, best(&played)),
            Goal::Within(2.0),
        );
        report(
            &format!("{name}, closures"),
            "as many records",
            (best(&closures), best(&played)),
            Goal::Within(2.0),
        );
    }
}
