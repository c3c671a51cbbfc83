//! A game whose scripts keep state in every way that Lua has. The fuzz target of saves uses it too.

use std::sync::Arc;

use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Remedy, RestoreOptions, Runtime, Save};
use anno::sandbox::Limits;
use anno::{Prototypes, Reflect};
use twox_hash::XxHash3_64;

#[derive(Reflect)]
pub(crate) struct Item {}

#[derive(Reflect)]
pub(crate) struct Data {
    item: Prototypes<Item>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    #[anno(tick)]
    Tick,
}

#[derive(Default, Reflect)]
pub(crate) struct Diary {
    pub(crate) lines: Vec<String>,
}

#[anno::api]
impl Diary {
    fn note(&mut self, line: String) {
        self.lines.push(line);
    }
}

const THINGS: &str = include_str!("things.lua");

const OTHER: &str = "local kept, counts = {}, {}
remote.add_interface('other', {
  counter = function(n) return function() n = n + 1 return n end end,
  keep = function(f) kept[#kept + 1] = f return #kept end,
  kept = function(key) return kept[key] end,
  count = function(f) counts[f] = (counts[f] or 0) + 1 return counts[f] end,
})";

/// How a thing is put into a place, and taken from there. `N` stands for its number.
const PLACES: [[&str; 3]; 8] = [
    ["local lN", "lN = it", "lN"],
    ["", "gN = it", "gN"],
    ["", "storage.sN = it", "storage.sN"],
    ["storage.hN = {} local hN = storage.hN", "hN[1] = it", "storage.hN[1]"],
    ["", "things.mN = it", "require('things').mN"],
    ["local kN = {}", "kN[it] = true", "next(kN)"],
    ["local tN = {}", "setmetatable(tN, {__index = {it}})", "tN[1]"],
    [
        "local putN, getN = (function() local x return function(v) x = v end, function() return x end end)()",
        "putN(it)",
        "getN()",
    ],
];

/// A script that makes some things, while it loads or later, and notes what each gives in some ticks.
pub(crate) fn script(random: &mut fastrand::Rng, things: impl Iterator<Item = usize>) -> String {
    let (mut top, mut each_tick) =
        (String::from("local things, tick = require('things'), 0\n"), String::new());
    for (number, thing) in things.enumerate() {
        let [declare, put, get] =
            random.choice(PLACES).unwrap().map(|it| it.replace('N', &number.to_string()));
        let (make, start) = (format!("local it = things[{thing}]() {put}"), random.u32(0..4));
        top += &format!("{declare}\n");
        if start == 0 {
            top += &format!("do {make} end\n");
        }
        each_tick += &format!("if tick == {start} then {make} end\n");
        each_tick += &format!(
            "if tick >= {start} and math.random(4) > 1 then game.note('{thing}: ' .. tostring(({get})())) end\n"
        );
    }
    // The last tick runs out of work, which shows whether the rest of it has cost the same.
    let last = "while tick == 24 do storage.rounds = (storage.rounds or 0) + 1 end";
    format!("{top}script.on_event('tick', function()\ntick = tick + 1\n{each_tick}{last}\nend)")
}

/// Plays a tick, and also gives its work. Peers that differ in that may disagree on whether a budget has run out.
pub(crate) fn measured_tick(
    runtime: &mut Runtime<Event, Diary>,
    diary: &mut Diary,
) -> (Result<(), anno::mods::Diagnostics>, u64) {
    runtime.set_profiling(true);
    let outcome = runtime.emit(diary, &Event::Tick);
    let work = runtime.profile().mods.iter().map(|(_, cost)| cost.work).sum();
    runtime.set_profiling(false);
    assert!(work > 0);
    (outcome, work)
}

pub(crate) fn thing_count() -> usize {
    THINGS.matches("things[#things + 1] =").count()
}

pub(crate) fn mods(control: &str) -> LoadedMods<Arc<Data>> {
    mods_with(control, THINGS)
}

pub(crate) fn mods_with(control: &str, things: &str) -> LoadedMods<Arc<Data>> {
    let base = [
        ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
        ("data.lua", "data.item.a, data.item.b = {}, {}"),
        ("control.lua", OTHER),
    ];
    let own = [
        ("info.json", r#"{"name": "m", "version": "1.0.0"}"#),
        ("control.lua", control),
        ("things.lua", things),
    ];
    let loader = Loader::new().source(Source::embedded(base));
    loader
        .source(Source::embedded(own.map(|(path, text)| (path.to_owned(), text.to_owned()))))
        .load()
        .unwrap()
        .into_shared()
}

pub(crate) fn runtime(mods: &LoadedMods<Arc<Data>>) -> Runtime<Event, Diary> {
    Runtime::with_limits(mods, Limits::new().work(200_000).memory(16 << 20)).unwrap()
}

/// Changes a save as a peer can, with hashes that match, and plays on from it.
pub(crate) struct Forger {
    save: Vec<u8>,
    /// One has the scripts of the save, and one has newer ones.
    runtimes: [Runtime<Event, Diary>; 2],
}

impl Forger {
    pub(crate) fn new() -> Self {
        let control =
            script(&mut fastrand::Rng::with_seed(1), (1..=thing_count()).cycle().take(2 * thing_count()));
        let newer = format!("script.on_event('tick', function() end) {control}");
        let (mut runtimes, mut diary) = ([control, newer].map(|it| runtime(&mods(&it))), Diary::default());
        runtimes[0].start(&mut diary).unwrap();
        (0..7).for_each(|_| runtimes[0].emit(&mut diary, &Event::Tick).unwrap());
        Self { save: runtimes[0].save(&Diary::default()).unwrap().as_bytes().to_vec(), runtimes }
    }

    /// Each four bytes are an edit: a place counted from the end, a way to change it, and a byte.
    pub(crate) fn opens_after(&mut self, edits: &[u8]) -> bool {
        const HEAD_LEN: usize = 70;
        let mut bytes = self.save.clone();
        let played = u64::from_le_bytes(*bytes[46..].first_chunk().unwrap()) as usize;
        for &[low, high, way, byte] in edits.as_chunks().0 {
            // Most edits are in what play has made, where the coroutines are.
            let reach = if way & 0x30 == 0 { bytes.len() - HEAD_LEN } else { played };
            let at = bytes.len() - 1 - usize::from(u16::from_le_bytes([low, high])) % reach;
            bytes[at] = match way & 3 {
                0 => byte,
                1 => byte % 28,
                // These keep the type of a part.
                _ => bytes[at].wrapping_add((byte % 8 * 4).wrapping_sub(16)),
            };
        }
        for (hash_at, covered) in [(HEAD_LEN - 16, HEAD_LEN..bytes.len()), (HEAD_LEN - 8, 0..HEAD_LEN - 8)] {
            let hash = XxHash3_64::oneshot(&bytes[covered]);
            bytes[hash_at..hash_at + 8].copy_from_slice(&hash.to_le_bytes());
        }
        let Ok(save) = Save::from_bytes(bytes) else { return false };
        _ = save.to_value();
        let runtime = &mut self.runtimes[usize::from(edits.get(2).is_some_and(|way| way >> 6 == 3))];
        let Ok(mut restored) = runtime.restore_with(&save, RestoreOptions::new().when_gone(|_| Remedy::Drop))
        else {
            return false;
        };
        (0..4).for_each(|_| _ = runtime.emit(&mut restored.game, &Event::Tick));
        runtime.save(&restored.game).is_ok()
    }
}
