//! `test`: the tests that mods bring.

use serde_json::{Value, json};

use crate::support::{Mods, in_checkout, script};

fn with_tests(control: &str, tests: &str) -> Mods {
    script("").file("m/control.lua", control).file("m/tests/t.lua", tests)
}

#[track_caller]
fn fails(mods: &Mods, arguments: &[&str], phrases: &[&str]) -> String {
    let outcome = mods.run(&[&["test"], arguments].concat());
    assert_eq!(outcome.status, Some(1), "{}{}", outcome.stdout, outcome.stderr);
    phrases
        .iter()
        .for_each(|phrase| assert!(outcome.stdout.contains(phrase), "no {phrase:?} in:\n{}", outcome.stdout));
    outcome.stdout
}

const COUNTING: &str = "ticks = 0 script.on_event('tick', function() ticks = ticks + 1 end)";

#[test]
fn the_example_mod_passes() {
    let stdout = in_checkout(&["test", "--mods", "examples/factory/mods"]).good().stdout;
    let start = "\nrunning 1 test\ntest overclock::waste::every tenth craft leaves copper behind ... ok\n\n\
        test result: ok. 1 passed; 0 failed; 0 filtered out; finished in ";
    assert!(stdout.starts_with(start), "{stdout}");
}

#[test]
fn each_test_has_a_new_game_and_a_failure_has_its_line() {
    let tests = "local runs = 0
        local function check() runs = runs + 1 assert(runs == 1 and ticks == 0 and game.count('gear') == 0) end
        test('first', function() check() print('quiet') test.play(3) game.insert('gear', 1) assert(ticks == 3) end)
        test('second', function() check() print('loud') test.play()
          assert(ticks == 2, 'not two') end)
        test('third', check)";
    let mods = with_tests(COUNTING, tests);
    let stdout = fails(
        &mods,
        &[],
        &[
            "running 3 tests\ntest m::t::first ... ok\ntest m::t::second ... FAILED\ntest m::t::third ... ok\n",
            "---- m::t::second ----\n[m] loud\nerror: not two\n",
            "t.lua:5",
            "failures:\n    m::t::second\n\ntest result: FAILED. 2 passed; 1 failed; 0 filtered out",
        ],
    );
    assert!(!stdout.contains("quiet"));
    let chosen = mods.run(&["test", "t::fi", "--no-capture"]).good();
    assert!(chosen.stdout.contains("1 passed; 0 failed; 2 filtered out") && chosen.printed() == "quiet");
}

#[test]
fn a_handler_that_fails_has_its_own_line_and_that_of_the_test() {
    let mods = with_tests(
        "script.after(2, function()\nerror('boom') end)",
        "test('a', function()\n\npcall(test.play, 5) end)",
    );
    fails(&mods, &[], &["error: boom", "control.lua:2", "t.lua:3", "in tick 2 of this call"]);
}

#[test]
fn a_test_shares_its_mods_modules_and_can_require_its_own() {
    let tests = "local state = require 'state'
        test('a', function() require('tests.help.ticks')(2) assert(state.ticks == 2 and own() == 'own') end)";
    let control = "local state = require 'state' test = 'own' function own() return test end
        script.on_event('tick', function(event) state.ticks = event.tick end)";
    let mods = with_tests(control, tests).file("m/state.lua", "return {}");
    let mods = mods.file("m/tests/help/ticks.lua", "return function(count) test.play(count) end");
    assert!(mods.run(&["test"]).good().stdout.contains("1 passed"));
}

#[test]
fn a_mod_needs_no_control_script_to_have_tests() {
    let mods = script("")
        .file("m/tests/t.lua", "test('a', function() test.play(2) assert(prototypes.item.gear) end)");
    assert!(mods.run(&["test"]).good().stdout.contains("1 passed"));
}

#[test]
fn each_misuse_fails_at_its_line() {
    for (line, message) in [
        ("test('a', function() test.play(-1) end)", "a whole number of ticks"),
        ("test('a', function() test.paly() end)", "did you mean \"play\"?"),
        ("test('a', function() test('b', print) end)", "inside another"),
        (
            "test('a', function() script.after(1, function() test.play() end) test.play() end)",
            "not in a handler",
        ),
        ("test('a', function() while true do end end)", "used up the budget"),
        ("test('a', function() while true do test.play(0) end end)", "time limit of 1s"),
        ("test('a', function() game.insert('nope', 1) end)", "nope"),
        ("test('a', print) test('a', print)", "named \"a\" already"),
        ("test.play(1)", "only in a test's own function"),
        ("test(print)", "a name and a function"),
        ("test('a',, print)", "unexpected symbol"),
    ] {
        let mods = with_tests("", &format!("\n{line}")).file("m/tests/u.lua", "test('b', function() end)");
        fails(&mods, &["--time-limit", "1"], &[message, "t.lua:2", "1 passed; 1 failed"]);
    }
    fails(&with_tests("", "test('a', coroutine.yield)"), &[], &["cannot call coroutine.yield"]);
    with_tests("error('no game')", "").run(&["test"]).bad(&["no game"]);
}

#[test]
fn json_has_a_line_for_each_test() {
    let mods = with_tests("", "test('a\\27', function() end) test('b', function() error('no') end)");
    let stdout = fails(&mods, &["--format", "json"], &[]);
    assert_eq!(
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>(),
        [
            json!({"test": "m::t::a\\u{1b}", "mod": "m", "passed": true}),
            json!({"test": "m::t::b", "mod": "m", "passed": false}),
            json!({"passed": 1, "failed": 1, "filtered_out": 0}),
        ]
    );
}

#[test]
fn tests_change_neither_the_manifest_nor_a_checksum() {
    const CONTROL: &str = "local name = 'lib' require(name) package.loaded['tests.t'] = 1";
    let mods = script("").file("m/control.lua", CONTROL).file("m/lib.lua", "");
    let outputs =
        || [&["manifest"][..], &["run", "--ticks", "2"]].map(|arguments| mods.run(arguments).good().stdout);
    let before = outputs();
    mods.write("m/tests/t.lua", "test('a', function() end)");
    mods.write("m/tests/help/more.lua", "");
    assert_eq!(outputs(), before);
}

#[test]
fn only_a_test_may_require_a_file_during_play_and_it_keeps_what_it_has_required() {
    let tests = "local helper = require('tests.help.state')
        test('same', function() test.play() assert(helper == require('tests.help.state') and require('late') == 1) end)
        test('late', function() require('late') reward() end)";
    let mods = with_tests("function reward() return require('late') end", tests);
    let mods = mods.file("m/late.lua", "return 1").file("m/tests/help/state.lua", "return {}");
    fails(&mods, &[], &["m::t::same ... ok", "m::t::late ... FAILED", "for the first time during play"]);
}

#[test]
fn a_yield_of_its_own_fails_a_test_at_that_line() {
    let tests =
        "test('a', function() pcall(table.sort, {1, 2}, function() test.play() end)\ncoroutine.yield()\nend)";
    fails(&with_tests("", tests), &[], &["error: a test cannot call coroutine.yield", "t.lua:2"]);
}
