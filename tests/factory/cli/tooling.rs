//! `manifest`, `diff`, `types`, `schema` and `docs`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Mods, Outcome, factory, script};

const TWEAK: &str = "data.item.gear.stack_size = 7 data.item.gear.icon.file = 'new.png' data.item.nail = {}";

/// What `types` writes beside the definitions.
const EDITOR_FILES: [&str; 5] =
    [".content.schema.json", ".luals-plugin.lua", ".luarc.json", ".taplo.toml", ".vscode"];

/// A folder with `ours` and `theirs`, each a manifest or a dump.
fn two_files(command: &str, their_script: &str) -> Mods {
    let [ours, theirs] = [Mods::new(), script(their_script)].map(|mods| mods.run(&[command]).good().stdout);
    Mods::new().file("ours", ours).file("theirs", theirs)
}

fn run(folder: &Mods, arguments: &[&str]) -> Outcome {
    Outcome::of(factory(&folder.path(""), arguments))
}

fn names(folder: &Mods, inside: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(inside)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn two_manifests_name_the_mods_and_prototypes() {
    let outcome = run(&two_files("manifest", TWEAK), &["diff", "ours", "theirs"]);
    let [ours, theirs] = [Mods::new(), script(TWEAK)].map(|mods| mods.checksum().trim().to_owned());
    let expected = format!(
        "mod m: (absent) -> 1.0.0\nitem.gear: differs\nitem.nail: only in the second\nthe checksums differ: {ours} -> {theirs}\n"
    );
    assert_eq!((outcome.status, outcome.stdout, outcome.stderr), (Some(1), expected, String::new()));
}

#[test]
fn two_dumps_name_each_field_with_both_values() {
    let folder = two_files("dump", TWEAK);
    let outcome = run(&folder, &["diff", "ours", "theirs"]);
    let expected = [
        r#"item.gear.icon.file: "graphics/icons/gear.png" -> "new.png" (not in the checksum)"#,
        "item.gear.stack_size: 100 -> 7",
        r#"item.nail: (absent) -> {"stack_size": 100}"#,
    ];
    assert_eq!((outcome.status, outcome.stdout.lines().take(3).collect()), (Some(1), expected.to_vec()));

    let found: Value =
        serde_json::from_str(&run(&folder, &["diff", "ours", "theirs", "--format", "json"]).stdout).unwrap();
    let row = json!({"message": expected[1], "path": "item.gear.stack_size", "left": 100, "right": 7, "in_checksum": true});
    assert_eq!(found["differences"][1], row);
}

#[test]
fn matching_checksums_exit_with_0_whatever_else_differs() {
    for (command, first_line) in [("manifest", "mod m: "), ("dump", "item.gear.icon: ")] {
        let stdout =
            run(&two_files(command, "data.item.gear.icon = nil"), &["diff", "ours", "theirs"]).good().stdout;
        assert!(stdout.starts_with(first_line) && stdout.contains("\nthe checksums match: "), "{stdout}");
    }
}

#[test]
fn files_that_cannot_be_compared_exit_with_2() {
    let folder = two_files("manifest", "");
    let manifest = fs::read_to_string(folder.path("ours")).unwrap();
    let folder = folder
        .file("dump", "{}")
        .file("cut", &manifest[..200])
        .file("other", r#"{"item": {"a": {"weight": 1}}}"#);
    for (files, phrases) in [
        (["ours", "absent"], ["cannot read absent", ""]),
        (["dump", "ours"], ["ours is a manifest and dump is not", ""]),
        (["ours", "cut"], ["cannot read cut", "line"]),
        (["dump", "other"], ["cannot read other as a dump", "item.a.weight"]),
    ] {
        let outcome = run(&folder, &["diff", files[0], files[1]]).says(&phrases);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""));
    }
}

#[test]
fn schema_prints_a_schema_without_running_any_mod() {
    let schema: Value = serde_json::from_str(&script("error('no')").run(&["schema"]).good().stdout).unwrap();
    assert_eq!(schema["$defs"]["Machine"]["required"], json!(["image", "recipe_categories"]));
}

#[test]
fn types_keeps_a_modders_own_settings_and_leaves_the_mods_loadable() {
    let mods = script("");
    mods.run(&["types", "--out", "mods"]).good();
    assert_eq!(names(&mods, ""), [&EDITOR_FILES[..], &["m", "prototypes.d.lua"]].concat());
    assert!(fs::read_to_string(mods.path("prototypes.d.lua")).unwrap().contains("---@class Machine\n"));
    assert_eq!(mods.check().good().stderr, "");

    mods.write(".luarc.json", "{ /* mine */ }");
    mods.run(&["types", "--out", "mods"]).good().says(&["kept the .luarc.json", "\"runtime.plugin\": "]);
    assert_eq!(fs::read_to_string(mods.path(".luarc.json")).unwrap(), "{ /* mine */ }");
}

#[test]
fn types_removes_the_definitions_that_it_no_longer_needs_and_no_other_file() {
    let mods = script("error('no')")
        .file("prototypes-2.d.lua", "---@meta _\n")
        .file("prototypes-3.d.lua", "-- mine");
    mods.run(&["types", "--out", "mods"]).good();
    assert_eq!(
        ["prototypes-2.d.lua", "prototypes-3.d.lua"].map(|name| mods.path(name).exists()),
        [false, true]
    );
}

#[test]
fn a_failed_write_leaves_what_was_there() {
    let folder = Mods::new().file("taken/index.html/inside", "");
    run(&folder, &["docs", "--out", "taken"]).bad(&["cannot write", "index.html"]);
    assert_eq!(names(&folder, "taken"), ["index.html"]);

    run(&folder, &["docs", "--out", "new/docs é"]).good();
    let page = fs::read_to_string(folder.path("new/docs é/index.html")).unwrap();
    assert!(page.contains("<title>factory modding reference</title>") && page.ends_with("</html>\n"));

    #[cfg(unix)]
    {
        // With a limit on the size of files, the write fails part of the way through.
        let mut limited = std::process::Command::new("sh");
        limited.args([
            "-c",
            "trap '' XFSZ; ulimit -f 4; exec \"$0\" docs --out 'new/docs é'",
            env!("CARGO_BIN_EXE_factory"),
        ]);
        limited.current_dir(folder.path(""));
        Outcome::of(limited).bad(&["cannot write"]);
        assert_eq!(names(&folder, "new/docs é"), ["index.html"]);
        assert_eq!(fs::read_to_string(folder.path("new/docs é/index.html")).unwrap(), page);
    }
}

#[test]
fn a_closed_pipe_changes_no_status_and_loses_no_file() {
    let folder = two_files("manifest", TWEAK);
    for (command, status) in
        [("manifest", 0), ("schema", 0), ("diff ours theirs", 1), ("types --out a", 0), ("docs --out a", 0)]
    {
        let mut command = factory(&folder.path(""), &command.split(' ').collect::<Vec<_>>());
        command.stdout(std::io::pipe().unwrap().1);
        let outcome = Outcome::of(command);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(status), ""));
    }
    assert_eq!(names(&folder, "a"), [&EDITOR_FILES[..], &["index.html", "prototypes.d.lua"]].concat());
}
