//! The budget of work: nothing outlasts it, it ends at one point, and counting changes no result.

use std::sync::mpsc;
use std::time::Duration;

use anno::lua::mlua::{Lua, Table};
use anno::sandbox::{LimitReached, Limits, Sandbox};

pub(crate) fn with_budget(units: u64) -> (Sandbox, Table) {
    let sandbox = Sandbox::for_play(Limits::new().work(units).time(Duration::MAX)).unwrap();
    let globals = sandbox.new_globals("m").unwrap();
    (sandbox, globals)
}

/// The script's result as text, or its error.
pub(crate) fn run(sandbox: &Sandbox, globals: &Table, source: &str) -> Result<String, LimitReached> {
    let script =
        sandbox.compile(source, "=test", globals).unwrap_or_else(|error| panic!("{source}: {error}"));
    sandbox.run(|| {
        script.call::<Option<String>>(()).map_or_else(|error| error.to_string(), Option::unwrap_or_default)
    })
}

#[test]
fn nothing_outlasts_the_budget() {
    const FOR_EVER: &str = "function() while true do end end";
    const LONG: &str = "setmetatable({}, {__len = function() return 5e7 end, __index = rawlen})";
    for source in [
        "while true do end",
        "repeat until false",
        "for _ = 1, math.huge do end",
        "for _ in rawlen, {} do end",
        "::again:: goto again",
        "do ::a:: end ::a:: do goto a end",
        "local function f() return f() end f()",
        "anno_meter0_ = 1 local anno_meter1_, anno_meter0_r while true do anno_meter1_, anno_meter0_ = 9, 9 end",
        "while true do pcall(FOR_EVER) end",
        "xpcall(FOR_EVER, FOR_EVER)",
        "local _ <close> = setmetatable({}, {__close = FOR_EVER}) while true do end",
        "while true do coroutine.resume(coroutine.create(FOR_EVER)) end",
        "load('while true do end')()",
        "load(coroutine.wrap(function() coroutine.yield('while true do ') coroutine.yield('end') end))()",
        "load(function() return ' ' end)",
        "pcall(string.find, ('a'):rep(100), ('a*'):rep(50) .. 'b')",
        "pcall(string.match, ('a'):rep(100), ('a?'):rep(100) .. ('a'):rep(100))",
        "pcall(string.gsub, ('a'):rep(1e5), '.-b', '')",
        "pcall(string.gmatch, ('a'):rep(1e5), '(a*)%1b')",
        "pcall(string.find, ('a'):rep(2e5), ('a'):rep(1e5) .. 'b')",
        "pcall(table.move, {}, 1, 5e7, 2)",
        "pcall(table.insert, LONG, 1, 1)",
        "pcall(table.remove, LONG, 1)",
        "pcall(table.concat, LONG)",
        "pcall(table.sort, LONG)",
        "for _ = 1, 5 do pcall(table.unpack, LONG, 1, 3e5) end",
        "pcall(string.rep, '', 1e9)",
        "local s = 'x' pcall(function() for _ = 1, 28 do s = s .. s end end)",
        "local s = (' '):rep(1e6) for _ = 1, 99 do tonumber(s) end",
        "local s = (' '):rep(1e6) for _ = 1, 99 do utf8.len(s) end",
        "local t = {} for i = 1, 1e4 do t[i] = i end for _ = 1, 99 do table.deepcopy(t) end",
    ] {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let (sandbox, globals) = with_budget(1_000_000);
            let source = source.replace("FOR_EVER", FOR_EVER).replace("LONG", LONG);
            let outcome = run(&sandbox, &globals, &format!("{source}; survived = true"));
            sender.send((outcome, run(&sandbox, &globals, "return tostring(survived)"))).unwrap();
        });
        let outcomes = receiver.recv_timeout(Duration::from_secs(60)).expect(source);
        assert_eq!(outcomes, (Err(LimitReached::Work(1_000_000)), Ok("nil".into())), "{source}");
    }
}

