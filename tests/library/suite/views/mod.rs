//! Views, as a script uses them.

mod as_input;
mod identity;
mod shapes;
mod tables;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anno::lua::mlua::Lua;
use anno::lua::view::View;
use anno::{Options, Prototypes, Ref, Reflect, units::Watts};

#[derive(Reflect, Clone, Debug, PartialEq, Default)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Engine {
    Electric { drain: Watts },
    Burner { fuel: Option<Ref<Item>> },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Item {
    price: u32,
    size: Point,
    melts_into: Option<Ref<Item>>,
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<Item>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Droid {
    #[anno(range = 0..=100)]
    health: u8,
    serial: u64,
    at: Point,
    route: Vec<Point>,
    scores: Vec<u8>,
    engine: Option<Engine>,
    holds: Option<Ref<Item>>,
    sample: Option<Item>,
    cargo: BTreeMap<Ref<Item>, u8>,
    follower: Option<Box<Droid>>,
}

struct Game {
    lua: Lua,
    droid: Rc<RefCell<Droid>>,
}

impl Game {
    fn new() -> Self {
        let lua = Lua::new();
        let data = lua
            .load("{item = {ore = {price = 1, melts_into = 'plate'}, plate = {price = 5}}}")
            .eval()
            .unwrap();
        let data = anno::lua::from_value_with::<Data>(&lua, &data, &Options::new().link(true)).unwrap().value;
        let droid =
            "{health = 90, at = {x = 0.5}, route = {{x = 1}, {x = 2}}, scores = {3, 1, 2}, holds = 'ore',
            engine = {type = 'electric', drain = '2kW'}, cargo = {plate = 2, ore = 7}}";
        let droid =
            Rc::new(RefCell::new(anno::lua::from_value(&lua, &lua.load(droid).eval().unwrap()).unwrap()));
        let data = View::shared(Arc::new(data));
        lua.globals().set("droid", View::mutable(&droid).with_prototypes(&data)).unwrap();
        lua.globals().set("data", data).unwrap();
        Self { lua, droid }
    }

    #[track_caller]
    fn text(&self, script: &str) -> String {
        self.lua
            .load(script)
            .eval::<anno::lua::mlua::Value>()
            .and_then(|value| value.to_string())
            .unwrap_or_else(|error| panic!("{script}: {error}"))
    }

    #[track_caller]
    fn fails(&self, script: &str, expected: &str) {
        let error = self.lua.load(script).exec().expect_err(script).to_string();
        assert!(error.contains(expected), "{script}: {error}");
    }
}

