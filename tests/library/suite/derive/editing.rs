//! Overrides, `rest`, tags, lengths and tolerant fields in views, patches and diffs.

use std::collections::BTreeMap;
use std::{cell::RefCell, rc::Rc, sync::Arc};

use anno::lua::{mlua::Lua, view::View};
use anno::{Options, Prototypes, Ref, Reflect};

use crate::script::{json, read_with};

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Body {
    #[anno(range = 0..=9)]
    health: u8,
    #[anno(rest, len = ..=2)]
    skills: BTreeMap<String, Vec<u8>>,
}

#[derive(Reflect, Clone, Debug, PartialEq, Default)]
#[anno(tag = "do", content = "with")]
enum Order {
    #[default]
    Stop,
    Wait(u8),
    Go {
        x: u8,
        y: u8,
    },
}

#[derive(Reflect, Clone, Debug, PartialEq, Default)]
#[anno(numbered)]
enum Facing {
    #[default]
    North,
    South = 8,
}

#[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(untagged)]
enum Signal {
    Item(Ref<u8>),
    Fluid(Ref<f32>),
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type", rename = "droid")]
struct Droid {
    #[anno(flatten, range(health = 0..=200), default(health = 100))]
    body: Body,
    order: Order,
    facing: Facing,
    #[anno(truncate)]
    ticks: (u8, Vec<u8>),
    #[anno(empty_is_none)]
    holds: Option<Signal>,
    #[anno(len = 1..=2)]
    cargo: BTreeMap<Signal, u8>,
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<u8>,
    fluid: Prototypes<f32>,
}

struct Game {
    lua: Lua,
    droid: Rc<RefCell<Droid>>,
}

impl Game {
    fn new() -> Self {
        let data: Data =
            read_with("{item = {gear = 1}, fluid = {oil = 1, water = 1}}", &Options::new()).unwrap();
        let script =
            "{aim = {1}, order = {['do'] = 'Go', with = {x = 1, y = 2}}, holds = 'gear', cargo = {oil = 3}}";
        let droid = read_with(script, &Options::new().catalog(anno::Catalog::of(&data))).unwrap();
        let (lua, droid) = (Lua::new(), Rc::new(RefCell::new(droid)));
        let view = View::mutable(&droid).with_prototypes(&View::shared(Arc::new(data)));
        lua.globals().set("droid", view).unwrap();
        Self { lua, droid }
    }