#[test]
fn a_length_that_changes_is_asked_once() {
    let (sandbox, globals) = with_budget(10_000);
    let source = "local asked
        local t = setmetatable({'a', 'b'}, {__len = function() asked = asked + 1 return asked == 1 and 2 or 1 << 60 end})
        local function once(f, ...) asked = 0 local result = f(t, ...) assert(asked == 1) return result or '' end
        return once(table.concat) .. once(table.unpack) .. once(table.insert, 1, 'c') .. once(table.remove, 1)";
    assert_eq!(run(&sandbox, &globals, source).unwrap(), "abac");
}

#[test]
fn the_budget_ends_at_the_same_point_whatever_ran_before() {
    const SET_UP: &str = "big = {} for i = 1, 200 do big['key' .. i] = {a = i, ['b' .. i % 7] = true} end";
    const WORK: &str = "rounds = 0 while true do
        for key, value in pairs(big) do
            for _ in pairs(value) do rounds = rounds + 1 end
            local _ = key:rep(90):gsub('%d+', string.upper) .. table.concat({1, 2}, key)
        end
        table.sort(table.deepcopy{3, 1, 2}) load('return 1')() next(big)
    end";
    let stop = |budget, earlier: &[&str]| {
        let (sandbox, globals) = with_budget(budget);
        for source in [SET_UP].iter().chain(earlier) {
            _ = run(&sandbox, &globals, source);
        }
        if earlier.len() > 1 {
            sandbox.lua().gc_collect().unwrap();
        }
        assert_eq!(run(&sandbox, &globals, WORK), Err(LimitReached::Work(budget)));
        globals.get::<u32>("rounds").unwrap()
    };
    for budget in [54_321, 600_000] {
        let fresh = stop(budget, &[]);
        assert_eq!(
            [
                stop(budget, &[]),
                stop(budget, &[WORK]),
                stop(budget, &["local _ = 1", "for _ = 1, 99 do next(big) end"])
            ],
            [fresh; 3]
        );
        assert!(stop(budget * 2, &[]) > fresh && fresh > 0);
    }
}

#[test]
fn a_run_inside_another_shares_its_budget() {
    let (sandbox, globals) = with_budget(10_000);
    let script = sandbox.compile("for _ = 1, 1000 do end", "=test", &globals).unwrap();
    let mut once = |_| sandbox.run(|| script.call::<()>(())).is_ok();
    assert!((0..50).all(&mut once));
    assert_eq!(sandbox.run(|| (0..50).all(once)), Err(LimitReached::Work(10_000)));
}

#[test]
fn counting_changes_no_result_and_no_line() {
    let (sandbox, globals) = with_budget(100_000);
    for source in [
        "return select('#', ...) .. 'é' -- a last comment",
        "local s = '' for i = 1, 3 do if i == 2 then goto next end local x = i s = s .. x ::next:: end return s",
        "local n = 0 ::top:: n = n + 1 if n < 3 then goto top end return n",
        "local n = 0 repeat local m = n + 1 n = m until (function() return m > 2 end)() return n",
        "local t = {} function t.a(...) (t.b)(...) end function t:b(x) self[1] = x end t.a(t, 'do') return t[1]",
        "return [==[ function() end ]==] .. 'while\\z\n do' --[[ repeat ]] .. \"end\\\"\"",
        "local n = 0 while (function() do return n < 2 end end)() do n = n + 1 end return n",
        "local _ENV = {x = 'own'} return (function() return x end)()",
        "\nlocal function f()\nerror('here')\nend\nreturn select(2, pcall(f))",
        "return select(2, pcall(function() local _ = ('a'):find('%') end))",
        "return select(2, pcall(function() local _ = ('a'):gsub() end)) .. select(2, pcall(string.find))",
        "return select(2, pcall(function() local _ = table.concat{{}} end))",
        "return select(2, load('return 1 end, function()'))",
        "return load('return \"\\xff\" .. ...', nil, 't', {})('a'):byte(1, -1) .. string.find(12.5, 2)",
    ] {
        let stock: String = Lua::new().load(source).set_name("=test").call(()).unwrap();
        assert_eq!(run(&sandbox, &globals, source).unwrap(), stock, "{source}");
    }
    assert!(sandbox.compile("end, print, function()", "=test", &globals).is_err());
}
