//! A clean load of 10,000 prototypes, beside the same script in bare mlua and the same read.

#[path = "../../examples/factory/game.rs"]
#[expect(dead_code, reason = "only the types are used")]
mod game;

use std::time::Duration;

use anno::mods::{Loader, Source};
use anno::{Options, Reflect, UnknownKeys};
use anno_benches::{Goal, race, report, time};
use game::Data;
use mlua::Lua;

const COUNT: usize = 10_000;

/// What bare mlua needs for the scripts to run.
const BARE_DATA: &str = "
data = {machine = {}, recipe_category = {}}
function extend(list)
  for _, prototype in ipairs(list) do
    data[prototype.type][prototype.name] = prototype
    prototype.type, prototype.name = nil, nil
  end
end";

/// A copy through `pairs`, as games' own helpers make, spends most of its time on ordering keys.
const COPY: &str = "
local function copy(value)
  if type(value) ~= 'table' then return value end
  local result = {}
  for key, item in pairs(value) do result[key] = copy(item) end
  return result
end";

const UPDATE: &str = "
for _, machine in pairs(data.machine) do machine.crafting_speed = (machine.crafting_speed or 1) * 2 end";

/// A machine's fields. `n` is the Lua for its number.
fn fields(n: &str) -> String {
    format!(
        "image = {{north = {{file = 'north-' .. {n}, width = 96, height = 96}}, east = {{file = 'east.png'}}}},
         collision = {{mask = 3, box = {{{{-1.4, -1.4}}, {{1.4, 1.4}}}}}},
         energy_usage = {n} .. 'kW', recipe_categories = {{'smelting'}}"
    )
}

fn scripts() -> [(&'static str, String); 3] {
    let entry = |n: usize| format!("{{type = 'machine', name = 'm{n}', {}}},\n", fields(&n.to_string()));
    let entries: String = (1..=COUNT).map(entry).collect();
    let looped = format!("for n = 1, {COUNT} do data.machine['m' .. n] = {{{}}} end", fields("n"));
    let copied = format!("for n = 1, {COUNT} do data.machine['m' .. n] = copy(first) end");
    [
        ("written out", format!("local extend = extend or data.extend extend{{{entries}}}")),
        ("made in a loop", looped),
        ("copied through pairs", format!("{COPY} local first = {{{}}} {copied}", fields("1"))),
    ]
    .map(|(name, script)| (name, format!("data.recipe_category.smelting = {{}} {script} {UPDATE}")))
}

/// How the peer sets up mlua.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bare {
    Stock,
    /// It collects no garbage, and closing the state is not timed.
    Best,
}

impl Bare {
    pub(crate) const ALL: [Self; 2] = [Self::Stock, Self::Best];

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Best { "bare mlua at its best" } else { "bare mlua" }
    }

    /// Reads and links the global `data` as the loader does. Gives the state too, if that is still open.
    pub(crate) fn load<T: Reflect>(self, run_scripts: &dyn Fn(&Lua)) -> (T, Option<Lua>) {
        let lua = Lua::new();
        if self == Self::Best {
            lua.gc_stop();
        }
        run_scripts(&lua);
        let options = Options::new().unknown_keys(UnknownKeys::Warn).link(true);
        let loaded = anno::lua::from_value_with(&lua, &lua.globals().get("data").unwrap(), &options);
        (loaded.unwrap().value, (self == Self::Best).then_some(lua))
    }
}

/// Times a load, and then waits. The loader closes its state on another thread, which must not slow the next round.
pub(crate) fn time_load<R>(load: impl FnOnce() -> R) -> Duration {
    let elapsed = time(load);
    std::thread::sleep(elapsed / 4);
    elapsed
}

pub(crate) fn run() {
    for (name, script) in scripts() {
        let info = r#"{"name": "base", "version": "1"}"#.to_owned();
        let loader = Loader::<Data>::new()
            .source(Source::embedded([("info.json", info), ("data.lua", script.clone())]));
        let loaded = loader.load().unwrap();
        assert!(loaded.warnings.is_empty() && loaded.data.machine.len() == COUNT);
        let run_scripts =
            |lua: &Lua| [BARE_DATA, &script].into_iter().for_each(|it| lua.load(it).exec().unwrap());
        for bare in Bare::ALL {
            let theirs = || bare.load::<Data>(&run_scripts);
            assert_eq!(anno::checksum::of(&loaded.data), anno::checksum::of(&theirs().0));
            let times = race(|| time_load(|| loader.load()), || time_load(theirs));
            report(name, bare.name(), times, Goal::Within(1.3));
        }
    }
}
