//! Reflected functions, as a script calls them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anno::api::{Api, ValueType};
use anno::lua::api::Functions;
use anno::lua::mlua::{self, Lua};
use anno::lua::view::View;
use anno::{Catalog, Prototypes, Ref, Reflect};

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Reflect)]
struct Item {
    price: u32,
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<Item>,
}

struct Admin;

type Fallible<T> = Result<T, String>;

#[derive(Default)]
struct Game {
    store: BTreeMap<Ref<Item>, u32>,
    route: Vec<Point>,
    title: String,
    /// What `run` needs to call back into Lua.
    host: Option<(Lua, Functions<Self>)>,
}

/// What scripts can do.
#[anno::api]
impl Game {
    const ROOM: u32 = 100;

    /// Puts items into the store.
    fn insert(
        &mut self,
        item: Ref<Item>,
        /// How many.
        #[anno(default = 1, range = 1..=60, @Admin)]
        count: u32,
    ) -> Fallible<u32> {
        assert!(item.is_linked());
        let stock = self.store.entry(item).or_default();
        *stock = Some(*stock + count).filter(|&sum| sum <= Self::ROOM).ok_or("the store is full")?;
        Ok(*stock)
    }

    fn go(&mut self, to: Point, #[anno(rename = "then")] next: Option<Point>) {
        self.route.extend([to].into_iter().chain(next));
    }

    fn between(from: &Point, to: &Point, #[anno(default = 0.5)] part: f32) -> Point {
        Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
    }

    fn route(&self) -> &[Point] {
        &self.route
    }

