//! The mod, file and line that a report names.

use crate::support::{Outcome, in_checkout, script};

#[test]
#[cfg(unix)]
fn the_broken_sample_gives_its_report() {
    let outcome = in_checkout(&["check", "--mods", "examples/factory/broken-mods"]).bad(&[]);
    assert_eq!(outcome.stderr, include_str!("broken-sample.txt"));
    assert!(include_str!("../../../README.md").contains(&outcome.stderr), "the README shows this report");
}

#[test]
fn a_field_in_a_literal_has_its_own_line() {
    let mut source = String::from("data:extend{\n");
    for number in 0..300 {
        let width = if number == 200 { "'wide'" } else { "1" };
        source += &format!(
            "{{type = 'item', name = 'i{number}', -- {{\n icon = {{file = '}}',\n  width = {width}}}}},\n"
        );
    }
    assert_eq!(script(&(source + "}")).places(), ["item.i200.icon.width m mods/m/data.lua:604"]);
}

#[test]
fn a_value_has_the_line_that_last_wrote_it() {
    let machine = "local m = data.machine.fabricator ";
    for (source, path) in [
        ("for i = 1, 3 do\n data.item['i' .. i] = {stack_size = i - 1}\nend", "item.i1.stack_size"),
        ("for i = 3, 0, -1 do\n data.item.gear.stack_size = i\nend", "item.gear.stack_size"),
        ("local it = {stack_size = 1}\nit.stack_size = 0\ndata.item.a = it", "item.a.stack_size"),
        (
            "local it = table.deepcopy(data.item.coal)\nit.name, it.stack_size = 'a', 0\ndata:extend{it}",
            "item.a.stack_size",
        ),
        ("data.item.a = {\n['stack_size'] = 0,\n}", "item.a.stack_size"),
        (
            "local parent = {\nstack_size = 0}\ndata.item.a = setmetatable({}, {__index = parent})",
            "item.a.stack_size",
        ),
        ("coroutine.wrap(function()\n data.item.gear.stack_size = 0\nend)()", "item.gear.stack_size"),
        ("\nrawset(data.item.gear, 'stack_size', 0)", "item.gear.stack_size"),
        ("m.recipe_categories = {'fabricator',\n'nope',\n}", "machine.fabricator.recipe_categories[2]"),
        ("\ntable.insert(m.recipe_categories, 'nope')", "machine.fabricator.recipe_categories[2]"),
        (
            "m.recipe_categories = {'a',\n'nope'}\ntable.remove(m.recipe_categories, 1)",
            "machine.fabricator.recipe_categories[1]",
        ),
        ("\nm.collision.mask = 'solid'", "machine.fabricator.collision.mask"),
        ("\nm.image = nil\nm.image = nil", "machine.fabricator.image"),
        (
            "local function f() m.crafting_speed = 2 return 0 end\ndata.item.gear.stack_size = f()",
            "item.gear.stack_size",
        ),
    ] {
        assert_eq!(
            script(&format!("{machine}{source}")).places(),
            [format!("{path} m mods/m/data.lua:2")],
            "{source}"
        );
    }
}

#[test]
fn a_later_mod_takes_the_blame_for_its_change() {
    let mods = script("data.item.a = {stack_size = 0}")
        .with("n", &["m"], "")
        .file("n/data-updates.lua", "\n\ndata.item.a.stack_size = 0");
    assert_eq!(mods.places(), ["item.a.stack_size n mods/n/data-updates.lua:3"]);
}

#[test]
fn a_missing_field_points_at_the_definition() {
    let mods = script(
        "\ndata.recipe.a = {\n results = {},\n}\ndata:extend{\n {\n  type = 'recipe', name = 'b', results = {}}}",
    );
    assert_eq!(
        mods.places(),
        ["recipe.a.category m mods/m/data.lua:2", "recipe.b.category m mods/m/data.lua:6"]
    );
}

#[test]
fn a_helpers_line_comes_with_the_line_that_used_it() {
    let mods = script("local item = require('make')\ndata:extend{\n item('a', 1),\n item('b', 0),\n}").file(
        "m/make.lua",
        "return function(name, size)\n return {type = 'item', name = name, stack_size = size}\nend",
    );
    assert_eq!(mods.places(), ["item.b.stack_size m mods/m/make.lua:2"]);
    assert_eq!(mods.diagnostics()[0]["related"][0]["line"], 4);
}

