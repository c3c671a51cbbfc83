//! Views as the input of a read, and as plain copies.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anno::lua::view::View;
use anno::{Options, Ref, Reflect, Report, Value};

use super::{Droid, Game, Item, Point};
use crate::script::{errors, read_with};

fn read<T: Reflect>(game: &Game, script: &str) -> Result<T, Report> {
    anno::lua::from_value(&game.lua, &game.lua.load(script).eval().unwrap())
}

#[test]
fn a_view_reads_as_its_value() {
    let (game, at) = (Game::new(), Point { x: 0.5, y: 0.0 });
    assert_eq!(read::<Droid>(&game, "droid").unwrap(), *game.droid.borrow());
    assert_eq!(read::<Vec<Vec<Point>>>(&game, "{{droid.at}}").unwrap(), [[at.clone()]]);
    assert_eq!(read::<Droid>(&game, "setmetatable({}, {__index = {at = droid.at}})").unwrap().at, at);
    assert_eq!(read::<Value>(&game, "data.item.plate").unwrap().get("price"), Some(&Value::Int(5)));

    let mut target = Point::default();
    anno::lua::patch(&game.lua, &mut target, &game.lua.load("droid.at").eval().unwrap()).unwrap();
    assert_eq!(target, at);
}

#[test]
fn a_prototype_is_a_name_or_a_value_as_each_field_wants() {
    let mixed = "{holds = data.item.ore, sample = data.item.plate, cargo = {[data.item.ore] = 3}}";
    let game = Game::new();
    game.text(&format!("droid.follower = {mixed}"));
    for droid in [read(&game, mixed).unwrap(), *game.droid.borrow().follower.clone().unwrap()] {
        assert_eq!((droid.holds, droid.sample.unwrap().price), (Some(Ref::new("ore")), 5));
        assert_eq!(droid.cargo, [(Ref::<Item>::new("ore"), 3)].into());
    }
}

#[test]
fn a_view_that_cannot_be_read_is_reported_at_its_path() {
    let game = Game::new();
    game.text("second = droid.route[2]");
    game.droid.borrow_mut().route.pop();
    let report = read::<Droid>(&game, "{route = {droid.at, second}, at = droid.engine}").unwrap_err();
    let found: Vec<_> = report.problems().iter().map(|problem| problem.path().to_string()).collect();
    assert_eq!(found, ["at.drain", "at.type", "route[2]"]);
    assert!(report.problems()[2].message().contains("there is no such item"), "{report}");
}

#[test]
fn a_copy_has_the_same_keys_and_values_as_its_view() {
    #[derive(Reflect)]
    enum Order {
        Go { speed: f32, stops: BTreeMap<u8, f32> },
    }

    let game = Game::new();
    let order = Rc::new(RefCell::new(Order::Go { speed: 0.1, stops: [(1, 0.3), (2, 0.7)].into() }));
    game.lua.globals().set("order", View::mutable(&order)).unwrap();
    for copy in ["order().Go", "order.Go()"] {
        game.text(&format!(
            "local go = {copy} assert(go.speed == order.Go.speed and go.stops[2] == order.Go.stops[2])"
        ));
    }
    assert_eq!(game.text("#order.Go.stops()"), "2");
}

#[test]
fn a_float_too_small_to_hold_is_zero_however_a_script_assigns_it() {
    let game = Game::new();
    for script in [
        "droid.at.x = 1e-50",
        "droid.at = {x = 1e-50}",
        "droid.route[3] = {x = 1e-50} droid.at = droid.route[3]",
    ] {
        game.text(&format!("droid.at.x = 1 {script}"));
        assert_eq!(game.droid.borrow().at.x, 0.0, "{script}");
    }
    assert!(read::<Point>(&game, "{x = 1e-50}").is_err());
}

#[test]
fn an_inherited_function_is_a_method_and_not_a_key() {
    let class = "setmetatable({y = 2}, {__index = setmetatable({x = function() end, move = print}, {__index = {x = 5}})})";
    assert_eq!(read_with::<Point>(class, &Options::new()).unwrap(), Point { x: 0.0, y: 2.0 });
    assert_eq!(
        errors::<Point>("setmetatable({x = print}, {__index = {}})"),
        ["x: expected a number, found a function"]
    );
}

#[test]
fn raw_tables_inherit_nothing() {
    let raw = Options::new().raw_tables(true);
    for base in ["{x = 5, z = 1}", "print"] {
        let script = format!("{{setmetatable({{y = 2}}, {{__index = {base}}})}}");
        assert_eq!(read_with::<Vec<Point>>(&script, &raw).unwrap(), [Point { x: 0.0, y: 2.0 }]);
    }
    let long = "(function() local t = {} for i = 1, 99 do t['k' .. i] = i end return setmetatable(t, {__index = {z = 1}}) end)()";
    assert_eq!(read_with::<BTreeMap<String, u8>>(long, &raw).unwrap().len(), 99);
}