    #[allow(clippy::needless_lifetimes)]
    fn last<'a>(&'a self) -> Option<&'a Point> {
        self.route.last()
    }

    #[anno(rename = "name")]
    fn set_title(
        &mut self,
        #[anno(default = "none")] r#type: &str,
        #[anno(single_or_list, default)] _parts: &[String],
    ) -> &str {
        self.title = _parts.iter().fold(r#type.into(), |title, part| title + part);
        &self.title
    }

    fn worth(item: &Item, stock: BTreeMap<String, u32>) -> u64 {
        u64::from(item.price) * stock.values().map(|&count| u64::from(count)).sum::<u64>()
    }

    fn sum(a: u8, b: i8, c: u16, d: i64, e: f64, f: bool, g: usize) -> f64 {
        f64::from(a) + f64::from(b) + f64::from(c) + d as f64 + e + f64::from(u8::from(f)) + g as f64
    }

    fn same(view: Option<View>) -> Option<View> {
        view
    }

    fn unwritable(is_nan: bool) -> (f32, u64) {
        if is_nan { (f32::NAN, 0) } else { (0.0, u64::MAX) }
    }

    fn check(&self, is_fine: bool) -> std::fmt::Result {
        if is_fine { Ok(()) } else { Err(std::fmt::Error) }
    }

    fn explode(&mut self, _at: Option<Point>) {
        self.title = "boom".into();
        std::panic::resume_unwind(Box::new("\x1b[2J"));
    }

    fn run(&mut self, script: String, lends: bool) -> mlua::Result<()> {
        let (lua, functions) = self.host.clone().unwrap();
        if lends { functions.lend(self, || lua.load(script).exec()) } else { lua.load(script).exec() }
    }

    #[cfg(any())]
    fn absent(#[anno(range = 0..)] level: Missing) {}

    #[anno(skip)]
    fn new() -> (Self, Lua) {
        let (lua, functions) = (Lua::new(), Functions::new("game"));
        let data: Arc<Data> = Arc::new(anno::json::from_str(r#"{"item": {"coal": {"price": 3}}}"#).unwrap());
        functions.set_prototypes(Catalog::of(&*data));
        lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
        lua.globals().set("prototypes", View::shared(data)).unwrap();
        (Self { host: Some((lua.clone(), functions)), ..Self::default() }, lua)
    }
}

impl Game {
    fn eval(&mut self, script: &str) -> Result<String, String> {
        let (lua, functions) = self.host.clone().unwrap();
        // LuaJIT forgets the line of a tail call.
        let chunk =
            lua.load(format!("\nlocal result = {script}\nreturn tostring(result)")).set_name("@control.lua");
        functions.lend(self, || chunk.eval()).map_err(|error| {
            let text = error.to_string();
            text.split("\nstack traceback").next().unwrap().trim_start_matches("runtime error: ").to_owned()
        })
    }
}

#[test]
fn arguments_go_by_position_or_as_one_table() {
    let (mut game, lua) = Game::new();
    let spot = Rc::new(RefCell::new(Point { x: 8.0, y: 0.0 }));
    lua.globals().set("spot", View::mutable(&spot)).unwrap();
    for (script, expected) in [
        ("game.insert('coal', 10 / 2)", "5"),
        ("game.insert('coal', nil, nil)", "6"),
        ("game.insert{count = 4, item = 'coal'}", "10"),
        ("game.insert{'coal', count = 2}", "12"),
        ("game.insert(prototypes.item.coal)", "13"),
        ("game.insert{item = prototypes.item.coal}", "14"),
        ("game.last()", "nil"),
        ("select('#', game.go{x = 1}) + select('#', game.check(true))", "0"),
        ("game.go{to = {x = 2}, ['then'] = spot}", "nil"),
        ("game.go(spot, {x = 1e-50})", "nil"),
        ("type(game.route()) .. #game.route() .. type(game.last())", "table5table"),
        ("game.between({x = 1}, spot).x", "4.5"),
        ("game.between{from = {}, to = {y = 1}, part = 0.25}.y", "0.25"),
        ("game.name()", "none"),
        ("game.name('a', 'b') .. game.name{type = 'c', parts = {'d', 'e'}}", "abcde"),
        ("#game.name(('x'):rep(5000))", "5000"),
        ("game.worth(prototypes.item.coal, {stock = 2, item = 3})", "15"),
        ("game.sum(1, -2, 3, 4, 0.5, true, 6)", "13.5"),
        ("rawequal(game.same(spot), spot) and game.same() == nil", "true"),
        ("coroutine.wrap(function() return game.insert('coal') + #game.route() end)()", "20"),
    ] {
        assert_eq!(game.eval(script).as_deref(), Ok(expected), "{script}");
    }
    assert_eq!(Vec::from_iter(game.route.iter().map(|point| point.x)), [1.0, 2.0, 8.0, 8.0, 0.0]);
}

#[test]
fn a_wrong_call_says_where_and_what_and_does_not_run() {
    let (mut game, _) = Game::new();
    for (script, expected) in [
        (
            "game.insert('coals')",
            r#"game.insert: argument 1 (item): no item is named "coals"; did you mean "coal"?"#,
        ),
        ("game.insert()", "game.insert: argument 1 (item): expected a prototype's name, found nil"),
        (
            "game.insert('coal', 0)",
            "game.insert: argument 2 (count): expected a number from 1 to 60, found 0",
        ),
        (
            "game.insert('coal', '5')",
            r#"game.insert: argument 2 (count): expected an integer, found the string "5""#,
        ),
        ("game.insert('coal', 1.5)", "game.insert: argument 2 (count): expected an integer"),
        ("game.insert(print, -1)", "game.insert:\n  argument 1 (item): expected"),
        ("game.insert('coal', 1, 2)", "game.insert: this takes 2 arguments, but was given 3"),
        (
            "game.insert{item = 'coal', cuont = 1}",
            r#"game.insert: no argument is named "cuont"; did you mean "count"?"#,
        ),
        (
            "game.insert{item = 'coal', count = 99}",
            "game.insert: argument count: expected a number from 1 to 60",
        ),
        ("game.insert{'coal', item = 'coal'}", "game.insert: argument item is given twice"),
        ("game.insert{'coal', 1, 2}", "game.insert: this takes 2 arguments, and the table has a key"),
        (
            "game.insert(setmetatable({'coal'}, {__index = {count = 9}}))",
            "game.insert: a table of arguments cannot inherit",
        ),
        ("game:insert('coal')", "game.insert: call this with a dot"),
        ("game.insrt('coal')", r#"game: no function is named "insrt"; did you mean "insert"?"#),
        ("game.new()", r#"game: no function is named "new""#),
        ("game.go{x = 'far'}", "game.go: argument 1 (to): x: expected a number"),
        ("game.go{to = {z = 1}}", "game.go: argument to: z: unknown key"),
        ("game.between{x = 1}", "game.between: argument 2 (to): expected a table"),
        ("game.sum(256, 0, 0, 0, 0, true, 0)", "game.sum: argument 1 (a): expected an integer from 0 to 255"),
        ("game.sum(0, 0, 0, 0, 0 / 0, true, 0)", "game.sum: argument 5 (e): expected a number, found NaN"),
        (
            "game.sum(0, 0, 0, 0, '1', true, 0)",
            "game.sum: argument 5 (e): expected a number, found the string",
        ),
        ("game.sum(0, 0, 0, 0, 0, 1, 0)", "game.sum: argument 6 (f): expected "),
        ("game.sum(0, 0, 0, 0, 0, true)", "game.sum: argument 7 (g): expected an integer"),
        ("game.name('\\255')", "game.name: argument 1 (type): "),
        ("game.same(7)", "game.same: argument 1 (view): expected a view"),
        ("game.unwritable(true)", "game.unwritable: its result cannot be given to Lua: [1]: NaN"),
        ("game.unwritable(false)", "game.unwritable: its result cannot be given to Lua: [2]: "),
        ("game.check(false)", "game.check: an error occurred"),
    ] {
        let error = game.eval(script).expect_err(script);
        assert!(error.starts_with(&format!("control.lua:2: {expected}")), "{script}: {error}");
    }
    assert!(game.store.is_empty() && game.route.is_empty());
}

#[test]
fn an_error_or_a_panic_ends_only_its_call() {
    let (mut game, _) = Game::new();
    game.eval("game.insert('coal', 60)").unwrap();
    for (script, expected) in [
        ("game.insert('coal', 60)", "game.insert: the store is full"),
        ("game.insert{item = 'coal', count = 60}", "game.insert: the store is full"),
        ("game.explode()", r"game.explode: the game panicked: \u{1b}[2J"),
        ("game.explode{}", r"game.explode: the game panicked: \u{1b}[2J"),
    ] {
        assert_eq!(game.eval(script), Err(format!("control.lua:2: {expected}")));
    }
    assert_eq!(game.eval("not pcall(game.explode) and game.insert('coal')").as_deref(), Ok("61"));
    assert_eq!(game.title, "boom");
}

#[test]
fn the_game_is_within_reach_only_while_it_is_lent() {
    let (mut game, lua) = Game::new();
    let error = lua.load("game.route()").exec().unwrap_err().to_string();
    assert!(error.contains("game.route: this cannot be called now"), "{error}");
    lua.load("game.between({}, {})").exec().unwrap();

    let error = game.eval("game.run('game.route()', false)").unwrap_err();
    assert!(error.contains("while another of the game's functions is running"), "{error}");
    assert_eq!(game.eval("game.run('game.go{}', true) or #game.route()").as_deref(), Ok("1"));
}

#[test]
fn functions_have_shapes() {
    assert_eq!(Game::DOCS, "What scripts can do.");
    let [insert, go, .., name, _, _, same, _, _, _, _] = Game::FUNCTIONS else { panic!() };
    assert_eq!(
        (insert.name(), insert.docs(), insert.can_fail()),
        ("insert", "Puts items into the store.", true)
    );
    assert!(matches!(insert.result(), Some(ValueType::Reflected(shape)) if shape.name() == "u32"));
    let [item, count] = insert.parameters() else { panic!() };
    assert!(item.is_required() && !count.is_required() && count.field().unwrap().get::<Admin>().is_some());
    assert!(matches!(count.value_type(), ValueType::Reflected(shape) if shape.name() == "u32"));
    assert_eq!((count.docs(), count.default_value()), ("How many.", Some(1.into())));
    assert_eq!(count.field().unwrap().range().unwrap().to_string(), "a number from 1 to 60");
    assert!(go.result().is_none() && !go.can_fail() && !go.parameters()[1].is_required());
    assert_eq!(Vec::from_iter(name.parameters().iter().map(|each| each.name())), ["type", "parts"]);
    assert!(matches!(same.result(), Some(ValueType::Handle { name: "View", is_optional: true, .. })));
}

#[test]
fn a_block_may_be_generic_and_come_from_a_macro() {
    struct Holder<T>(T);

    macro_rules! holder {
        ($text:ty) => {
            #[anno::api(crate = anno)]
            impl<T> Holder<T>
            where
                T: Reflect + Clone,
            {
                fn swap(&mut self, call: T, this: $text) -> (T, usize) {
                    (std::mem::replace(&mut self.0, call), this.len())
                }
            }
        };
    }
    holder!(&str);

    let (lua, functions, mut holder) = (Lua::new(), Functions::new("holder"), Holder(1_u8));
    let script = lua.load("return (...).swap(2, 'ab')");
    let result: [u8; 2] = functions.lend(&mut holder, || script.call(functions.table(&lua)?)).unwrap();
    assert_eq!((result, holder.0), ([1, 2], 2));
}

#[test]
fn the_host_gives_a_mutable_parameter() {
    use std::any::{Any, TypeId};

    struct Host(Lua, Functions<Counter>);
    struct Near<'a>(&'a Host);
    struct Counter(u32);

    impl anno::__private::api::Around for Near<'_> {
        type Borrowed<'a> = Near<'a>;

        fn id() -> TypeId {
            TypeId::of::<Near<'static>>()
        }

        fn name() -> &'static str {
            "Near"
        }

        fn enter(host: &dyn Any, run: impl FnOnce(&mut Near<'_>)) -> Result<(), &'static str> {
            run(&mut Near(host.downcast_ref().ok_or("another host")?));
            Ok(())
        }
    }

    #[anno::api]
    impl Counter {
        fn count_down(&mut self, near: &mut Near<'_>, from: u32) -> mlua::Result<&u32> {
            let Host(lua, functions) = near.0;
            self.0 += from;
            if from > 0 {
                let again = lua.load("coroutine.wrap(function(n) counter.count_down(n) end)(...)");
                functions.lend(self, || again.call::<()>(from - 1))?;
            }
            Ok(&self.0)
        }
    }

    let (host, mut counter) = (Host(Lua::new(), Functions::new("counter")), Counter(0));
    let Host(lua, functions) = &host;
    lua.globals().set("counter", functions.table(lua).unwrap()).unwrap();
    let run = || lua.load("return counter.count_down(4)").eval::<u32>().map_err(|error| error.to_string());
    assert_eq!(functions.lend_with_host(&mut counter, &host, run), Ok(10));
    assert!(functions.lend(&mut counter, run).unwrap_err().contains("needs the game around it"));
    assert!(
        functions.lend_with_host(&mut counter, &(), run).unwrap_err().contains("count_down: another host")
    );
    assert_eq!(
        functions.host_types(),
        [("counter.count_down".into(), TypeId::of::<Near<'_>>(), "Near", false)]
    );
}
