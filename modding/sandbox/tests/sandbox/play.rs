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
fn every_address_is_zero() {
    let (sandbox, globals) = with_budget(10_000);
    let look = "return tostring({}) .. string.format(' %p %-12p|%p', print, 'text', 1)";
    assert_eq!(run(&sandbox, &globals, look).unwrap(), "table: 0x00000000 0x00000000 0x00000000  |(null)");
}
