//! An error of a library function names the script's line and the script's arguments.

use crate::budget::{run, with_budget};

#[test]
fn a_caught_error_begins_with_the_scripts_line() {
    let (sandbox, globals) = with_budget(1_000_000);
    for (call, expected) in [
        ("('%d'):format(1.5)", "bad argument #1 to 'format'"),
        ("('x'):rep({})", "bad argument #1 to 'rep'"),
        ("table.insert({}, 5, 1)", "bad argument #2 to 'insert'"),
        ("table.sort(1)", "bad argument #1 to 'sort'"),
        ("setmetatable(1, {})", "bad argument #1 to 'setmetatable'"),
        ("setmetatable({}, {__gc = print})", "__gc is refused"),
        ("('i'):pack('x')", "bad argument #1 to 'pack'"),
        ("math.random(2, 1)", "bad argument #2 to 'random'"),
        ("math.randomseed({})", "bad argument #1 to 'randomseed'"),
        ("load(1)", "bad argument #1 to 'load'"),
        ("collectgarbage('count')", "collectgarbage(\"count\") is refused"),
        ("print(setmetatable({}, {__tostring = next}))", "'__tostring' must return a string"),
    ] {
        for statement in [format!("return {call}"), format!("local _ = {call}")] {
            let source = format!("return select(2, pcall(function()\n{statement}\nend))");
            let message = run(&sandbox, &globals, &source).unwrap();
            assert!(message.starts_with(&format!("test:2: {expected}")), "{statement}: {message}");
        }
    }
}
