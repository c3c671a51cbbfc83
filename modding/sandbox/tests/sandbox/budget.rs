//! The budget of work: nothing outlasts it, and it ends at one point.

use std::sync::mpsc;
use std::time::Duration;

use anno::lua::mlua::Table;
use anno::lua::mlua::state::{GcIncParams, GcMode};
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
        "for _ = 1, '1e18' do end",
        "for _ = 0, math.maxinteger do end",
        "for _ = 2 ^ 53, 2 ^ 54 do end",
        "for i = 1, 1e9 do i = 1 end",
        "for _ = 1, 32 do for _ = 1, 32 do for _ = 1, 32 do for _ = 1, 32 do for _ = 1, 32 do end end end end end",
        "while true do while false do end while true do break end end",
        "local t = setmetatable({}, {__index = function(t, k) if k > 99 then return 0 end return t[k + 1] + t[k + 1] end})
         local _ = t[1]",
        "local t = setmetatable({}, {__index = function(t) return t[1] end}) while true do pcall(function() return t[1] end) end",
        "local function get(t, k) if k > 99 then return 0 end return t[k + 1] + t[k + 1] end
         local _ = setmetatable({}, {__index = get})[1]",
        "local function f(n) if n > 99 then return 0 end return (f)(n + 1) + (f)(n + 1) end f(1)",
        "local function f(g, n) if n > 99 then return 0 end return (g)(g, n + 1) + (g)(g, n + 1) end f(f, 1)",
        "local n = 4 for _ = 1, 1e9 do for _ = 1, n do for _ = 0, n do end end end",
        "do ::a:: end ::a:: do goto a end",
        "local function f() return f() end f()",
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
        "pcall(string.gmatch(('a'):rep(1e5), '(a*)%1b'))",
        "pcall(string.gsub, ('a'):rep(100), ('a*'):rep(50) .. 'b', print)",
        "pcall(string.find, ('a'):rep(100), ('a*'):rep(50) .. 'b', '1')",
        "pcall(string.find, ('a'):rep(1e5), '[' .. ('b'):rep(1e5) .. 'a]*')",
        "pcall(string.find, ('a'):rep(2e5), ('a'):rep(1e5) .. 'b')",
        "pcall(table.move, {}, 1, 5e7, 2)",
        "pcall(table.insert, LONG, 1, 1)",
        "pcall(table.remove, LONG, 1)",
        "pcall(table.concat, LONG)",
        "pcall(table.sort, LONG)",
        "for _ = 1, 5 do pcall(table.unpack, LONG, 1, 3e5) end",
        "pcall(string.rep, 'x', 1e9)",
        "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) for _ = 1, 99 do local _ = a == b end",
        "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) for _ = 1, 99 do local _ = a < b end",
        "local a = ('x'):rep(1e6) local t = {[a] = 1} for _ = 1, 99 do local _ = t[a] end",
        "local t = {('x'):rep(1e4):byte(1, -1)} local function f(...) for _ = 1, 999 do select(-1, ...) end end f(table.unpack(t))",
        "local t = {} for i = 1, 1e4 do t[i] = i end for i = 2, 9999 do t[i] = nil end for _ = 1, 999 do next(t, 1) end",
        "for _ = 1, 999 do view() end",
        "for _ = 1, 999 do pairs(view) end",
        "for _ = 1, 999 do tostring(view) end",
        "local s = 'x' pcall(function() for _ = 1, 28 do s = s .. s end end)",
        "local s = (' '):rep(1e6) for _ = 1, 99 do tonumber(s) end",
        "local s = (' '):rep(1e6) for _ = 1, 99 do utf8.len(s) end",
        "local t = {} for i = 1, 1e4 do t[i] = i end for _ = 1, 99 do table.deepcopy(t) end",
    ] {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let (sandbox, globals) = with_budget(1_000_000);
            globals.set("view", anno::lua::view::View::shared(std::sync::Arc::new(vec![0_u8; 1000]))).unwrap();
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
fn a_chunk_from_mlua_counts_too() {
    let (sandbox, _) = with_budget(10_000);
    assert_eq!(
        sandbox.run(|| sandbox.lua().load("while true do end").exec().is_ok()),
        Err(LimitReached::Work(10_000))
    );
}

#[test]
fn neither_the_collector_nor_the_hosts_caches_move_the_end_of_the_budget() {
    struct Finalized;
    impl anno::lua::mlua::UserData for Finalized {}

    const WORK: &str = "rounds = 0 while true do
        for _, row in pairs(rows) do rounds = rounds + row[1] + #tostring(make()) end
        pcall(function() return rows.absent end)
    end";
    let stop = |pause, warms_up| {
        let (sandbox, globals) = with_budget(2_000_000);
        let lua = sandbox.lua();
        lua.gc_set_mode(GcMode::Incremental(GcIncParams::default().pause(pause)));
        globals
            .set("rows", anno::lua::view::View::shared(std::sync::Arc::new(vec![vec![1_u8]; 300])))
            .unwrap();
        globals.set("make", lua.create_function(|_, ()| Ok(Finalized)).unwrap()).unwrap();
        for _ in 0..=u8::from(warms_up) {
            assert_eq!(run(&sandbox, &globals, WORK), Err(LimitReached::Work(2_000_000)));
        }
        globals.get::<u32>("rounds").unwrap()
    };
    assert_eq!([stop(100, true), stop(1000, false), stop(1000, true)], [stop(100, false); 3]);
}

/// How many rounds of a loop, in which `ROUND` counts them, a million units pay for.
fn rounds(source: &str) -> u32 {
    let (sandbox, globals) = with_budget(1_000_000);
    let source = format!("rounds = 0 {}", source.replace("ROUND", "rounds = rounds + 1"));
    assert_eq!(run(&sandbox, &globals, &source), Err(LimitReached::Work(1_000_000)), "{source}");
    globals.get("rounds").unwrap()
}

#[test]
fn a_round_costs_about_as_much_in_every_sort_of_loop() {
    for source in [
        "for _ = 1, math.huge do ROUND end",
        "for _ = 1, math.huge, 2 do ROUND end",
        "while true do ROUND end",
        "repeat ROUND until false",
        "::again:: ROUND goto again",
        "while true do for _ = 1, 8 do ROUND end end",
        "::again:: for _ = 0, 7 do ROUND end goto again",
        "local n = 4 while true do for _ = 1, n do ROUND end end",
        "local n = 20 while true do for _ = 0, n do ROUND end end",
    ] {
        let rounds = rounds(source);
        assert!((125_000..=250_000).contains(&rounds), "{rounds} of {source}");
    }
}

#[test]
fn a_loop_pays_for_its_condition_and_little_for_what_it_skips() {
    let long = ["rounds < 0"; 100].join(" or ");
    for source in [format!("repeat ROUND until {long}"), format!("while not ({long}) do ROUND end")] {
        assert!(rounds(&source) < 10_000, "{source}");
    }
    let earlier = format!("for _ = 1, 2 do goto on ::on:: end local _ = {long}");
    assert!(rounds(&format!("{earlier} while true do ROUND goto on ::on:: end")) > 100_000);
    assert!(rounds("while true do ROUND while rounds < 0 do end end") > 50_000);
    assert!(rounds("while true do ROUND for _ = 1, math.huge do break end end") > 10_000);
}
