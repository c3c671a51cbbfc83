//! The sandbox as a game uses it. What mods see of it is tested through the `factory` binary.

mod budget;
mod debug;
mod inspect;
mod limits;
mod messages;
mod model;
mod numbers;
mod order;
mod play;

use anno::lua::mlua::{FromLuaMulti, Lua};
use anno::sandbox::{Limits, Sandbox};

#[track_caller]
fn eval<R: FromLuaMulti>(source: &str) -> R {
    let sandbox = Sandbox::new(Limits::new()).unwrap();
    sandbox.run(|| sandbox.lua().load(source).set_name("=test").eval()).unwrap().unwrap()
}

#[test]
fn the_replaced_functions_answer_as_in_a_plain_state() {
    for source in [
        "return pairs({}) == next, pairs({a = 1}) == pairs({b = 1, c = 2})",
        "return pairs({a = 1})({b = 2})",
        "return pcall(next, {a = 1}, 'zz')",
        "return pcall(next, {}, 1)",
        "return pcall(next, {1, 2}, 0 / 0)",
        "local t = {a = 1} local key = next(t) t.a = nil return next(t, key)",
        "local t = {} return table.move({1, 2}, 1, 2, 2, t) == t, t[3], table.remove({4, 5}, 1)",
        "return coroutine.wrap(function(a) return a, coroutine.isyieldable() end)(1)",
        "return pcall(coroutine.wrap(function() error('inside') end))",
        "return pcall(function() local f = coroutine.wrap(function() end) f() f() end)",
        "return pcall(coroutine.wrap(function()
           local _ <close> = setmetatable({}, {__close = function() error('second', 0) end}) error('first') end))",
        "local c = coroutine.create(function()
           local _ <close> = setmetatable({}, {__close = function() closed = true end}) error('x', 0) end)
         coroutine.resume(c) local ok, problem = coroutine.close(c) return ok, problem, closed",
        "return pcall(error, 'not enough memory', 0)",
        "return xpcall(error, function(problem) return problem .. '!' end, 'x', 0)",
        "return ('<i3 =h l L T s !x Xd d'):pack(1, 2, 3, 4, 5, 'six', 7):byte(1, -1)",
        "return string.packsize('!blT'), utf8.offset('aéb', 3), utf8.offset('aéb', -1), utf8.offset('a', 5)",
        "return pcall(table.sort, {3, 'a'}), pcall(table.insert, {}, 5, 1), pcall(rawset, {})",
    ] {
        let source = format!(
            "local all = table.pack((function() {source} end)())
             for i = 1, all.n do all[i] = tostring(all[i]) end return table.concat(all, ' ')"
        );
        let plain: String = Lua::new().load(&source).set_name("=test").eval().unwrap();
        assert_eq!(eval::<String>(&source), plain, "{source}");
    }
}

#[test]
fn a_function_with_two_names_has_one_in_messages() {
    let source = "for i = 1, 50 do _G['f' .. i] = string.char end return select(2, pcall(string.char, {}))";
    assert!(eval::<String>(source).contains("'string.char'"));
}

#[test]
fn random_numbers_follow_the_seed() {
    let first = |seed| {
        let sandbox = Sandbox::new(Limits::new()).unwrap();
        sandbox.seed_random(seed).unwrap();
        sandbox.run(|| sandbox.lua().load("math.random(1 << 40)").eval::<i64>()).unwrap().unwrap()
    };
    assert_eq!(first("a"), first("a"));
    assert_ne!(first("a"), first("b"));
}

#[test]
fn a_refused_table_function_leaves_a_view_as_it_was() {
    let sandbox = Sandbox::new(Limits::new()).unwrap();
    let numbers = std::rc::Rc::new(std::cell::RefCell::new(vec![3_u8, 1, 2]));
    sandbox.lua().globals().set("nums", anno::lua::view::View::mutable(&numbers)).unwrap();
    let source =
        "assert(not pcall(table.insert, nums, 1, 'x') and not pcall(table.move, {9, 'x'}, 1, 2, 1, nums))
        assert(not pcall(table.sort, nums, error) and table.concat(nums) == '312')
        table.sort(nums) table.insert(nums, table.remove(nums, 1))
        local all = '' for _, number in pairs(nums) do all = all .. number end return all";
    assert_eq!(sandbox.run(|| sandbox.lua().load(source).eval::<String>()).unwrap().unwrap(), "231");
}
