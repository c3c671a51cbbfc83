//! Loading a generated game of the size and the style of Factorio with its expansions.
//!
//! The mods are left in `target/tmp/large-game`.

mod scripts;

use std::fs;
use std::path::Path;

use anno::Value;
use anno::mods::{Loader, Source};
use anno_benches::Goal::{Faster, Within};
use anno_benches::{race, report};
use mlua::Lua;

use crate::mods::{BARE, time_load};
use crate::shared::bare_loads;
use crate::shared::large_game::Data;
use crate::stock::StockLua;

/// How many tables and how many leaves.
fn count(value: &Value) -> (usize, usize) {
    let parts: Vec<_> = match value {
        Value::List(items) => items.iter().map(count).collect(),
        Value::Map(entries) => entries.values().map(count).collect(),
        _ => return (0, 1),
    };
    parts.iter().fold((1, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
}

pub(crate) fn run() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("large-game");
    _ = fs::remove_dir_all(&folder);
    let mods = folder.join("mods");
    scripts::write_mods(&mods);
    let run_scripts = |lua: &Lua| {
        lua.load(bare_loads::FOR_MODS).call((&*mods, scripts::MODS.map(|(name, _)| name))).unwrap()
    };

    let loader = Loader::<Data>::new().source(Source::all_in(&mods));
    let loaded = loader.load().unwrap_or_else(|report| panic!("{report}"));
    assert!(loaded.warnings.is_empty(), "{}", loaded.warnings);
    let Data { item, recipe, entity } = &loaded.data;
    let (prototypes, checksum) = (item.len() + recipe.len() + entity.len(), anno::checksum::of(&loaded.data));
    let (tables, leaves) = count(&bare_loads::load(false, &run_scripts).0);
    println!("{prototypes} prototypes, {tables} tables, {leaves} leaves");
    drop(loaded);

    let clean = || time_load(|| loader.load().unwrap());
    for (peer, manner) in BARE {
        let job = ["large-game", manner, mods.to_str().unwrap()]
            .into_iter()
            .chain(scripts::MODS.map(|(name, _)| name));
        let mut stock = StockLua::start(&Vec::from_iter(job));
        report("a clean load", peer, race(clean, || stock.round(&checksum.to_string())), Faster(1.1));
    }

    let cached = loader.clone().cache(folder.join("cache"), "1");
    let rebuilt = || {
        _ = fs::remove_file(folder.join("cache"));
        time_load(|| cached.load().unwrap())
    };
    report("a load that fills the cache", "a clean load", race(rebuilt, clean), Within(2.0));
    let fetched = cached.load().unwrap();
    assert!(fetched.is_from_cache() && anno::checksum::of(&fetched.data) == checksum);
    let times = race(|| time_load(|| cached.load().unwrap()), clean);
    report("a load from the cache", "a clean load", times, Faster(5.0));

    let broken = loader.clone().source(Source::embedded([
        ("info.json", r#"{"name": "typo", "version": "1.0.0", "dependencies": ["space"]}"#),
        ("data.lua", "\ndata.entity['entity-1234'].resistances[1].percent = 'half'"),
    ]));
    let problems = broken.load().err().expect("the value is bad");
    let lines: Vec<_> = problems.iter().map(|problem| problem.location().unwrap().to_string()).collect();
    assert_eq!(lines, ["__typo__/data.lua:2"]);
    let times = race(|| time_load(|| broken.load().err()), clean);
    report("one bad value, to its line", "a clean load", times, Within(5.0));
}