#[test]
fn a_reference_to_a_removed_prototype_names_the_remover() {
    for removal in ["data.fluid.oil = nil", "data.fluid = {water = data.fluid.water}"] {
        let mods = script(&format!("\n{removal}"));
        assert_eq!(
            mods.places(),
            ["recipe.plastic.ingredients[2].fluid base __base__/prototypes/recipes.lua:24"]
        );
        mods.check().bad(&["mod `m` removed `fluid.oil` here", "data.lua:2"]);
    }
}

#[test]
fn one_run_gives_read_errors_and_dangling_references_and_prints_once() {
    let mods = script("print('once') data.item.a = {stack_size = 'x'}\ndata.item.b = {places = 'fabricatr'}");
    let outcome =
        mods.check().bad(&["item.a.stack_size", "item.b.places", "did you mean `fabricator`?", "2 errors"]);
    assert_eq!(outcome.printed(), "once");
}

#[test]
fn unknown_keys_are_warnings_unless_denied() {
    let mods = script("data.item.a = {\n stack_sise = 1}");
    mods.check().good().says(&["warning: item.a.stack_sise", "did you mean `stack_size`?", "data.lua:2"]);
    assert!(
        !mods.run(&["checksum"]).good().says(&["warning: item.a.stack_sise"]).stderr.contains("data.lua")
    );
    mods.run(&["checksum", "--deny-warnings"]).bad(&["error: item.a.stack_sise", "data.lua:2"]);
}

#[test]
fn a_flood_of_errors_is_cut_short_and_counted() {
    script("for i = 1, 250 do data.item['i' .. i] = {stack_size = 0} end")
        .check()
        .bad(&["250 errors", "150 more not shown"]);
}

#[test]
fn a_script_error_has_its_line() {
    let long = "a-folder-whose-name-is-so-long/that-lua-cuts-it-short-in-its-messages";
    for (source, message) in [
        ("\nlocal x = = 1", "error: unexpected symbol near '='"),
        ("\nlocal x = nil + 1", "error: attempt to perform arithmetic"),
        ("\nerror('mine')", "error: mine"),
        ("\nerror({})", "a table value"),
        ("\ntable.sort({1, 'a'})", "error: attempt to compare"),
        ("\nstring.format('%d', 'x')", "error: bad argument #2 to 'format'"),
        ("local function f() error('yours', 2) end\nf()", "error: yours"),
        ("coroutine.wrap(function()\nerror('inside')\nend)()", "error: inside"),
    ] {
        let mods = script(&format!("require('{long}')")).file(&format!("m/{long}.lua"), source);
        mods.check().bad(&[message, "called from here"]);
        assert_eq!(mods.places(), [format!("- m mods/m/{long}.lua:2")], "{source}");
    }
}

#[test]
fn a_minified_script_is_named_and_not_quoted() {
    let outcome = script(&format!("{}data.item.é = 1", "x=1;".repeat(5000)).replace(".é", "['é']")).check();
    assert!(outcome.bad(&["data.lua:1:20001", "written by mod `m`"]).stderr.len() < 1000);
}

#[test]
fn colour_comes_on_request() {
    let mods = script("error('x')");
    let mut command = mods.command(&["check"]);
    command.env("CLICOLOR_FORCE", "1");
    Outcome::of(command).bad(&["\x1b["]);
}

#[test]
fn warnings_never_crowd_out_an_unknown_kind() {
    script("for i = 1, 100 do data.item['i' .. i] = {colour = 1} end\ndata.recipes = {nut = {}}")
        .check()
        .bad(&["unknown kind", "did you mean `recipe`?", "data.lua:2"]);
}

#[test]
fn like_warnings_are_grouped_and_errors_come_last() {
    let source = "for i = 1, 100 do data.item['w' .. i] = {['key' .. i] = 1} end
                  for i = 1, 5 do data.item['e' .. i] = {stack_size = 0} end";
    let stderr = script(source).check().bad(&["and 99 more like it", "5 errors and 100 warnings"]).stderr;
    let titles = stderr.lines().filter(|line| line.starts_with(['e', 'w'])).map(|line| &line[..1]);
    assert_eq!(titles.collect::<String>(), "weeeeee");
}

#[test]
fn a_message_of_several_lines_keeps_them_and_cannot_pass_for_a_report() {
    let stderr = script("error('a\\nerror: b')").check().bad(&["error: a\n", "= note: error: b\n"]).stderr;
    assert!(!stderr.contains("\nerror: b"), "{stderr}");
}

#[test]
fn a_report_without_lines_says_why() {
    script("data.item.a = {colour = 1}").run(&["checksum"]).good().says(&["no lines are shown, because"]);
    script("local s = 'x' while true do s = s .. s end")
        .run(&["--memory-limit", "8"])
        .bad(&["no line is shown, because"]);
}
