//! Prototypes in JSON and TOML files.

use crate::support::{Mods, info, script};

/// One mod, `m`, with this content file and no script.
pub(crate) fn content(name: &str, text: impl AsRef<[u8]>) -> Mods {
    Mods::new().file("m/info.json", info("m", "1", &["base"])).file(&format!("m/content/{name}"), text)
}

#[test]
fn every_form_gives_what_a_script_gives() {
    let expected = script("data.item.nut = {stack_size = 7}").checksum();
    for (name, text) in [
        ("a.json", r#"{"$schema": "schema.json", "item": {"nut": {"stack_size": 7}}}"#),
        ("deep/er/a.json", r#"[{"type": "item", "name": "nut", "stack_size": 7}]"#),
        ("A.JSON", "\u{feff}// one\r\n{\"type\": \"item\", \"name\": \"nut\", \"stack_size\": 7,}"),
        ("a.json", r#"{"item": [{"name": "nut", "stack_size": 7}], "fluid": [], "recipe": {}}"#),
        ("a.json", r#"{"//": 1, "item": {"//": [], "nut": {"//": "a", "//": "b", "stack_size": 7}}}"#),
        ("a.json", r#"{"// a": {"b": [1, {}, [[]]], "b": 2}, "item": {"nut": {"stack_size": 7, "//": {}}}}"#),
        ("a.toml", "[item.nut]\nstack_size = 7"),
        ("a.toml", "[item.nut]\n'//' = [1, {a = 2}]\nstack_size = 7\n'// more' = 1"),
        ("a.toml", "[[item]]\nname = 'nut'\nstack_size = 7"),
    ] {
        let outcome = content(name, text).run(&["checksum"]).good();
        assert_eq!((&outcome.stdout, outcome.stderr.as_str()), (&expected, ""), "{text}");
    }
}

#[test]
fn a_syntax_error_inside_a_comment_has_its_line() {
    content("a.json", "{\"//\": [1,\n  nonsense]}").check().bad(&["expected a value", "a.json:2:3"]);
    content("a.json", "{\"//\": [1\n  2]}").check().bad(&["expected `,` or `]`", "a.json:2:3"]);
}

#[test]
fn files_load_in_path_order_just_before_their_mods_script() {
    let mods = script("print(data.item.nut.stack_size, data.item.bolt)")
        .file("m/content/b.toml", "item.nut.stack_size = 2")
        .file("m/content/a.json", r#"{"item": {"nut": {"stack_size": 1}}}"#)
        .file("m/notes.json", "not content")
        .with("n", &["m"], "")
        .file("n/content/a.toml", "[item.bolt]");
    assert_eq!(mods.check().good().says(&["defines `nut` twice", "b.toml:1"]).printed(), "2\tnil");
}

#[test]
fn a_bad_value_has_its_file_line_and_column() {
    for (name, text, place) in [
        ("a.json", "{\"item\": {\"nut\": {\n  \"stack_size\": 0}}}", "a.json:2:17"),
        ("a.json", "[{\"type\": \"fluid\", \"name\": \"é\",\r\n  \"color\": [1, \"é\", 1]}]", "a.json:2:16"),
        ("a.json", "[\n {\"type\": \"machine\", \"name\": \"x\", \"recipe_categories\": []}]", "a.json:2:2"),
        ("a.json", "[{\"name\": \"x\",\n\"type\": \"itme\"}]", "a.json:2:1"),
        ("a.json", "{\n\"itme\": {\"x\": {}}}", "a.json:2:1"),
        ("a.toml", "[item.nut]\nplaces = 'nowhere'", "a.toml:2:10"),
        ("a.toml", "[item.nut.icon]\nfile = 'a'\nwidth = -1", "a.toml:3:9"),
    ] {
        content(name, text).check().bad(&[place, "written by mod `m`"]);
    }
    content("a.toml", "[item.nut]\n  stack_sise = 1")
        .check()
        .good()
        .says(&["a.toml:2:3", "did you mean `stack_size`?"]);
}

#[test]
fn a_script_that_spoils_a_files_value_takes_the_blame() {
    let mods =
        content("a.toml", "item.nut.stack_size = 1").with("n", &["m"], "\ndata.item.nut.stack_size = 0");
    assert_eq!(mods.places(), ["item.nut.stack_size n mods/n/data.lua:2"]);
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    for (name, text, phrases) in [
        ("a.json", "{\n\"item\" {}}", ["expected", "a.json:2"]),
        ("a.toml", "\n[item.nut", ["error", "a.toml:2"]),
        ("a.json", "", ["error", "a.json"]),
        ("a.json", "7", ["expected tables by kind and name", "a.json:1"]),
        ("a.json", "[\n7]", ["expected an object", "a.json:2"]),
        ("a.json", "[\n{\"name\": \"x\"}]", ["needs its kind as `type`", "a.json:2"]),
        ("a.json", "[\n{\"type\": \"item\"}]", ["needs its name as `name`", "a.json:2"]),
        ("a.json", "[{\"type\": \"item\",\n\"name\": 7}]", ["`name` must be a string", "a.json:2"]),
        ("a.json", "{\"item\": {\"x\": {},\n\"x\": {}}}", ["item.x", "a.json:2"]),
        (
            "a.json",
            "{\"item\": {\"x\": {\n\"stack_size\": 99999999999999999999}}}",
            ["stack_size", "a.json:2"],
        ),
        ("a.json", "{\n\"item\": 7}", ["item: expected", "a.json:2"]),
        ("a.json", &"[".repeat(100_000), ["nested", "a.json"]),
    ] {
        content(name, text).check().bad(&phrases).says(&["mod `m`"]);
    }
    content("a.json", b"[\"caf\xe9\"]").check().bad(&["UTF-8", "a.json"]);
    content("a.json", "{").file("m/content/b.json", "{").check().bad(&["a.json", "b.json", "2 errors"]);
    content("a.json.txt", "{}").check().good().says(&["`content/a.json.txt` is not read"]);
    Mods::new().file("m/content/a.json", "{}").check().bad(&["has no info.json"]);
}
