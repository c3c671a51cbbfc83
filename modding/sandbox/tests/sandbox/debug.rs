//! `debug` says where code is, and nothing else.

use crate::budget::{run, with_budget};

#[test]
fn levels_count_as_in_stock_lua() {
    const WHERE: &str = "local function at(...) local it = debug.getinfo(...) \
        return it and ('%s %s:%d '):format(it.what, it.source, it.currentline) end \
        local function up(level) return (at(level + 2)) end\n";
    let (sandbox, globals) = with_budget(1_000_000);
    for (source, expected) in [
        ("return at(0) .. at(1) .. at(2)", "C =[C]:-1 Lua =test:1 main =test:2"),
        ("return at(at) .. at(string.rep) .. at(print)", "Lua =test:-1 C =[C]:-1 C =[C]:-1"),
        (
            "return select(2, pcall(function()\nreturn up(1) .. up(2) .. up(3) end))",
            "Lua =test:3 C =[C]:-1 main =test:2",
        ),
        (
            "local function f() return (up(2)) end\nlocal function g() return f() end\nreturn (g())",
            "main =test:4",
        ),
        ("return setmetatable({}, {__index = function() return (up(2)) end}).x", "main =test:2"),
        (
            "return select(2, xpcall(function()\nreturn {} + 1 end, function() return (up(2)) end))",
            "Lua =test:3",
        ),
        (
            "return select(2, xpcall(function()\nerror() end, function() return up(2) .. up(3) end))",
            "C =[C]:-1 Lua =test:3",
        ),
        (
            "local it table.sort({1, 2}, function() it = up(2) .. up(3) end) return it",
            "C =[C]:-1 main =test:2",
        ),
        (
            "local co = coroutine.create(function()\ncoroutine.yield() end) coroutine.resume(co)
             return at(co, 0) .. at(co, 1) .. tostring(at(co, 2))",
            "C =[C]:-1 Lua =test:3 nil",
        ),
        (
            "local co = coroutine.create(function()\nreturn {} + 1 end) coroutine.resume(co) return at(co, 0)",
            "Lua =test:3",
        ),
        ("return coroutine.wrap(function() return tostring(up(2)) end)()", "nil"),
    ] {
        assert_eq!(
            run(&sandbox, &globals, &format!("{WHERE}{source}")).unwrap().trim_end(),
            expected,
            "{source}"
        );
    }
}

#[test]
fn a_traceback_has_the_scripts_lines() {
    let (sandbox, globals) = with_budget(100_000_000);
    let said = |source| run(&sandbox, &globals, source).unwrap();
    assert_eq!(
        said("local function f()\nerror('boom') end\nreturn (select(2, xpcall(f, debug.traceback)))"),
        "test:2: boom\nstack traceback:\n\ttest:2: in function <test:1>\n\t[C]: in ?\n\ttest:3: in main chunk\n\t[C]: in ?"
    );
    assert_eq!(said("return debug.traceback(7, 2)"), "7\nstack traceback:\n\t[C]: in ?");
    assert_eq!(said("local t = {} return tostring(debug.traceback(t) == t)"), "true");
    let deep = said("local function f() return 1 + f() end return select(2, xpcall(f, debug.traceback))");
    assert!(
        deep.contains("stack overflow") && deep.ends_with("\n\t...") && deep.lines().count() == 23,
        "{deep}"
    );
    assert!(said("debug.getinfo({})").contains("test:1: bad argument #1 to 'getinfo'"));
    assert!(said("debug.traceback('', {})").contains("test:1: bad argument #2 to 'traceback'"));
}

#[test]
fn it_gives_no_value_and_no_text_of_a_script() {
    let (sandbox, globals) = with_budget(100_000);
    let source = "local all = {} for name in pairs(debug) do all[#all + 1] = name end
        for _, value in pairs(debug.getinfo(load('--\\nsecret = 1'), 'flnStuL')) do all[#all + 1] = value end
        return table.concat(all, ' ')";
    assert_eq!(
        run(&sandbox, &globals, source).unwrap(),
        r#"getinfo traceback =[string "--..."] [string "--..."] main 0 0 -1"#
    );
}

#[test]
fn a_failed_coroutine_shows_its_stack_only_in_the_run_in_which_it_failed() {
    let (sandbox, globals) = with_budget(100_000);
    let said = |source| run(&sandbox, &globals, source).unwrap();
    let first =
        said("co = coroutine.create(function() error() end) coroutine.resume(co) return debug.traceback(co)");
    assert_eq!(first, "stack traceback:\n\t[C]: in ?\n\ttest:1: in function <test:1>");
    assert_eq!(said("coroutine.resume(co) return debug.traceback(co)"), "stack traceback:");
}
