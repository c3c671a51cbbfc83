//! The subcommands, their streams and their exit statuses.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::game;
use crate::support::{Mods, Outcome, factory, in_checkout, script};

#[test]
fn check_is_the_default_and_runs_from_any_folder() {
    let outcome = Outcome::of(factory(&std::env::temp_dir(), &[])).good();
    let checksum = anno::checksum::of(&game::loader().load().unwrap().data);
    let expected = format!(
        "mods             base 1.0.0\n\
         fluid            2\n\
         item             8\n\
         machine          2\n\
         recipe           4\n\
         recipe_category  2\n\
         checksum         {checksum}\n"
    );
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), (expected.as_str(), ""));
    assert_eq!(in_checkout(&["check"]).stdout, expected);
    assert_eq!(in_checkout(&["checksum"]).stdout, format!("{checksum}\n"));
}

#[test]
fn the_dump_reads_back_to_the_same_checksum() {
    let dump = in_checkout(&["dump", "--mods", "examples/factory/mods"]).good().stdout;
    let mut data: game::Data = anno::json::from_str(&dump).unwrap();
    anno::link(&mut data).unwrap();
    let checksum = in_checkout(&["checksum", "--mods", "examples/factory/mods"]).good().stdout;
    assert_eq!(format!("{}\n", anno::checksum::of(&data)), checksum);
    assert_ne!(checksum, in_checkout(&["checksum"]).stdout);
    assert_eq!(data.machine["press"].energy_usage.to_string(), "400kW");
}

#[test]
fn an_omitted_field_keeps_the_checksum() {
    let base = Mods::new().checksum();
    assert_eq!(script("data.machine.fabricator.working_animation.north.width = 1").checksum(), base);
    assert_ne!(script("data.machine.fabricator.image.north.width = 1").checksum(), base);
}

#[test]
fn check_gives_its_result_as_json() {
    let outcome = script("print('hello')").run(&["check", "--format", "json"]).good();
    let result: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(result["mods"][1], json!({"name": "m", "version": "1.0.0"}));
    assert_eq!(result["counts"]["machine"], 2);
    let print: Value = serde_json::from_str(&outcome.stderr).unwrap();
    assert_eq!([&print["level"], &print["mod"], &print["message"]], ["print", "m", "hello"]);
}

#[test]
fn options_before_and_after_the_subcommand_both_count() {
    let other = Mods::new().with("n", &[], "");
    let outcome = script("").run(&["--mods", other.path("").to_str().unwrap(), "check"]).good();
    assert!(outcome.stdout.contains("base 1.0.0, m 1.0.0, n 1.0.0"), "{}", outcome.stdout);
}

#[test]
fn bad_usage_exits_with_2() {
    let cases: [&[&str]; 9] = [
        &["chek"],
        &["check", "--mods"],
        &["check", "--mods", "no such folder"],
        &["check", "--time-limit", "0"],
        &["check", "--watch"],
        &["--watch", "dump"],
        &["why"],
        &["why", "machine..x"],
        &["why", "machine.fabricator.energy_usag"],
    ];
    for arguments in cases {
        let outcome = in_checkout(arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{arguments:?}");
        outcome.says(&["error"]);
    }
    assert!(in_checkout(&["--help"]).good().stdout.contains("--mods <DIR>"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mods = script("print('x') data.item.a = {colour = 1}");
    for subcommand in [&["dump"][..], &["check"], &["why", "item.a"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = mods.command(subcommand).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(0), "{subcommand:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let mods = Mods::new();
    let mut command = mods.command(&["dump"]);
    command.stdout(Stdio::from(std::fs::File::create("/dev/full").unwrap()));
    Outcome::of(command).bad(&["cannot write the output"]);
}

/// The rows of `why`, with one space between their columns.
fn why(mods: &Mods, path: &str) -> Vec<String> {
    let stdout = mods.run(&["why", path]).stdout.replace('\\', "/");
    stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn why_lists_each_write_in_order() {
    let mods = Mods::new()
        .with("a", &["base"], "\ndata.machine.fabricator.energy_usage = '1kW'")
        .with("b", &["base"], "local copy = table.deepcopy(data.machine.fabricator)\ncopy.energy_usage = nil\ndata.machine.fabricator = copy")
        .file("a/data-final-fixes.lua", "for watts = 1, 3 do\n  data.machine.fabricator.energy_usage = watts .. 'W'\nend");
    assert_eq!(
        why(&mods, "machine.fabricator.energy_usage"),
        [
            r#"base __base__/prototypes/machines.lua:11 machine.fabricator.energy_usage = "125kW""#,
            r#"a mods/a/data.lua:2 machine.fabricator.energy_usage = "1kW""#,
            r#"b mods/b/data.lua:1 machine.fabricator.energy_usage = "1kW""#,
            r#"b mods/b/data.lua:2 machine.fabricator.energy_usage = nil"#,
            r#"a mods/a/data-final-fixes.lua:2 machine.fabricator.energy_usage = "3W""#,
        ]
    );
}

#[test]
fn why_shows_writes_inside_a_table_and_its_removal() {
    let mods = script("data.recipe.gear.results.amount = 3\ndata.recipe.gear = nil");
    assert_eq!(
        why(&mods, "data.recipe.gear"),
        [
            "base __base__/prototypes/recipes.lua:1 recipe.gear = {..}",
            "m mods/m/data.lua:1 recipe.gear.results.amount = 3",
            "m mods/m/data.lua:2 recipe.gear = nil",
        ]
    );
}

#[test]
fn why_leaves_out_the_writes_that_built_a_part() {
    let mods = script(
        "local icon = {}\nicon.file = 'a'\nlocal item = {}\nitem.icon = icon\ndata.item.a = item\nicon.width = 1",
    );
    assert_eq!(
        why(&mods, "item.a"),
        [
            "m mods/m/data.lua:5 item.a = {..}",
            "m mods/m/data.lua:4 item.a.icon = {..}",
            "m mods/m/data.lua:6 item.a.icon.width = 1",
        ]
    );
}

#[test]
fn why_tells_a_default_from_a_misspelling() {
    in_checkout(&["why", "machine.fabricatr"]).says(&["fabricator"]);
    let outcome = in_checkout(&["why", "item.gear.stack_size"]).good();
    assert_eq!(outcome.stdout, "no mod wrote `item.gear.stack_size`, so it has its default\n");
}

#[test]
fn why_works_on_data_that_does_not_load() {
    let outcome =
        script("print('once')\ndata.item.gear.stack_size = 'many'").run(&["why", "item.gear.stack_size"]);
    assert_eq!((outcome.status, outcome.printed().as_str()), (Some(1), "once"));
    assert!(outcome.stdout.contains("data.lua:2"), "{}", outcome.stdout);
}
