//! `run --console`: lines of Lua in a running game.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Mods, Outcome, script};

fn counting() -> Mods {
    script("").file(
        "m/control.lua",
        "script.on_event('tick', function(event) storage.tick = event.tick end)\nfunction fail()\nerror('boom') end",
    )
}

fn typed(mods: &Mods, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    mods.write(".input", input);
    let mut command = mods.command(&[&["run", "--console", "m"], arguments].concat());
    command.stdin(File::open(mods.path(".input")).unwrap());
    Outcome::of(command)
}

/// Without the game's summary, which begins with the plates.
fn answers(outcome: &Outcome) -> &str {
    outcome.stdout.rsplit_once("iron-plate ").unwrap().0
}

#[test]
fn each_line_runs_as_the_mod_after_the_ticks() {
    let lines = "storage\r\nx = 6 * 7\n\nx, script.mod_name, nil\ngame.insert('gear', 1)\nfail\n/play 2\nstorage.tick";
    let outcome = typed(&counting(), &["--ticks", "3"], lines).good();
    assert_eq!(answers(&outcome), "{tick = 3}\n42\t\"m\"\tnil\n<function __m__/control.lua:2>\n5\ngear 1\n");
}

#[test]
fn the_ending_of_a_line_is_no_part_of_it() {
    let [unix, windows] =
        ["function f() end\n", "function f() end\r\n"].map(|line| typed(&counting(), &[], line).good());
    assert_eq!(unix.stdout, windows.stdout);
}

#[test]
fn an_error_is_shown_and_the_game_goes_on() {
    let lines = b"nope.x\nif x then\nfail()\nwhile true do end\n/jump\n\xFF\n/play\nstorage.tick";
    let outcome = typed(&counting(), &[], lines).good().says(&[
        "error: attempt to index a nil value (global 'nope')\n",
        "error: 'end' expected near <eof>\n",
        "error: boom\n",
        "control.lua:3",
        "used up the budget",
        "the only command is `/play N`",
        "not valid UTF-8",
    ]);
    assert_eq!(answers(&outcome), "1\n");
    assert_eq!(outcome.stderr.matches("control.lua").count(), 1, "{}", outcome.stderr);
}

#[test]
fn what_a_line_makes_is_saved() {
    let mods = counting();
    let save = mods.path(".save");
    let save = save.to_str().unwrap();
    let lines = "local n = 0 function count() n = n + 1 return n end\nscript.every(2, function() storage.n = count() end)";
    typed(&mods, &["--save", save], lines).good();
    assert_eq!(
        answers(&typed(&mods, &["--load", save, "--ticks", "6"], "storage.n, count()").good()),
        "3\t4\n"
    );

    mods.write("m/control.lua", "-- The timer has its own text, and so outlasts this change.");
    let lines = "script.after(1, function() storage.late = true end)";
    typed(&mods, &["--save", save], lines).good();
    mods.write("m/control.lua", "");
    assert_eq!(
        answers(&typed(&mods, &["--load", save, "--ticks", "1"], "storage").good()),
        "{late = true}\n"
    );
}

#[test]
fn looking_changes_no_checksum() {
    let mods = counting();
    let checksum = |outcome: Outcome| outcome.good().stdout.lines().last().unwrap().to_owned();
    let looked = typed(&mods, &["--ticks", "3"], "_G\nprototypes\ngame\npackage.loaded.x\nnope()");
    assert_eq!(checksum(looked), checksum(mods.run(&["run", "--ticks", "3"])));
}

#[test]
fn text_stays_text() {
    let lines = r#"setmetatable({}, {__tostring = function() return "\27[2J" end}), "\27[2J\u{9b}"
        error("\27[2J")"#;
    let outcome = typed(&counting(), &[], lines).good();
    assert_eq!(answers(&outcome), "\\u{1b}[2J\t\"\\x1B[2J\\u{9b}\"\n");
    assert!(!outcome.stderr.contains('\x1b'));
}

#[test]
fn json_has_an_answer_for_each_line() {
    let stdout = typed(&counting(), &["--format", "json"], "1, {}\nx = 1\nfail()").good().stdout;
    let lines: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[..3], [json!({"values": ["1", "{}"]}), json!({"values": []}), json!({"error": "boom"})]);
}

#[test]
fn the_mod_must_have_a_control_script() {
    typed(&script(""), &[], "1").bad(&["the mod `m` has no control.lua"]);
    script("").run(&["run", "--console", "bsae"]).bad(&["no mod is named `bsae`", "did you mean `base`?"]);
}

#[test]
fn client_scripts_see_each_tick_that_it_plays() {
    let mods =
        counting().file("m/client.lua", "script.on_event('tick', function() print('saw', game.tick) end)");
    typed(&mods, &["--client", "--rollback", "2"], "/play 2").good().says(&["saw\t1\n", "saw\t2\n"]);
}