    /// Runs a script, and gives what it changed.
    #[track_caller]
    fn run(&self, script: &str) -> Vec<String> {
        let before = self.droid.borrow().clone();
        self.lua.load(script).exec().unwrap_or_else(|error| panic!("{error}"));
        anno::diff(&before, &self.droid.borrow()).iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn refuses(&self, script: &str, message: &str) {
        let before = self.droid.borrow().clone();
        let error = self.lua.load(script).exec().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(*self.droid.borrow(), before);
    }

    fn patch(&self, patch: &str) -> Result<Vec<String>, String> {
        let before = self.droid.borrow().clone();
        let outcome = anno::json::patch(&mut *self.droid.borrow_mut(), patch);
        let changes = anno::diff(&before, &self.droid.borrow());
        assert!(outcome.is_ok() || changes.is_empty());
        outcome
            .map(|_| changes.iter().map(ToString::to_string).collect())
            .map_err(|report| report.problems()[0].message().into())
    }
}

#[test]
fn a_view_shows_what_is_written() {
    let game = Game::new();
    game.run("assert(droid.type == 'droid' and droid.health == 100 and droid.facing == 0)");
    game.run(
        "assert(droid.aim[1] == 1 and droid.run == nil and droid.skills == nil and droid.cargo.oil == 3)",
    );
    game.run("assert(droid.order['do'] == 'Go' and droid.order.with.y == 2)");
    let keys = |path: &[anno::Segment<'_>]| {
        let keys =
            anno::__private::edit::inspect(&*game.droid.borrow(), path, 0, |place| place.keys()).unwrap();
        keys.iter().map(|key| key.as_str()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(keys(&[]), "type health order facing ticks holds cargo aim");
    assert_eq!(keys(&[anno::Segment::Name("order")]), "do with");
    assert_eq!(keys(&["order", "with"].map(anno::Segment::Name)), "x y");
    game.run("droid.order = {['do'] = 'Wait', with = 5} assert(droid.order['do'] == 'Wait' and droid.order.with == 5)");
    game.run(
        "droid.order = {['do'] = 'Stop'} assert(droid.order['do'] == 'Stop' and droid.order.with == nil)",
    );
}

#[test]
fn an_assignment_follows_the_same_rules_as_reading() {
    let game = Game::new();
    assert_eq!(game.run("droid.health = 200"), ["health: 100 -> 200"]);
    game.refuses("droid.health = 201", "from 0 to 200");
    assert_eq!(game.run("droid.facing = 8"), ["facing: 0 -> 8"]);
    game.refuses("droid.facing = 1", "expected 0 (North) or 8 (South), found 1");
    assert_eq!(game.run("droid.order.with.x = 7"), ["order.with.x: 1 -> 7"]);
    game.refuses("droid.order['do'] = 'Stop'", "the tag cannot change alone");
    game.refuses("droid.type = 'human'", "the tag cannot change alone");
    assert_eq!(
        game.run("droid.ticks[1] = 2.9 droid.ticks[2][1] = 3.5"),
        ["ticks[0]: 0 -> 2", "ticks[1][0]: (absent) -> 3"]
    );
    game.run("droid.holds = 'water'");
    assert_eq!(game.droid.borrow().holds, Some(Signal::Fluid(Ref::new("water"))));
    assert_eq!(game.run("droid.holds = ''"), [r#"holds: "water" -> null"#]);
}

#[test]
fn free_keys_are_added_changed_and_removed() {
    let game = Game::new();
    assert_eq!(game.run("droid.aim[1] = 2 droid.run = {}"), ["aim[0]: 1 -> 2", "run: (absent) -> []"]);
    game.refuses("droid.swim = {}", "expected at most 2 keys, found 3");
    game.refuses("droid.helth = 5", "expected a list");
    assert_eq!(game.run("droid.aim = nil"), ["aim: [2] -> (absent)"]);
}

#[test]
fn a_key_that_is_a_union_of_references_keeps_its_kind() {
    let game = Game::new();
    game.refuses("droid.cargo.oil = nil", "expected 1 to 2 keys, found 0");
    game.refuses("droid.cargo.coal = 1", r#"no item or fluid is named "coal""#);
    game.run("droid.cargo.oil = 4 droid.cargo.water = 5");
    let fluid = |name| Signal::Fluid(Ref::new(name));
    assert_eq!(game.droid.borrow().cargo, [(fluid("oil"), 4), (fluid("water"), 5)].into());
}

#[test]
fn a_patch_changes_only_what_it_names() {
    let game = Game::new();
    game.run("droid.health = 5");
    let changes = game.patch(r#"{"type": "droid", "run": [4], "order": {"with": {"y": 9}}}"#);
    assert_eq!(changes.unwrap(), ["run: (absent) -> [4]", "order.with.y: 2 -> 9"]);
    assert_eq!(game.patch(r#"{"order": {"do": "Go"}}"#).unwrap(), [""; 0]);
    assert_eq!(game.patch(r#"{"order": {"with": {"y": 1}, "x": 1}}"#).unwrap_err(), "unknown key");
    assert_eq!(
        game.patch(r#"{"aim": [], "swim": [], "health": 6}"#).unwrap_err(),
        "expected at most 2 keys, found 3"
    );
    assert_eq!(game.patch(r#"{"type": "human"}"#).unwrap_err(), r#"expected "droid", found "human""#);
    game.patch(r#"{"order": {"do": "Wait", "with": 1}}"#).unwrap();
    assert_eq!(json(&game.droid.borrow().order), r#"{"do":"Wait","with":1}"#);
}
