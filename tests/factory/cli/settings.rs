//! The settings stage, `mod-settings.json` and `--set`.

use serde_json::{Value, json};

use crate::support::{Mods, in_checkout, script};

const SETTINGS: &str = "leaked = true
data:extend{
  {type = 'int-setting', name = 'size', setting_type = 'startup', default_value = 5, minimum_value = 1, maximum_value = 9},
  {type = 'bool-setting', name = 'hard', setting_type = 'startup', default_value = false, order = 'a'},
  {type = 'double-setting', name = 'rate', setting_type = 'runtime-global', default_value = 0.5},
  {type = 'string-setting', name = 'mode', setting_type = 'startup', default_value = 'a', allowed_values = {'a', '7'}},
  {type = 'string-setting', name = 'colour', setting_type = 'runtime-per-user', default_value = 'red'},
}";

fn mods() -> Mods {
    let data = "local all = settings.startup print(all.size.value, all.hard.value, all.mode.value, all.rate, leaked)";
    script(data).file("m/settings.lua", SETTINGS)
}

#[test]
fn scripts_read_the_defaults_or_the_players_choices() {
    assert_eq!(mods().check().good().stderr, "[m] 5\tfalse\ta\tnil\tnil\n");
    for file in [
        r#"{"startup": {"size": {"value": 2}, "hard": {"value": true}}}"#,
        r#"{"startup": {"size": 2.0, "hard": true}}"#,
        r#"{"size": 2, "hard": {"value": true}}"#,
    ] {
        let mods = mods().file("mod-settings.json", file);
        assert_eq!(mods.check().good().stderr, "[m] 2\ttrue\ta\tnil\tnil\n");
        let outcome = mods.run(&["--set", "size=3", "checksum", "--set", "mode=7"]);
        assert_eq!(outcome.good().printed(), "3\ttrue\t7\tnil\tnil");
    }
    script("settings.startup.x = 1").check().bad(&["read-only"]);
}

#[test]
fn a_later_mod_can_change_a_setting() {
    let changed = mods()
        .with("n", &[], "")
        .file("n/settings-updates.lua", "data['int-setting'].size.default_value = 8");
    assert!(changed.check().good().printed().starts_with('8'));
}

