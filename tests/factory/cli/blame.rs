//! The first line of a report belongs to the mod that caused the value, however it was written.

use crate::support::{Mods, script};

const HELPERS: &str = "local lib = {}
function lib.copy(t)
  local new = {}
  for key, value in pairs(t) do new[key] = type(value) == 'table' and lib.copy(value) or value end
  return new
end
function lib.add(name, item) data.item[name] = item end
function lib.set(t, key, value) rawset(t, key, value) end
function lib.fail() error('refused') end
return lib";

/// Mod `m`, whose second line is `source`, between a mod of helpers and one that touches everything.
fn among_others(source: &str) -> Mods {
    let start = "local lib, coal, m = require('__lib__/lib'), data.item.coal, data.machine.fabricator";
    Mods::new()
        .with("lib", &["base"], "require('lib')")
        .file("lib/lib.lua", HELPERS)
        .with("m", &["lib"], &format!("{start}\n{source}\nlocal after = {{}}"))
        .with("z", &["m"], "data.item.coal.places = 'fabricator' data.machine.fabricator.collision.mask = 1")
}

#[track_caller]
fn assert_blamed(sources: &[&str]) {
    for source in sources {
        let mods = among_others(source);
        let places = mods.places();
        let is_right =
            !places.is_empty() && places.iter().all(|place| place.ends_with(" m mods/m/data.lua:2"));
        assert!(is_right, "{source}\n{}", mods.check().stderr);
    }
}

#[test]
fn through_another_mods_helpers() {
    assert_blamed(&[
        "lib.add('x', lib.copy{stack_size = 0})",
        "lib.add('x', lib.copy{icon = {}})",
        "lib.add('x', 5)",
        "lib.set(coal, 'stack_size', 0)",
        "pcall(lib.set, coal, 'stack_size', 0)",
        "lib.fail()",
        "coal.stack_size = 0\ndata.item.coal = lib.copy(coal)",
        "coal.stack_size = 0\ndata.item.coal = table.deepcopy(coal)",
    ]);
    let mods = among_others("lib.add('x', lib.copy{stack_size = 0})");
    mods.check().bad(&["through this helper", "lib.lua:4"]);
    let why = mods.run(&["why", "item.x.stack_size"]).stdout.replace('\\', "/");
    assert!(why.starts_with("m  mods/m/data.lua:2") && why.contains("lib.lua:4"), "{why}");
}

#[test]
fn through_table_functions() {
    assert_blamed(&[
        "table.insert(m.collision.box, {1, 2})",
        "table.insert(m.collision.box, 1, {1, 2})",
        "local b = m.collision.box b[#b + 1] = {1, 2}",
        "table.remove(m.collision.box)",
        "table.remove(m.collision.box[1], 1)",
        "table.move(m.collision.box, 1, 2, 2)",
        "table.move({'nope'}, 1, 1, 1, m.recipe_categories)",
        "m.recipe_categories[3] = 'fabricator'",
        "table.insert(m.collision.box, {1, 2})\ntable.insert(m.collision.box, {1, 2})",
    ]);
}

#[test]
fn through_every_form_of_assignment() {
    assert_blamed(&[
        "function data.item.coal.stack_size() end",
        "function coal:stack_size() end",
        "setmetatable({}, {__newindex = coal}).stack_size = 0",
        "setmetatable({}, {__newindex = function(_, key, value) coal[key] = value end}).stack_size = 0",
        "setmetatable({}, {__index = function() return coal end}).any.stack_size = 0",
        "do local _ENV = coal stack_size = 0 end",
        "load('data.item.coal.stack_size = 0')()",
        "coal[true] = 1",
        "coal[{}] = 1",
        "setmetatable(coal, {__index = function() end})",
        "setmetatable(coal, {__index = coal})",
        "coal.stack_size, coal = 0, nil",
        "coal['stack' .. '_size'] = 0",
        "data.recipe.gear.ingredients.item = nil",
    ]);
}

#[test]
fn a_statement_that_begins_with_a_bracket_keeps_its_meaning() {
    for source in ["local t = {}\n(data.item).x = 1", "local M = data.item local a\n(M).x = 1"] {
        assert_eq!(script(source).places(), ["item.x m mods/m/data.lua:2"], "{source}");
    }
}

#[test]
fn a_script_at_luas_limits_has_lines_or_says_why_not() {
    let nested = format!("local _ = {}{}\ndata.item.x = 1", "{".repeat(150), "}".repeat(150));
    assert_eq!(script(&nested).places(), ["item.x m mods/m/data.lua:2"]);

    let names = |letter: char, count| (0..count).map(|n| format!("{letter}{n}")).collect::<Vec<_>>();
    let (outer, inner) = (names('a', 150), names('b', 104));
    let upvalues = format!(
        "local {} local function f() local {} return function() data.item.coal.stack_size = 0 return {} end end pcall(f())",
        outer.join(","),
        inner.join(","),
        [outer.clone(), inner.clone()].concat().join("+"),
    );
    script(&upvalues).check().bad(&["no lines are shown, because", "data.lua` is too close to Lua's limits"]);
}

#[test]
fn a_prototype_that_is_inserted_as_into_a_list_says_what_to_write() {
    let mods = script("\ntable.insert(data.item, {name = 'x'})").with("n", &["m"], "data.item.y = {}");
    assert!(mods.places()[0].ends_with(" m mods/m/data.lua:2"), "{}", mods.check().stderr);
    mods.check().bad(&["data.item[name] = "]);
}

#[test]
fn a_nil_of_the_scripts_own_is_not_taken_for_a_kind() {
    for gap in [" ", "\n"] {
        let source = format!("local cfg = {{}} if data.technology then end{gap}cfg.technology.cost = 1");
        let outcome = script(&source).check().bad(&["attempt to index a nil value (field 'technology')"]);
        assert!(!outcome.stderr.contains("unknown kind"), "{}", outcome.stderr);
    }
    script("data.machin.press = {\n x = 1,\n}").check().bad(&["unknown kind", "did you mean `machine`?"]);
    script("local all = data.machin\nfor _ in pairs(all) do end")
        .check()
        .bad(&["got nil", "did you mean `machine`?"]);
}

#[test]
fn a_call_whose_line_is_off_the_stack_names_its_file_and_says_why() {
    script("coroutine.wrap(table.insert)(data.machine.fabricator.collision.box, {1, 2})").check().bad(&[
        "data.lua",
        "written by mod `m`",
        "no line is shown, because a tail call or a coroutine",
    ]);
}
