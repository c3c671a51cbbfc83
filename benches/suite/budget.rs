//! What the sandbox's budget costs: plain Lua beside the same in a bare state, and one run around one call.

use std::time::Duration;

use anno::sandbox::{Limits, Sandbox};
use anno_benches::{Goal, race, report, time};
use mlua::{Function, Lua};

const SCRIPTS: &[(&str, &str)] = &[
    (
        "moving 1,000 tables",
        "local all = {} for i = 1, 1000 do all[i] = {x = i, y = 0, dx = 1, dy = 0.5} end
        return function()
            for _ = 1, 20 do
                for i = 1, #all do
                    local e = all[i]
                    e.x, e.y = e.x + e.dx, e.y + e.dy
                    if e.x > 1000 then e.x = 0 end
                end
            end
            return all[7].x
        end",
    ),
    (
        "recursive calls",
        "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
        return function() return fib(20) end",
    ),
    (
        "tables and strings",
        "return function()
            local seen, count = {}, 0
            for i = 1, 5000 do
                local name = 'item-' .. i % 100
                seen[name] = {name = name, count = (seen[name] and seen[name].count or 0) + 1}
                count = count + #name
            end
            return count
        end",
    ),
    (
        "an almost empty loop",
        "return function() local sum = 0 for i = 1, 100000 do sum = sum + i end return sum end",
    ),
    (
        "a small while loop",
        "return function()
            local sum, i = 0, 0
            while i < 100000 do i = i + 1 sum = sum + i % 7 end
            return sum
        end",
    ),
    (
        "searching a list",
        "local all = {} for i = 1, 200 do all[i] = 3 * i end
        local function place(list, wanted) for i = 1, #list do if list[i] == wanted then return i end end end
        return function() local sum = 0 for i = 1, 200 do sum = sum + place(all, 3 * i) end return sum end",
    ),
    (
        "ipairs",
        "local all = {} for i = 1, 10000 do all[i] = {mass = i} end
        return function() local sum = 0 for _, e in ipairs(all) do sum = sum + e.mass end return sum end",
    ),
    (
        "loops of three rounds",
        "local all = {} for i = 1, 5000 do all[i] = {i, 2, 3} end
        return function()
            local sum = 0
            for i = 1, #all do local e = all[i] for j = 1, #e do sum = sum + e[j] end end
            return sum
        end",
    ),
    (
        "calls of a small function",
        "local function mix(a, b, t) return a + (b - a) * t end
        return function() local x = 0 for i = 1, 20000 do x = mix(x, i, 0.25) end return x end",
    ),
    (
        "the same, from a table",
        "local util = {} function util.mix(a, b, t) return a + (b - a) * t end
        return function() local x = 0 for i = 1, 20000 do x = util.mix(x, i, 0.25) end return x end",
    ),
    (
        "gmatch, gsub and find",
        "local line = 'speed=12, name=iron-gear-wheel, stack_size=100'
        return function()
            local count = 0
            for _ = 1, 300 do
                for key, value in line:gmatch('([%w_]+)=([^,]+)') do count = count + #key + #value end
                count = count + #line:gsub('%s+', '') + line:find('gear', 1, true)
            end
            return count
        end",
    ),
    (
        "string patterns",
        "return function()
            local count = 0
            for _ = 1, 2000 do count = count + #('iron-gear-wheel'):match('^(%a+)%-') end
            return count
        end",
    ),
];

pub(crate) fn run() {
    let sandbox = Sandbox::for_play(Limits::new().work(100_000_000).time(Duration::MAX)).unwrap();
    let (globals, bare) = (sandbox.new_globals("bench").unwrap(), Lua::new());
    let both = |source: &str| -> (Function, Function) {
        (
            sandbox.compile(source, "=bench", &globals).unwrap().call(()).unwrap(),
            bare.load(source).call(()).unwrap(),
        )
    };
    for &(job, source) in SCRIPTS {
        let (ours, theirs) = both(source);
        let our_run = || sandbox.run(|| ours.call::<f64>(())).unwrap().unwrap();
        let their_run = || theirs.call::<f64>(()).unwrap();
        assert_eq!(our_run(), their_run());
        report(job, "a bare Lua state", race(|| time(our_run), || time(their_run)), Goal::Within(1.3));
    }

    let (ours, theirs) = both("return function() end");
    let our_runs = || (0..10_000).for_each(|_| sandbox.run(|| ours.call::<()>(())).unwrap().unwrap());
    let their_calls = || (0..10_000).for_each(|_| theirs.call::<()>(()).unwrap());
    let (with_run, without) = race(|| time(our_runs), || time(their_calls));
    println!(
        "  a run adds {:.0?} to an empty call of {:.0?}",
        with_run.saturating_sub(without) / 10_000,
        without / 10_000
    );
}
