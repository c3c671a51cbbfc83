//! A narrow replay gives the report that a full one gives, or else leaves the answer to a full one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anno::mods::{Content, Diagnostic, Loader, Source};
use anno::{Prototypes, Ref, Reflect};

use crate::base;

#[derive(Debug, Reflect)]
#[anno(tag = "type", rename_all = "lowercase")]
enum Part {
    Solid { amount: u8 },
    Fluid { amount: f32 },
}

#[derive(Debug, Reflect)]
struct Item {
    size: u8,
    parts: Vec<Part>,
    made_of: Option<Ref<Item>>,
}

#[derive(Debug, Reflect)]
struct Data {
    item: Prototypes<Item>,
}

const BASE: &str = "
function copy(t)
  local result = {}
  for key, value in pairs(t) do result[key] = type(value) == 'table' and copy(value) or value end
  return result
end
function add(item) data.item[item.name] = item end
function sized(size) return {size = size} end
data.item.water = {parts = {{type = 'fluid', amount = 0.5}}}";

/// The first problem, and how often the scripts ran again.
fn first_problem(script: &'static str, content: &'static str, last: &'static str) -> (Diagnostic, usize) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let info = r#"{"name": "more", "version": "1"}"#;
    let files = [("info.json", info), ("data.lua", script), ("a.json", content), ("data-updates.lua", last)];
    let loader = Loader::<Data>::new()
        .source(base(&[("data.lua", BASE)]))
        .source(Source::embedded(files))
        .content(Content::new(["a.json"]))
        .deny_warnings(true)
        .setup(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(())
        });
    let report = loader.load().unwrap_err();
    let is_added = |problem: &&Diagnostic| problem.path().unwrap().to_string().contains("made_of");
    let first = report.iter().find(|problem| !is_added(problem)).unwrap().clone();
    assert!(first.location().is_some(), "{report}");
    (first, runs.load(Ordering::Relaxed) - 1)
}

#[track_caller]
fn replays(script: &'static str, content: &'static str) -> usize {
    let (narrow, replays) = first_problem(script, content, "");
    // A missing prototype always takes a full replay.
    assert_eq!((narrow, 1), first_problem(script, content, "data.item.z = {made_of = 'none'}"), "{script}");
    replays
}

#[test]
fn a_mods_own_line_needs_one_replay() {
    for script in [
        "data.item.a = {\n size = -1}",
        "data.item.a = {\n sise = 1}",
        "data.item.a = {size = 1}\n data.item.a.size = -1\n data.item.a.parts = {}",
        "data.item.a = {}\n for _, key in ipairs{'size'} do\n data.item.a[key] = -1 end",
        "data.item = {\n a = {size = -1}}",
        "local a = copy(data.item.water)\n a.size = -1\n data.item.a = a",
        "data.item.water.parts[1].amount = 'x'",
        "data.item.a = {parts = {\n {type = 'solid', amount = 1},\n {type = 'solid', amount = 0.5}}}",
        "local function item(size)\n return {type = 'item', name = 'a', size = size} end\n data:extend{\n item(-1)}",
        "local a, list = {type = 'item', name = 'a', size = -1}, {}\n table.insert(list, a)\n data:extend(list)",
        "local a, list = {type = 'item', name = 'a', size = -1}, {0}\n list[1] = a\n data:extend(list)",
        "add{name = 'a',\n size = -1}",
        "local a = {size = 1}\n setmetatable({}, {__newindex = a}).size = -1\n data.item.a = a",
        "data.item.a = {}\n rawset(data.item.a, 'size', -1)\n data.item.a.size = -2",
    ] {
        assert_eq!(replays(script, "{}"), 1, "{script}");
    }
    assert_eq!(replays("", "{\"item\": {\"a\": {\n\"size\": -1}}}"), 1);
}

#[test]
fn anything_less_certain_is_left_to_a_full_replay() {
    for script in [
        "data.item.a = sized(-1)",
        "local a = {size = -1}\n data.item.a = copy(a)",
        "data.item.water.parts[1].type = 'solid'",
        "local key = 'ty' .. 'pe'\n data.item.water.parts[1][key] = 'solid'",
        "local a, list = {type = 'item', name = 'a', size = -1}, {}\n list[1] = a\n data:extend(list)",
        "local a = copy(data.item.water)\n a.name, a.size = 'a', -1\n add(a)",
        "local all = {{{\n ['si' .. 'ze'] = -1}}}\n data.item.b1 = all[1][1]",
    ] {
        assert_eq!(replays(script, "{}"), 2, "{script}");
    }
}
