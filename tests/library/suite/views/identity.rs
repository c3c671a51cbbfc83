//! One place is one Lua value, until a script puts another value there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anno::lua::view::View;
use anno::{Prototypes, Reflect};

use super::{Game, Point};

#[test]
fn a_view_is_the_same_key_however_it_is_reached() {
    let game = Game::new();
    for (first, second) in [
        ("data.item.ore", "data.item.ore"),
        ("data.item.ore", "droid.holds"),
        ("droid.holds.melts_into.size", "data.item.plate.size"),
        ("droid.route[2]", "droid.route[4 / 2]"),
        ("droid.engine", "droid.engine"),
        ("data.item", "data.item"),
    ] {
        let script =
            format!("local seen = {{[{first}] = 1}} collectgarbage('collect') return seen[{second}]");
        assert_eq!(game.text(&script), "1", "{script}");
    }
    assert_eq!(game.text("({[data.item.ore] = 1})[data.item.plate]"), "nil");
}

#[test]
fn other_spellings_of_a_key_lead_to_the_same_view() {
    #[derive(Reflect)]
    #[anno(ignore_name_case)]
    struct Tower {
        #[anno(name)]
        id: String,
        #[anno(alias = "pos")]
        at: Point,
        floors: BTreeMap<u8, Point>,
        #[anno(rename = "höhe")]
        height: Point,
    }

    let game = Game::new();
    let towers: Arc<Prototypes<Tower>> =
        Arc::new(anno::json::from_str(r#"{"Keep": {"floors": {"3": {}}}}"#).unwrap());
    game.lua.globals().set("towers", View::shared(towers.clone())).unwrap();
    game.lua.globals().set("again", View::shared(towers)).unwrap();
    for (first, second) in [
        ("towers.Keep", "towers.KEEP"),
        ("towers.Keep.at", "again.keep.pos"),
        ("towers.Keep.floors[3]", "towers.Keep.floors['3']"),
        ("towers.Keep['höhe']", "again.Keep['höhe']"),
    ] {
        assert_eq!(game.text(&format!("rawequal({first}, {second})")), "true", "{first}");
    }
}

#[test]
fn a_view_that_has_been_through_rust_is_the_same() {
    let game = Game::new();
    let size: View = game.lua.load("data.item.ore.size").eval().unwrap();
    game.lua.gc_collect().unwrap();
    game.lua.globals().set("size", size).unwrap();
    assert_eq!(game.text("tostring(rawequal(size, droid.holds.size)) .. data.item.ore.name"), "trueore");
}

#[test]
fn a_view_of_a_removed_value_never_shows_its_successor() {
    for script in [
        "last = droid.route[2] droid.route[2] = nil droid.route[2] = {x = 9}",
        "local r = droid.route droid.route = {{}} last = r[1] r[1] = nil droid.route[1] = {x = 9}",
        "droid.sample = {} last = droid.sample.size droid.sample = nil droid.sample = {size = {x = 9}}",
        #[cfg(any(feature = "lua54", feature = "lua55"))]
        "last = droid.route[2] assert(table.remove(droid.route).x == 2) table.insert(droid.route, {x = 9})",
    ] {
        let game = Game::new();
        game.text(script);
        for usage in ["return last.x", "last.x = 1", "return last()", "droid.at = last", "return #last"] {
            game.fails(usage, "has been removed or moved");
        }
    }
}

#[test]
fn a_replaced_place_is_remembered_however_much_follows() {
    let script = "local old = droid.at droid.at = {x = 9}
        for _ = 1, 100 do droid.route = {{}} end
        assert(old.x == 9 and old == droid.at)
        droid.route[1] = old";
    Game::new().fails(script, "this was given a new value after the view of it was taken");
}

#[test]
fn entries_move_in_a_map_with_integer_keys() {
    let (game, map) =
        (Game::new(), Rc::new(RefCell::new(BTreeMap::from([(1_u8, Point { x: 4.0, y: 0.0 })]))));
    game.lua.globals().set("m", View::mutable(&map)).unwrap();
    game.text("m[2] = m[1] m[2].y = 1 old = m[1] m[1] = m[2] m[7] = m[1]");
    assert_eq!(
        Vec::from_iter(map.borrow().iter().map(|(key, at)| (*key, at.x, at.y))),
        [1, 2, 7].map(|key| (key, 4.0, 1.0))
    );
    game.fails("return old.y", "has been removed or moved");
}
