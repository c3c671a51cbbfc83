//! Runaway scripts, and each limit from both sides.

use crate::support::{Mods, info, script};

/// Starts every script at once, since each waits out its time limit.
fn all_fail(sources: &[&str], option: [&str; 2], phrases: &[&str]) {
    std::thread::scope(|scope| {
        for source in sources {
            scope.spawn(move || {
                script(source).run(&["check", option[0], option[1]]).bad(phrases).says(&["in mod `m`"])
            });
        }
    });
}

#[test]
fn a_loop_stops_at_the_time_limit_however_it_hides() {
    let loops = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "xpcall(error, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "while true do load(function() while true do end end) end",
        "string.find(('a'):rep(100), ('a*'):rep(50) .. 'b')",
        "table.move({}, 1, 1 << 60, 2)",
        "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 1)",
        "while true do string.rep('', 1 << 60) end",
    ];
    all_fail(&loops, ["--time-limit", "2"], &["the time limit of 2s", "data.lua"]);
}

#[test]
fn other_runaways_fail_at_once() {
    for (source, message) in [
        ("setmetatable({}, {__gc = function() while true do end end})", "__gc is refused"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local function f() string.gsub('a', 'a', f) end f()", "stack overflow"),
    ] {
        script(source).check().bad(&[message, "in mod `m`", "data.lua:1"]);
    }
}

#[test]
fn the_memory_limit_from_both_sides() {
    let hold =
        |mebibytes: u32| format!("local t = {{}} for i = 1, {mebibytes} do t[i] = ('x'):rep(1 << 20) end");
    script(&hold(12)).run(&["check", "--memory-limit", "16"]).good();
    let caught = format!("pcall(function() {} end)", hold(17));
    let in_coroutine = format!("pcall(coroutine.wrap(function() {} end))", hold(17));
    let doubling = "local s = 'x' while true do s = s .. s end";
    all_fail(
        &[&hold(17), &caught, &in_coroutine, doubling],
        ["--memory-limit", "16"],
        &["the memory limit of 16 MiB"],
    );
}

#[test]
fn the_file_size_limit_from_both_sides() {
    let zipped =
        |source: &str| Mods::new().zip("m.zip", &[("info.json", &info("m", "1", &[])), ("data.lua", source)]);
    for pack in [&script as &dyn Fn(&str) -> Mods, &zipped] {
        let run = |bytes| pack(&" ".repeat(bytes)).run(&["check", "--file-size-limit", "1"]);
        run(1 << 20).good();
        run((1 << 20) + 1).bad(&["`data.lua` is larger than the file size limit of 1 MiB", "in mod `m`"]);
    }
}

#[test]
fn a_script_too_large_to_trace_is_reported_without_lines() {
    let run =
        |filler| script(&format!("data.item.a = 1{}", ";".repeat(filler))).run(&["--memory-limit", "16"]);
    run(100_000).bad(&["item.a", "data.lua:1"]);
    run(200_000).bad(&["item.a", "no lines are shown", "memory limit"]);
}

#[test]
fn garbage_does_not_count_against_the_memory_limit() {
    script("local part = ('x'):rep(1024) for _ = 1, 200 do local _ = part:rep(1024) end")
        .run(&["--memory-limit", "16"])
        .good();
}

#[test]
fn data_that_holds_itself_is_an_error() {
    let mods = script("local t = {} t[1] = t\ndata.machine.fabricator.collision.box = t");
    mods.check().bad(&["machine.fabricator.collision.box", "written by mod `m`"]);
}

#[test]
fn no_script_catches_a_limit() {
    script("if pcall(string.rep, 'a', 9e6) then data.item.x = {} end")
        .run(&["--memory-limit", "8"])
        .bad(&["memory limit"]);
    script("pcall(require, 'big')")
        .file("m/big.lua", " ".repeat(2 << 20))
        .run(&["--file-size-limit", "1"])
        .bad(&["`big.lua` is larger than the file size limit", "data.lua:1"]);
}

#[test]
fn the_memory_limit_names_the_mod_that_holds_the_most() {
    let hold = |mebibytes: u32| {
        format!("kept = {{kept}} for i = 2, {mebibytes} + 1 do kept[i] = ('x'):rep(1 << 20) end")
    };
    let mods = script(&hold(8)).with("hoarder", &[], &hold(60));
    mods.run(&["check", "--memory-limit", "64"]).bad(&["in mod `m`", "mod `hoarder` holds about 60 MiB"]);
}