#[test]
fn a_choice_must_keep_the_bounds() {
    for (choice, message) in [
        ("size=10", "setting `size`: 10 is above the maximum of 9"),
        ("size=0", "0 is below the minimum of 1"),
        ("size=1.5", "setting `size`"),
        ("size=many", "setting `size`"),
        ("rate=inf", "setting `rate`"),
        ("hard=1", "setting `hard`"),
        ("mode=b", r#"not one of the allowed values, ["a", "7"]"#),
        ("sise=1", "did you mean `size`?"),
    ] {
        mods().run(&["check", "--set", choice]).bad(&[message]);
    }
    assert_eq!(mods().run(&["check", "--set", "size"]).status, Some(2));
    let stored = |text| mods().file("mod-settings.json", text).check();
    stored("{\"startup\": {\n\"size\": {\"value\": 10}}}").bad(&["above the maximum", "mod-settings.json:2"]);
    stored("{\n\"size\" 1}").bad(&["mod-settings.json:2"]);
    stored(r#"{"sise": 1}"#).good().says(&["warning:", "did you mean `size`?"]);
    stored(r#"{"of-a-disabled-mod": 1}"#).good().says(&["note:"]);
}

#[test]
fn a_wrong_declaration_has_its_line() {
    for (fields, message) in [
        ("default_value = 0, minimum_value = 1", "0 is below the minimum of 1"),
        ("default_value = 'x'", "expected an integer"),
        ("default_value = 1, setting_type = 'startpu'", "did you mean `startup`?"),
        ("default_value = 1}, {type = 'bool-setting', name = 'a', default_value = true", "of this name too"),
        ("default_value = 1}, {type = 'item', name = 'a'", "unknown kind"),
    ] {
        let source = format!("\ndata:extend{{{{type = 'int-setting', name = 'a', {fields}}}}}");
        script("").file("m/settings.lua", source).check().bad(&[message, "settings.lua:2"]);
    }
    script("").file("m/Settings.lua", "").check().good().says(&["`Settings.lua` does not run"]);
}

#[test]
fn the_manifest_lists_the_shared_settings_and_diff_names_one() {
    let mods = mods();
    let [ours, theirs] =
        ["size=5", "size=6"].map(|choice| mods.run(&["manifest", "--set", choice]).good().stdout);
    let listed = serde_json::from_str::<Value>(&ours).unwrap()["settings"].clone();
    assert_eq!(listed, json!({"size": 5, "hard": false, "rate": 0.5, "mode": "a"}));
    let mods = mods.file("../a.json", ours).file("../b.json", theirs);
    assert!(mods.run(&["diff", "a.json", "b.json"]).stdout.contains("setting size: 5 -> 6"));
}

#[test]
fn the_sample_mod_has_a_setting_and_keeps_its_checksum() {
    let checksum = |more: &[&str]| {
        in_checkout(&[&["checksum", "--mods", "examples/factory/mods"], more].concat()).good().stdout
    };
    assert_eq!(checksum(&[]), "5828d857b35d02ea\n");
    assert_ne!(checksum(&["--set", "overclock-boost=2"]), checksum(&[]));
}

fn declared(fields: &str) -> Mods {
    script("local it = settings.startup.a.value if type(it) == 'table' then print(it.r, it.g, it.b, it.a) else print(it) end")
        .file("m/settings.lua", format!("data:extend{{{{name = 'a', {fields}}}}}"))
}

#[test]
fn a_setting_that_is_given_twice_is_a_warning() {
    let stored = mods().file("mod-settings.json", "{\"size\": 2,\n\"startup\": {\"size\": {\"value\": 3}}}");
    let outcome =
        stored.check().good().says(&["warning: setting `size` is given twice", "mod-settings.json:2"]);
    assert!(outcome.printed().starts_with('3'));
    mods()
        .run(&["check", "--set", "size=2", "--set", "size=3"])
        .good()
        .says(&["warning: `--set` gives setting `size` twice"]);
}

#[test]
fn a_hidden_setting_has_its_forced_value_whatever_is_chosen() {
    let forced = declared("type = 'bool-setting', default_value = true, hidden = true, forced_value = false");
    assert_eq!(forced.check().good().stderr, "[m] false\n");
    let chosen = forced.file("mod-settings.json", r#"{"a": true}"#).check().good();
    assert_eq!(chosen.says(&["note: a mod forces setting `a` to false"]).printed(), "false");
    let shown = declared("type = 'bool-setting', default_value = true, forced_value = false").check().good();
    assert_eq!(shown.says(&["no effect without `hidden = true`", "settings.lua:1"]).printed(), "true");
}

#[test]
fn a_color_setting_loads_in_each_spelling() {
    for color in ["{r = 1, b = 0.2}", "{1, 0, 0.2, 1}", "{255, 0, 51}"] {
        let mods = declared(&format!("type = 'color-setting', default_value = {color}"));
        assert_eq!(mods.check().good().stderr, "[m] 1.0\t0.0\t0.2\t1.0\n");
    }
    let mods = declared("type = 'color-setting', default_value = {}");
    assert_eq!(mods.run(&["check", "--set", "a=[0, 1, 0, 0.5]"]).good().printed(), "0.0\t1.0\t0.0\t0.5");
    mods.run(&["check", "--set", "a=[256]"]).bad(&["setting `a`", "256"]);
    let stored = mods.file("mod-settings.json", r#"{"startup": {"a": {"value": {"b": 1}}}}"#);
    assert_eq!(stored.check().good().printed(), "0.0\t0.0\t1.0\t1.0");
}

#[test]
fn a_string_setting_is_trimmed_and_refused_blank_if_it_says_so() {
    let mods =
        declared("type = 'string-setting', default_value = 'x', auto_trim = true, allow_blank = false");
    assert_eq!(mods.run(&["check", "--set", "a= b "]).good().stderr, "[m] b\n");
    mods.run(&["check", "--set", "a= "]).bad(&["cannot be blank"]);
}
