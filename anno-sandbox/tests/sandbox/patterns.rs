//! String patterns give what stock Lua gives, errors included. `ANNO_PATTERN_CASES` sets the number of tries.

use anno::lua::mlua::{Function, Lua, LuaString};

use crate::budget::with_budget;

/// Every search with these arguments, as one string.
const SEARCHES: &str = "local text, pattern, number, template = ...
    local all = {}
    local function note(...)
        for index = 1, select('#', ...) do
            local value = select(index, ...)
            all[#all + 1] = type(value) .. ' ' .. tostring(value)
        end
        all[#all + 1] = '|'
        return ...
    end
    note(pcall(function() note(text:find(pattern, number)) end))
    note(pcall(string.find, text, pattern, number, true))
    note(pcall(string.match, text, pattern, number))
    note(pcall(string.match, text, pattern, tostring(number)))
    note(pcall(string.gsub, text, pattern, template, number))
    note(pcall(string.gsub, text, pattern, string.upper))
    note(pcall(function()
        local step = text:gmatch(pattern, number)
        while note(step()) do end
        note(step())
    end))
    return table.concat(all, ', ')";

type Case<'a> = (&'a [u8], &'a [u8], Option<i64>, &'a [u8]);

/// Gives a function that checks one case, and returns the results.
fn comparer() -> impl Fn(Case<'_>) -> String {
    let ((sandbox, globals), stock) = (with_budget(1 << 40), Lua::new());
    let ours = sandbox.compile(SEARCHES, "=test", &globals).unwrap();
    let theirs = stock.load(SEARCHES).set_name("=test").into_function().unwrap();
    move |(text, pattern, number, template)| {
        let results = |lua: &Lua, searches: &Function| {
            let [text, pattern, template] =
                [text, pattern, template].map(|bytes| lua.create_string(bytes).unwrap());
            let results: LuaString = searches.call((text, pattern, number, template)).unwrap();
            results.as_bytes().escape_ascii().to_string()
        };
        let found = sandbox.run(|| results(sandbox.lua(), &ours)).unwrap();
        let [text, pattern, template] = [text, pattern, template].map(<[u8]>::escape_ascii);
        assert_eq!(found, results(&stock, &theirs), "'{text}', '{pattern}', {number:?}, '{template}'");
        found
    }
}

#[test]
fn random_searches_give_what_stock_lua_gives() {
    const PIECES: &[u8] = b"aaabb()()[[]]%%%%^$.*+-?-?*1120fbsdwAWzZ x\0\xE9";
    let (compare, mut random) = (comparer(), fastrand::Rng::with_seed(1));
    let cases = std::env::var("ANNO_PATTERN_CASES").map_or(10_000, |count| count.parse().unwrap());
    let mut matched = 0;
    for _ in 0..cases {
        let mut draw = |pieces: &[u8], most| {
            Vec::from_iter((0..random.usize(..most)).map(|_| *random.choice(pieces).unwrap()))
        };
        let (text, pattern, template) =
            (draw(b"aaaabb()] x1\0\x0B\xE9^", 10), draw(PIECES, 9), draw(b"%%xy0112", 4));
        let number = random.bool().then(|| random.i64(-4..6));
        matched += usize::from(compare((&text, &pattern, number, &template)).starts_with("number"));
    }
    assert!(matched > cases / 10, "only {matched} patterns matched");
}

#[test]
fn every_class_has_the_bytes_that_it_has_in_stock_lua() {
    let (compare, all) = (comparer(), Vec::from_iter(0..=u8::MAX));
    for name in 0..=u8::MAX {
        compare((&all, &[b'%', name, b'+'], None, b""));
        compare((&all, &[b'[', b'^', b'%', name, b']', b'+'], None, b"<%0>"));
    }
}

#[test]
fn searches_meet_the_limits_of_stock_lua_at_the_same_point() {
    let (compare, text) = (comparer(), b"a".repeat(300));
    for (piece, counts) in [(&b"a?"[..], 198..=201), (b"(a)", 31..=33), (b"()", 31..=33)] {
        for count in counts {
            compare((&text, &piece.repeat(count), None, b"%9"));
        }
    }
    for length in [680, 683, 1024, 1025] {
        compare((&b"a".repeat(length), b"a", None, b"%0%1b"));
    }
    for number in [i64::MIN, i64::MAX, 301, 302] {
        compare((&text, b"", Some(number), b"b"));
    }
}
