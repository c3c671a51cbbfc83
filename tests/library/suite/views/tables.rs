//! Lists, sets and free-form values through views, and the `table` library that a sandbox gives them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use anno::lua::__private::table_functions;
use anno::lua::view::View;
use anno::{Reflect, Value};

use super::Game;

fn game_with<T: Reflect>(value: T) -> (Game, Rc<RefCell<T>>) {
    let (game, value) = (Game::new(), Rc::new(RefCell::new(value)));
    game.lua.globals().set("v", View::mutable(&value)).unwrap();
    game.lua.globals().set("safe", table_functions(&game.lua).unwrap()).unwrap();
    (game, value)
}

#[test]
fn a_free_form_value_takes_any_key_as_a_table_does() {
    let (game, value) = game_with(BTreeMap::<String, Value>::new());
    for (script, expected) in [
        ("assert(v.t.a == nil) v.t.a = 1", r#"{"a": 1}"#),
        ("v.t[1] = 'x' v.t[2] = 'y'", r#"["x", "y"]"#),
        ("v.t[7] = 3", "{7: 3}"),
        ("v.t[1] = 'x' v.t.n = 1 assert(v.t[1] == 'x')", r#"{1: "x", "n": 1}"#),
        ("v.t[2] = 'y' v.t[1] = 'x'", r#"["x", "y"]"#),
        ("v.t.a = 1 v.t.a = nil v.t[1] = true", "[true]"),
        ("v.t = {1, 2, 3} v.t[2] = nil", "{1: 1, 3: 3}"),
        ("v.t.a = {} v.t.a.b = {} v.t.a.b[1] = 1", r#"{"a": {"b": [1]}}"#),
        ("v.t = {1} assert(not pcall(function() v.t.a = print end))", "[1]"),
    ] {
        game.text(&format!("v.t = {{}} {script}"));
        assert_eq!(value.borrow()["t"].to_string(), expected, "{script}");
    }
}

thread_local!(static CONVERSIONS: Cell<usize> = const { Cell::new(0) });

/// Counts how often it is looked at, which a sort does at least once for each item.
#[derive(Reflect)]
#[anno(transparent)]
struct Counted(u32);

impl anno::StandIn<u32> for Counted {
    fn from_real(real: &u32) -> Self {
        CONVERSIONS.set(CONVERSIONS.get() + 1);
        Self(*real)
    }

    fn into_real(self) -> Result<u32, String> {
        Ok(self.0)
    }
}

#[derive(Reflect, PartialEq, Eq, Hash)]
struct Tile {
    #[anno(with = Counted)]
    x: u32,
}

#[test]
fn a_loop_over_a_set_does_not_sort_at_each_index() {
    let (game, _set) = game_with((1..=400).map(|x| Tile { x }).collect::<HashSet<_>>());
    game.text("return v[1]");
    let one_sort = CONVERSIONS.take();
    for head in [
        "for i = 1, #v do local tile = v[i]",
        "for i = #v, 1, -1 do local tile = v[i]",
        #[cfg(any(feature = "lua54", feature = "lua55"))]
        "for i, tile in ipairs(v) do",
        #[cfg(any(feature = "lua54", feature = "lua55"))]
        "for i, tile in pairs(v) do",
        #[cfg(feature = "luau")]
        "for i, tile in v do",
        "for i = 1, 1 do local tile = {x = #tostring(v) > 400 and 1}",
    ] {
        game.text(&format!("{head} assert(tile.x == i) end"));
        let conversions = CONVERSIONS.take();
        assert!(conversions < 40 * one_sort, "{head}: {conversions}, where one sort takes {one_sort}");
    }
}

#[test]
fn a_large_set_is_seen_as_it_is_now() {
    let (game, set) = game_with((10..110).collect::<BTreeSet<u32>>());
    game.text("for i = 1, #v do assert(v[i] == i + 9) end for _ = 1, 9 do assert(v[2] + v[3] == 23) end");
    set.borrow_mut().pop_last();
    set.borrow_mut().insert(0);
    assert_eq!(game.text("v[2] .. ' ' .. v[3] .. ' ' .. v[99] .. ' ' .. v[100]"), "10 11 107 108");
    game.text("for i = 1, 50 do assert(v[i]) end");
    set.borrow_mut().remove(&59);
    set.borrow_mut().insert(500);
    assert_eq!(game.text("v[51]"), "60");
}

#[derive(Reflect, Debug, PartialEq, Clone)]
struct Job {
    rank: u8,
    #[anno(skip)]
    secret: u8,
}

#[derive(Reflect, Debug, PartialEq, Clone)]
struct Lists {
    #[anno(validate = |nums: &Vec<u8>| if nums.first() == Some(&1) { Ok(()) } else { Err("1 comes first".to_owned()) })]
    nums: Vec<u8>,
    jobs: Vec<Job>,
    slots: BTreeMap<u8, u8>,
    corners: [u8; 3],
    tags: BTreeSet<u8>,
}

fn lists() -> Lists {
    let jobs = [2, 3, 1].map(|rank| Job { rank, secret: rank }).into();
    Lists {
        nums: vec![1, 3, 2],
        jobs,
        slots: [(1, 9), (2, 8)].into(),
        corners: [3, 1, 2],
        tags: [1, 2].into(),
    }
}

#[test]
fn a_refused_table_function_changes_nothing() {
    let (game, value) = game_with(lists());
    for (script, expected) in [
        ("safe.insert(v.nums, 1, 'x')", "nums[1]: expected an integer"),
        ("safe.insert(v.nums, 1, 5)", "1 comes first"),
        ("safe.insert(v.nums, 9, 5)", "position out of bounds"),
        ("safe.insert(v.nums)", "wrong number of arguments"),
        ("safe.insert(v.slots, 1, 300)", "slots[1]: "),
        ("safe.insert(v.corners, 1, 5)", "assign the whole list"),
        ("safe.remove(v.nums, 1)", "1 comes first"),
        ("safe.remove(v.nums, 1.5)", "no integer representation"),
        ("safe.remove(v.corners, 1)", "assign the whole list"),
        ("safe.remove(v.tags, 1)", "assign the whole list"),
        ("safe.move({7, 7, 'x'}, 1, 3, 2, v.nums)", "nums[4]: expected an integer"),
        ("safe.move({7}, 1, 1e12, 2, v.nums)", "too many elements"),
        ("safe.move(v.nums, 1, 3, 2, v.corners)", "corners[4]: "),
        ("safe.sort(v.nums, function(a, b) return a > b end, table.sort)", "1 comes first"),
        ("safe.sort(v.jobs, function() error('oops') end, table.sort)", "oops"),
        ("safe.sort(v.tags, function(a, b) return a > b end, table.sort)", "an order of its own"),
        ("safe.sort(data.item.ore.size, nil, table.sort) safe.insert(data.item, {})", "read-only"),
    ] {
        game.fails(script, expected);
        assert_eq!(*value.borrow(), lists(), "{script}");
    }
}

#[test]
fn table_functions_move_the_rust_values_themselves() {
    let (game, value) = game_with(lists());
    game.text(
        "assert(safe.is_view(v.nums) and not safe.is_view({}))
        safe.insert(v.nums, 2, 9) safe.insert(v.nums, 4) safe.sort(v.nums, nil, table.sort)
        assert(safe.remove(v.nums) == 9 and safe.remove(v.nums, 5) == nil)
        safe.move(v.nums, 1, 4, 2, v.nums)
        safe.insert(v.slots, 1, 7) safe.sort(v.slots, nil, table.sort) assert(safe.remove(v.slots, 1) == 7)
        safe.sort(v.corners, nil, table.sort)
        first = v.jobs[1]
        safe.sort(v.jobs, function(a, b) return a.rank < b.rank end, table.sort)
        local taken = safe.remove(v.jobs, 2)
        safe.insert(v.jobs, 1, v.jobs[2])
        assert(taken.rank == 2)",
    );
    let jobs = [(3, 0), (1, 1), (3, 3)].map(|(rank, secret)| Job { rank, secret }).into();
    let slots = [(1, 8), (2, 9)].into();
    assert_eq!(
        *value.borrow(),
        Lists { nums: vec![1, 1, 2, 3, 4], jobs, slots, corners: [1, 2, 3], ..lists() }
    );
    game.fails("return first.rank", "has been removed or moved");
}
