//! During play, mods are apart from each other, and a script sees nothing that a save would lose.

use crate::budget::{run, with_budget};

#[test]
fn no_mod_reaches_anothers_libraries() {
    let (sandbox, first) = with_budget(100_000);
    let meddle = "string.upper, table.concat, math.pi, pairs, _G.x, coroutine.wrap = nil
        load('y = 1')() assert(y == 1 and _G == _ENV and load('return _G')() == _G)
        return tostring(getmetatable(''))";
    assert_eq!(run(&sandbox, &first, meddle).unwrap(), "false");
    let look =
        "return ('a'):upper() .. string.upper('b') .. table.concat{math.pi // 1, tostring(y), type(pairs)}";
    for globals in [sandbox.new_globals("other").unwrap(), sandbox.lua().globals()] {
        assert_eq!(run(&sandbox, &globals, look).unwrap(), "AB3.0nilfunction");
    }
}

#[test]
fn random_numbers_are_each_mods_own_and_can_be_restored() {
    const DRAW: &str = "return math.random() .. ' ' .. math.random(6) .. ' ' .. math.random(-3, 1 << 40) .. ' ' .. math.random(0)";
    let ((sandbox, globals), (twin, twins_globals)) = (with_budget(1_000_000), with_budget(100_000));
    let other = sandbox.new_globals("other").unwrap();
    let (by_other, first) = (run(&sandbox, &other, DRAW), run(&sandbox, &globals, DRAW));
    assert!(first != by_other && first == run(&twin, &twins_globals, DRAW));

    sandbox.set_random_state(&other, sandbox.random_state(&globals).unwrap()).unwrap();
    assert_eq!(run(&sandbox, &other, DRAW), run(&sandbox, &globals, DRAW));
    assert!(sandbox.random_state(&sandbox.lua().create_table().unwrap()).is_err());

    let ranges = "local seen = {0, 0, 0}
        for _ = 1, 900 do local n, x = math.random(3), math.random() seen[n] = seen[n] + 1 assert(0 <= x and x < 1) end
        assert(math.min(table.unpack(seen)) > 250 and math.random(5, 5) == 5 and math.random(math.mininteger, math.maxinteger))
        math.randomseed(0)
        return string.format('%x ', math.random(0)) .. select(2, pcall(math.random, 2, 1)) .. select(2, pcall(math.random, 1.5))";
    // The first is SplitMix64's published output for the seed 0.
    let text = run(&sandbox, &globals, ranges).unwrap();
    assert!(
        text.starts_with("e220a8397b1dcdaf ")
            && text.contains("interval is empty")
            && text.contains("no integer"),
        "{text}"
    );
}

#[test]
fn earlier_runs_leave_no_trace_in_order_or_in_text() {
    let (sandbox, globals) = with_budget(10_000_000);
    // So many starts settle the table, after which a new key joins at the end.
    let settle = "t = {} for i = 10, 99 do t['k' .. i] = i end for _ = 1, 99 do next(t) end t.a = 1 tostring(t) return (next(t))";
    assert_eq!(run(&sandbox, &globals, settle).unwrap(), "k10");
    let look = "return next(t) .. next(t, 'k50') .. ' ' .. tostring({}) .. string.format(' %p', print)";
    assert_eq!(run(&sandbox, &globals, look).unwrap(), "ak51 table: 0x00000000 0x00000000");
}

#[test]
fn maths_comes_from_libm() {
    let (sandbox, globals) = with_budget(100_000);
    for (call, expected) in [
        ("sin(1e22)", libm::sin(1e22)),
        ("cos(2)", libm::cos(2.0)),
        ("exp(1)", libm::exp(1.0)),
        ("log(8, 2)", 3.0),
        ("log(5, 3)", libm::log(5.0) / libm::log(3.0)),
        ("atan(1, -1)", libm::atan2(1.0, -1.0)),
        ("pow(2, 0.1)", libm::pow(2.0, 0.1)),
    ] {
        let text = run(&sandbox, &globals, &format!("return string.format('%.17g', math.{call})")).unwrap();
        assert_eq!(text.parse::<f64>().unwrap(), expected, "{call}");
    }
}
