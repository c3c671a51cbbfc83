//! No script outlives a limit, and the sandbox can be used afterwards.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anno::sandbox::{LimitReached, Limits, Sandbox};

const CLOSING: &str = "local function closing(f) return setmetatable({}, {__close = f}) end ";

fn outcome(sandbox: &Sandbox, source: &str) -> Result<bool, LimitReached> {
    sandbox.run(|| sandbox.lua().load(format!("{CLOSING}{source}")).exec().is_ok())
}

#[test]
fn no_script_survives_or_sees_the_memory_limit() {
    for source in [
        "pcall(function() local t = {} for i = 1, 1e9 do t[i] = i end end)",
        "pcall(string.rep, 'ab', 3e6)",
        "pcall(function() local _ <close> = closing(function(_, problem) print(problem) error('other') end)
           local s = 'x' while true do s = s .. s end end)",
        "pcall(table.unpack, {}, 1, 9e5)",
        "pcall(string.byte, ('x'):rep(9e5), 1, -1)",
        "load(function() return ('x'):rep(1e5) end)",
        "coroutine.resume(coroutine.create(string.rep), 'ab', 3e6)",
    ] {
        let (sandbox, printed) =
            (Sandbox::new(Limits::new().memory(4 << 20)).unwrap(), Arc::new(Mutex::new(0)));
        let counter = printed.clone();
        sandbox.on_print(move |_| *counter.lock().unwrap() += 1).unwrap();
        assert_eq!(
            outcome(&sandbox, &format!("{source} print()")),
            Err(LimitReached::Memory(4 << 20)),
            "{source}"
        );
        assert_eq!(*printed.lock().unwrap(), 0, "{source}");
        assert_eq!(outcome(&sandbox, "assert(not pcall(error))"), Ok(true));
    }
}

#[test]
fn garbage_that_is_collected_in_an_emergency_is_no_shortage() {
    let sandbox = Sandbox::new(Limits::new().memory(4 << 20)).unwrap();
    sandbox.lua().gc_stop();
    assert_eq!(outcome(&sandbox, "for i = 1, 2e5 do local _ = {i, i} end"), Ok(true));
}

#[test]
fn no_script_outlasts_the_time_limit() {
    let limit = Duration::from_millis(50);
    for source in [
        "while true do pcall(function() while true do end end) end",
        "coroutine.wrap(function() local _ <close> = closing(function() while true do end end) while true do end end)()",
        "local function tree(n) if n > 0 then coroutine.wrap(tree)(n - 1) coroutine.wrap(tree)(n - 1) end end tree(60)",
        "string.find(('a'):rep(100), ('a*'):rep(50) .. 'b')",
        "while true do pcall(string.gsub, ('('):rep(1e6), '%b()', '') end",
        "for _ in ('a'):rep(1e6):gmatch('.-b') do end",
        "(('a'):rep(2e6)):find(('a'):rep(1e6) .. 'b', 1, true)",
        "local s = ('x'):rep(1e8) while true do local _ = s .. s end",
        "local t = {} while true do table.move(t, 1, 1e6, 2) end",
        "load(coroutine.wrap(function() while true do coroutine.yield(' ') end end))",
        "kept = coroutine.create(function() local _ <close> = closing(function() while true do end end) while true do end end)
         coroutine.resume(kept)",
    ] {
        let sandbox = Sandbox::new(Limits::new().time(limit)).unwrap();
        assert_eq!(outcome(&sandbox, source), Err(LimitReached::Time(limit)), "{source}");
        assert_ne!(outcome(&sandbox, "assert(not kept or not coroutine.close(kept))"), Ok(false));
    }
}

#[test]
fn a_coroutine_that_a_limit_has_stopped_is_dead() {
    for source in [
        "kept = coroutine.create(function() while true do end end) coroutine.resume(kept)",
        "kept = coroutine.create(function() local _ <close> = closing(function() while true do end end) coroutine.yield() end)
         coroutine.resume(kept) coroutine.close(kept)",
    ] {
        let sandbox = Sandbox::for_play(Limits::new().work(10_000)).unwrap();
        assert_eq!(outcome(&sandbox, source), Err(LimitReached::Work(10_000)), "{source}");
        let check = "assert(coroutine.status(kept) == 'dead') assert(select(2, coroutine.resume(kept)):find('dead'))";
        assert_eq!(outcome(&sandbox, check), Ok(true), "{source}");
    }
}

#[test]
fn only_the_budget_runs_out_on_every_peer() {
    let stop = |limits, source| outcome(&Sandbox::new(limits).unwrap(), source).unwrap_err().is_local();
    assert!(!stop(Limits::new().work(1000), "while true do end"));
    assert!(stop(Limits::new().time(Duration::from_millis(1)), "while true do end"));
    assert!(stop(Limits::new().memory(1 << 20), "local s = 'x' while true do s = s .. s end"));
}

#[test]
fn the_clock_stops_a_loop_around_a_slow_function_of_the_games() {
    let limit = Duration::from_millis(20);
    let sandbox = Sandbox::for_play(Limits::new().work(50_000_000).time(limit)).unwrap();
    let slow = sandbox.lua().create_function(|_, ()| {
        std::thread::sleep(Duration::from_micros(100));
        Ok(())
    });
    sandbox.lua().globals().set("slow", slow.unwrap()).unwrap();
    assert_eq!(outcome(&sandbox, "while true do slow() end"), Err(LimitReached::Time(limit)));
}

#[test]
fn recursion_through_the_library_is_an_error_on_a_stack_of_one_mebibyte() {
    let recurse = || {
        let sandbox = Sandbox::for_play(Limits::new().work(50_000_000)).unwrap();
        for step in [
            "(('x'):gsub('.', f))",
            "(table.sort({1, 2}, f))",
            "(table.insert(setmetatable({}, {__len = f}), 1))",
            "(tostring(setmetatable({}, {__tostring = f})))",
            "(('%s'):format(setmetatable({}, {__tostring = f})))",
            "(print(setmetatable({}, {__tostring = f})))",
            "assert(load(f))",
            "assert(xpcall(f, error))",
            "(coroutine.wrap(f)())",
        ] {
            let source = format!("local function f() return {step} end assert(not pcall(f))");
            assert_eq!(outcome(&sandbox, &source), Ok(true), "{step}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(recurse).unwrap().join().unwrap();
}

#[test]
fn keys_that_come_and_go_take_no_more_memory() {
    for churn in [
        "for i = 1, 5e5 do t[i] = i t[i - 10] = nil end",
        "for i = 1, 5e5 do t[#t + 1] = i t[#t - 10] = nil end",
        "for i = 1, 5e5 do t['k' .. i] = i t['k' .. i - 10] = nil end",
        "for i = 1, 5e5 do t[{}] = i t[next(t)] = nil end",
    ] {
        let sandbox = Sandbox::new(Limits::new().memory(1 << 20)).unwrap();
        assert_eq!(outcome(&sandbox, &format!("local t = {{}} {churn}")), Ok(true), "{churn}");
    }
}