#[test]
fn a_view_reads_like_a_table() {
    let game = Game::new();
    for (script, expected) in [
        ("droid.health", "90"),
        ("droid.at.x", "0.5"),
        ("droid.route[4 / 2].x == 2", "true"),
        ("droid.route[3]", "nil"),
        ("droid.route[0]", "nil"),
        ("#droid.route .. #droid.at .. #droid.cargo", "200"),
        ("droid.follower", "nil"),
        ("droid.engine.type .. droid.engine.drain", "electric2kW"),
        ("droid.engine.fuel", "nil"),
        ("droid.cargo.ore", "7"),
        ("data.item.nothing", "nil"),
        ("droid.route", "{{x = 1.0, y = 0.0}, {x = 2.0, y = 0.0}}"),
        ("droid.engine", r#"{type = "electric", drain = "2kW"}"#),
        ("droid.at == droid.at and droid.at ~= droid.route[1] and droid ~= data", "true"),
        ("local copy = droid.at() copy.x = 9 return type(copy) .. droid.at.x", "table0.5"),
    ] {
        assert_eq!(game.text(script), expected, "{script}");
    }
}

#[test]
#[cfg(not(feature = "luajit"))]
fn loops_go_in_the_written_order() {
    let game = Game::new();
    let each = |walk: &str, of: &str| {
        let walk = if cfg!(feature = "luau") { "" } else { walk };
        game.text(&format!("local s = '' for k in {walk}({of}) do s = s .. k .. ' ' end return s"))
    };
    assert_eq!(each("pairs", "droid"), "health serial at route scores engine holds cargo ");
    assert_eq!(each("pairs", "droid.cargo"), "ore plate ");
    assert_eq!(each("pairs", "droid.route"), "1 2 ");
    assert_eq!(each("ipairs", "droid.scores"), "1 2 3 ");
}

#[test]
#[cfg(any(feature = "lua54", feature = "lua55"))]
fn the_table_library_works_on_a_list() {
    let game = Game::new();
    game.text("table.insert(droid.scores, 1, 9) table.remove(droid.scores, 2) table.sort(droid.scores)");
    for refused in ["table.insert(droid.scores, 1, 'x')", "table.move({5, 'x'}, 1, 2, 1, droid.scores)"] {
        game.fails(refused, "expected an integer");
    }
    game.text("for _, sign in ipairs{-1, 1} do table.sort(droid.route, function(a, b) return sign * a.x < sign * b.x end) end");
    assert_eq!(
        game.text(
            "local t = {3, 1} table.insert(t, 2) table.sort(t) return table.remove(table.move(t, 1, 1, 3))"
        ),
        "1"
    );
    game.fails("table.insert({}, 5, 0)", "bad argument #2 to 'insert' (position out of bounds)");
    game.text("table.insert(droid.route, {x = 3})");
    game.text("local route = droid.route() table.remove(route, 1) droid.route = route");
    game.text("for name in pairs(droid.cargo) do droid.cargo.plate = nil droid.cargo[name] = nil end");
    let droid = game.droid.borrow();
    assert_eq!(droid.scores, [1, 2, 9]);
    assert_eq!(droid.route, [Point { x: 2.0, y: 0.0 }, Point { x: 3.0, y: 0.0 }]);
    assert!(droid.cargo.is_empty());
}

#[test]
fn a_view_of_a_replaced_place_is_not_taken_for_its_old_value() {
    for script in [
        "droid.at, droid.route[1] = droid.route[1], droid.at",
        "local old = droid.at droid.at = {x = 9} droid.route[1] = old",
        "local old = droid.route[2] droid.route = {{}, {}} droid.at = old",
        "local old = droid.at droid.at = {x = 9} droid.route = {old}",
    ] {
        Game::new().fails(script, "this was given a new value after the view of it was taken");
    }
    let game = Game::new();
    game.text("droid.at, droid.route[1] = droid.route[1](), droid.at()");
    game.text("local at = droid.at for _ = 1, 2 do at.y = at.y + 1 droid.at = at end droid.route[2] = at");
    game.text("droid.at = {x = 7} droid.route[3] = droid.at");
    let points = [Point { x: 0.5, y: 0.0 }, Point { x: 1.0, y: 2.0 }, Point { x: 7.0, y: 0.0 }];
    assert_eq!(game.droid.borrow().route, points);
}

#[test]
fn a_view_sees_changes_from_rust() {
    let game = Game::new();
    game.text("second = droid.route[2]");
    game.droid.borrow_mut().route[1].y = 0.25;
    assert_eq!(game.text("second.y"), "0.25");
    game.droid.borrow_mut().route.pop();
    game.fails("return second.y", "route[2]: there is no such item in this list of 1 item");
    game.droid.borrow_mut().serial = u64::MAX;
    game.fails("return droid.serial", "serial: ");
}

#[test]
fn a_reference_leads_to_its_prototype() {
    let game = Game::new();
    assert_eq!(game.text("droid.holds.melts_into.price"), "5");
    assert_eq!(game.text("droid.holds.name .. data.item.plate.name"), "oreplate");
    assert_eq!(game.text("droid.holds == data.item.ore and droid.holds ~= data.item.plate"), "true");
    assert_eq!(game.text("droid.cargo[droid.holds]"), "7");

    game.lua.globals().set("bare", View::mutable(&game.droid)).unwrap();
    assert_eq!(game.text("bare.holds"), "ore");
    game.droid.borrow_mut().holds = Some(Ref::new("plat"));
    game.fails("return droid.holds", r#"holds: no item is named "plat"; did you mean "plate"?"#);
}

#[test]
fn assignments_reach_rust() {
    let game = Game::new();
    game.text(
        "droid.health = 200 / 2
        droid.route[3] = droid.at
        droid.at = {y = 4}
        droid.engine = {type = 'burner', fuel = data.item.ore}
        droid.holds = droid.holds.melts_into
        droid.sample = data.item.plate
        droid.cargo = {[data.item.ore] = 1}
        droid.follower = {route = {droid.at}}
        droid.scores[3] = nil",
    );
    let droid = game.droid.borrow();
    assert_eq!((droid.health, &droid.scores[..]), (100, &[3, 1][..]));
    assert_eq!((&droid.route[2], &droid.at), (&Point { x: 0.5, y: 0.0 }, &Point { x: 0.0, y: 4.0 }));
    assert_eq!(droid.engine, Some(Engine::Burner { fuel: Some(Ref::new("ore")) }));
    assert!(droid.holds.as_ref().is_some_and(|item| item.name() == "plate" && item.is_linked()));
    assert_eq!(droid.sample.as_ref().unwrap().price, 5);
    assert_eq!(droid.cargo, [(Ref::new("ore"), 1)].into());
    assert_eq!(droid.follower.as_ref().unwrap().route, std::slice::from_ref(&droid.at));
}

#[test]
fn a_mistake_is_an_error_and_changes_nothing() {
    let game = Game::new();
    let before = game.droid.borrow().clone();
    for (script, expected) in [
        ("return droid.helth", r#"helth: `Droid` has no such field; did you mean "health"?"#),
        ("return droid.route[2].z", "route[2].z: `Point` has no such field"),
        ("return droid[true]", "as the key, found boolean"),
        ("return droid.route[1.5]", "as the key, found 1.5"),
        ("droid.helth = 1", r#"did you mean "health"?"#),
        ("droid.health = 101", "health: "),
        ("droid.health = '7'", "health: expected an integer"),
        ("droid.health = nil", "health: expected an integer"),
        ("droid.health = 1e-60", "health: expected an integer"),
        ("droid.health = print", "found a function"),
        ("droid.at.x = 0 / 0", "at.x: "),
        ("droid.at.x = 1e300", "at.x: "),
        ("droid.at = {x = 1, z = 2}", "at.z: "),
        ("droid.route = {droid.at, {x = 'far'}}", "route[2].x: expected a number"),
        ("local r = droid.route r[1], r[2] = r[2], r[1]", "cannot move within its list"),
        ("droid.route[4] = {}", "route[4]: this would leave a hole"),
        ("droid.route[1] = nil", "route[1]: this would leave a hole"),
        ("droid.engine.drain = '2kw'", "engine.drain: "),
        ("droid.holds = 'plat'", r#"holds: no item is named "plat"; did you mean "plate"?"#),
        ("droid.cargo.plat = 1", r#"cargo.plat: no item is named "plat""#),
        ("droid.holds.price = 0", "item.ore.price: this value is read-only"),
        ("data.item.ore.size.x = 0", "item.ore.size.x: this value is read-only"),
        ("local t = {at = droid.at} t.follower = t droid.follower = t", "follower"),
    ] {
        game.fails(script, expected);
        // A name that has been used once takes a quicker way.
        game.text("droid.health, droid.at.x = droid.health, droid.at.x");
        game.fails(script, expected);
        assert_eq!(*game.droid.borrow(), before, "{script}");
    }
}

#[test]
fn a_number_meets_the_validators_around_it() {
    #[derive(Reflect)]
    #[anno(validate = |pair: &Pair| if pair.at.x <= pair.limit { Ok(()) } else { Err("too far".to_owned()) })]
    struct Pair {
        at: Point,
        limit: f32,
    }

    #[derive(Reflect)]
    struct Child {
        #[anno(flatten)]
        pair: Pair,
    }

    let game = Game::new();
    let pair = || Pair { at: Point::default(), limit: 1.0 };
    let (parent, child) = (Rc::new(RefCell::new(pair())), Rc::new(RefCell::new(Child { pair: pair() })));
    for view in [View::mutable(&parent), View::mutable(&child)] {
        game.lua.globals().set("pair", view).unwrap();
        game.fails("pair.at.x = 2", "too far");
        game.fails("pair.limit = -1", "too far");
        assert_eq!(game.text("pair.at.x = 0.5 return pair.at.x + pair.limit"), "1.5");
    }
}

#[test]
fn a_float_that_keeps_shrinking_comes_to_rest() {
    let game = Game::new();
    game.text("for _ = 1, 200 do droid.at.x = droid.at.x / 2 end");
    assert_eq!(game.droid.borrow().at.x, 0.0);
}

#[test]
fn a_script_cannot_grow_a_value_without_end() {
    Game::new()
        .fails("local d = droid while true do d.follower = {} d = d.follower end", "limit of 100 levels");
}

#[test]
fn a_view_past_its_values_life_is_an_error() {
    let mut game = Game::new();
    game.text("at = droid.at");
    let borrowed = game.droid.borrow_mut();
    game.fails("return at.x", "the game is using this value");
    drop(borrowed);
    let mut droid = game.droid.borrow().clone();
    game.droid = Rc::new(droid.clone().into());
    let all_fail = || {
        for script in ["return at.x", "at.x = 1", "return #at", "return tostring(at)", "return at()"] {
            game.fails(script, "no longer exists");
        }
    };
    all_fail();

    let fixed = Point::default();
    let lend = game.lua.scope(|scope| {
        game.lua.globals().set("droid", View::scoped_mut(scope, &mut droid))?;
        game.lua.globals().set("fixed", View::scoped(scope, &fixed))?;
        game.fails("fixed.x = 1", "read-only");
        game.lua.load("at = droid.at at.x = 8").exec()
    });
    lend.unwrap();
    assert_eq!(droid.at.x, 8.0);
    all_fail();
}

#[test]
fn a_partial_table_patches_a_value() {
    let Game { lua, droid } = Game::new();
    let patch =
        |changes: &str| anno::lua::patch(&lua, &mut *droid.borrow_mut(), &lua.load(changes).eval().unwrap());
    patch("{at = {y = 2}, cargo = {ore = 1}}").unwrap();
    let report = patch("{at = {y = 3}, cargo = {ore = 2}, route = {{}, {x = true}}}").unwrap_err();
    assert_eq!(report.problems()[0].path().to_string(), "route[2].x");
    assert_eq!(droid.borrow().at, Point { x: 0.5, y: 2.0 });
    assert_eq!(Vec::from_iter(droid.borrow().cargo.values().copied()), [1, 2]);
}
