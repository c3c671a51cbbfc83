//! What a script finds: `data`, `mods` and `defines`.

use crate::support::{printed, script};

#[test]
fn extend_and_assignment_give_the_same_prototype() {
    let assigned = script("data.item.nut = {stack_size = 7}");
    for extend in ["data:extend", "data.extend"] {
        let extended = script(&format!(
            "{extend}{{{{type = 'item', name = 'nut', stack_size = 7}}}} print(data.item.nut.name)"
        ));
        assert_eq!(extended.checksum(), assigned.checksum());
        assert_eq!(extended.check().stderr, "[m] nut\n");
    }
}

#[test]
fn a_mod_may_wrap_extend() {
    let source = "local extend = data.extend
                  function data:extend(list) list[1].stack_size = 3 extend(self, list) end
                  data:extend{{type = 'item', name = 'nut'}}";
    assert_eq!(script(source).dump()["item"]["nut"]["stack_size"], 3);
}

#[test]
fn mods_change_and_remove_the_prototypes_of_others() {
    let dump = script("data.item.gear.stack_size = 5 data.recipe.gear = nil").dump();
    assert_eq!(dump["item"]["gear"]["stack_size"], 5);
    assert!(dump["recipe"].get("gear").is_none() && dump["recipe"].get("circuit").is_some());
}

#[test]
fn data_holds_the_kinds_alone() {
    let source = "local kinds = {} for kind in pairs(data) do kinds[#kinds + 1] = kind end print(table.concat(kinds, ' '), data.tile)";
    assert_eq!(printed(source), "machine recipe_category item fluid recipe\tnil");
}

#[test]
fn an_unknown_kind_gets_a_suggestion() {
    for source in [
        "\ndata.machin.press = {}",
        "\ndata.machin = {press = {}}",
        "data:extend{{name = 'press',\ntype = 'machin'}}",
        "\nfor _ in pairs(data.machin) do end",
    ] {
        script(source).check().bad(&["unknown kind", "did you mean `machine`?", "data.lua:2"]);
    }
    script("data.tile.grass = {}")
        .check()
        .bad(&["the kinds are machine, recipe_category, item, fluid, recipe"]);
}

#[test]
fn extend_says_what_it_needs() {
    script("data:extend{type = 'item', name = 'a'}")
        .check()
        .bad(&["takes a list of prototypes", "data.lua:1"]);
    script("data:extend{{type = 'item', name = 'a'}, {name = 'b'}}")
        .check()
        .bad(&[r#"entry 2 ("b") needs a string as its `type`"#]);
    script("data:extend{{type = 'item'}}").check().bad(&["entry 1 needs a string as its `name`"]);
    script("data = nil").check().bad(&["`data` is no longer a table"]);
}

#[test]
fn mods_and_defines_can_be_read() {
    let source = "for name, version in pairs(mods) do print(name, version) end
                  print(next(mods), mods.absent, defines.collision.ground | defines.collision.pipe)";
    assert_eq!(printed(source), "base\t1.0.0\nm\t1.0.0\nbase\tnil\t17");
    let message = r#"no constant of `defines.collision` is named "grond"; did you mean "ground"?"#;
    script("local _ = defines.collision.grond").check().bad(&[message, "data.lua:1"]);
}

#[test]
fn mods_and_defines_cannot_be_changed() {
    for source in
        ["mods.base = '9'", "mods.new = '1'", "defines.collision.ground = 2", "rawset(mods, 'base', '9')"]
    {
        script(source).check().bad(&["read-only", "data.lua:1"]);
    }
    script("setmetatable(defines, nil)").check().bad(&["protected metatable"]);
    let replaced = script("mods = {}").with("n", &["m"], "print(mods.base)");
    assert_eq!(replaced.check().good().printed(), "1.0.0");
}

#[test]
fn a_deep_copy_shares_nothing_and_keeps_cycles() {
    let source = "local t = {inner = {1}, no = false} t.again = t
                  local copy = table.deepcopy(t) copy.inner[1] = 2
                  print(t.inner[1], copy.again == copy, copy.no)";
    assert_eq!(printed(source), "1\ttrue\tfalse");
}

#[test]
fn a_copy_of_a_read_only_table_is_plain() {
    let source = "local function copy(t)
          local new = {} for key, value in pairs(t) do new[key] = value end return setmetatable(new, getmetatable(t))
        end
        local versions, all, masks = table.deepcopy(mods), table.deepcopy(defines), copy(defines.collision)
        versions.base, all.collision.pipe, masks.air = '9', 0, 32
        print(versions.base, mods.base, all.collision.ground, defines.collision.pipe, masks.water, masks.absent)";
    assert_eq!(printed(source), "9\t1.0.0\t1\t16\t2\tnil");
}

#[test]
fn a_stray_key_beside_the_prototypes_is_a_warning() {
    let mods = script("\ndata:extend({{type = 'item', name = 'u'}, weight = 5})");
    mods.check().good().says(&["warning: data:extend: `weight`", "data.lua:2"]);
    assert!(mods.dump()["item"].get("u").is_some());
}

#[test]
fn an_inherited_function_is_a_method() {
    let mods = script("data.item.u = setmetatable({}, {__index = {stack = function() end, stack_size = 7}})");
    assert_eq!(mods.check().good().stderr, "");
    assert_eq!(mods.dump()["item"]["u"]["stack_size"], 7);
}
