//! Objects, methods and properties, as a script uses them in a Lua state of the game's own.

mod amounts;
mod large_api;
mod names;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anno::api::{Api, Interface, Owner};
use anno::lua::api::Functions;
use anno::lua::mlua::Lua;
use anno::lua::view::View;
use anno::{Prototypes, Ref, Reflect};

/// Runs a script that stands on line 2 of `control.lua`. Gives its results with a space between, or its error.
fn eval<G: Api>(lua: &Lua, functions: &Functions<G>, game: &mut G, script: &str) -> Result<String, String> {
    let (setup, result) = script.rsplit_once(";").unwrap_or(("", script));
    let source = format!(
        "local function all(...) local t = {{}} for i = 1, select('#', ...) do t[i] = tostring((select(i, ...))) end \
        return table.concat(t, ' ') end\n{setup} local text = all({result})\nreturn text"
    );
    functions.lend(game, || lua.load(source).set_name("@control.lua").eval()).map_err(|error| {
        let text = error.to_string();
        text.split("\nstack traceback").next().unwrap().trim_start_matches("runtime error: ").to_owned()
    })
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(object = "Tower", transparent)]
struct TowerId(u32);

#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Tile {
    x: i32,
    y: i32,
}

#[derive(Reflect, Clone)]
#[anno(untagged)]
enum Target {
    Tower(TowerId),
    Tile(Tile),
    Slot(u32),
}

#[derive(Reflect)]
#[anno(family)]
struct Thing {
    price: u32,
}

#[derive(Reflect)]
struct Kind {
    #[anno(flatten)]
    thing: Thing,
    reach: u32,
}

#[derive(Reflect)]
struct Data {
    kind: Prototypes<Kind>,
}

#[derive(Reflect, Default)]
struct Gun {
    shots: u32,
    owner: Option<TowerId>,
    hits: BTreeMap<TowerId, u32>,
}

#[derive(Reflect, Default)]
struct Battery {
    guns: Vec<Gun>,
}

#[derive(Reflect)]
struct Order {
    towers: Vec<TowerId>,
    at: Option<Tile>,
}

#[derive(Default)]
struct Game {
    tick: u64,
    speed: f32,
    levels: Vec<u8>,
    drawn: RefCell<Vec<String>>,
}

/// The game.
#[anno::api(include(TowerId, TowerTrade, Tile, Thing, Gun, map::MapApi, Money))]
impl Game {
    #[anno(get)]
    fn tick(&self) -> u64 {
        self.tick
    }

    #[anno(get)]
    fn speed(&self) -> f32 {
        self.speed
    }

    #[anno(set)]
    fn set_speed(&mut self, #[anno(range = 0.5..=4.0)] speed: f32) {
        self.speed = speed;
    }

    fn build(&mut self) -> TowerId {
        self.levels.push(1);
        TowerId(self.levels.len() as u32 - 1)
    }

    fn towers(&self) -> Vec<TowerId> {
        (0..self.levels.len() as u32).map(TowerId).collect()
    }

    fn echo(order: Order) -> Order {
        order
    }

    fn doubled(scores: BTreeMap<TowerId, u32>) -> BTreeMap<TowerId, u32> {
        scores.into_iter().map(|(tower, score)| (tower, 2 * score)).collect()
    }

    fn aim(target: Target) -> &'static str {
        match target {
            Target::Tower(_) => "tower",
            Target::Tile(_) => "tile",
            Target::Slot(_) => "slot",
        }
    }

    #[anno(client)]
    fn draw(&self, text: String) {
        self.drawn.borrow_mut().push(text);
    }
}

type Receipt<'a> = (u32, &'a str, TowerId, String, bool);

/// Buying.
#[anno::api(part = Money)]
impl Game {
    #[anno(several)]
    fn receipt(&self, count: u32) -> Result<Option<Receipt<'_>>, &'static str> {
        let total = count.checked_mul(10).ok_or("too many")?;
        Ok((count > 0).then(|| (total, "gold", TowerId(0), "paid".into(), true)))
    }

    fn pair() -> (u32, u32) {
        (1, 2)
    }
}

mod map {
    use super::{Game, Tile};

    #[anno::api(part = MapApi, table = "map", include(Chunks))]
    impl Game {
        fn tile(x: i32, y: i32) -> Tile {
            Tile { x, y }
        }

        fn path(from: Tile, to: &Tile) -> Vec<Tile> {
            (from.x..=to.x).map(|x| Tile { x, ..from }).collect()
        }
    }

    struct Chunks;

    #[anno::api(game = Game, table = "map.grid.chunks")]
    impl Chunks {
        #[anno(get)]
        fn count(game: &Game) -> usize {
            game.levels.len()
        }
    }
}

#[anno::api(game = Game)]
impl TowerId {
    #[anno(get)]
    fn level(&self, game: &Game) -> Option<u8> {
        game.levels.get(self.0 as usize).copied()
    }

    #[anno(set)]
    fn set_level(self, game: &mut Game, #[anno(range = 1..=9)] level: u8) -> Result<(), &'static str> {
        *game.levels.get_mut(self.0 as usize).ok_or("this tower is gone")? = level;
        Ok(())
    }

    #[anno(get)]
    fn kind(&self) -> Ref<Kind> {
        Ref::new("cannon")
    }

    fn upgrade(&self, game: &mut Game, #[anno(default = 1)] by: u8) -> u8 {
        game.levels[self.0 as usize] += by;
        game.levels[self.0 as usize]
    }
}

#[anno::api(part = TowerTrade, on = TowerId)]
impl Game {
    fn sell(&mut self, tower: TowerId) {
        self.levels.truncate(tower.0 as usize);
    }
}

#[anno::api(game = Game)]
impl Tile {
    #[anno(several)]
    fn position(&self) -> (i32, i32) {
        (self.x, self.y)
    }
}

#[anno::api(game = Game)]
impl Thing {
    fn price_of(&self, count: u32) -> u32 {
        self.price * count
    }
}

#[anno::api(game = Game)]
impl Gun {
    fn fire(&mut self, game: &mut Game) {
        (self.shots, game.tick) = (self.shots - 1, game.tick + 1);
    }

    #[anno(get)]
    fn empty(&self) -> bool {
        self.shots == 0
    }

    #[anno(set)]
    fn set_empty(&mut self, is_empty: bool) {
        self.shots = if is_empty { 0 } else { 6 };
    }
}

struct Rig {
    lua: Lua,
    functions: Functions<Game>,
    game: Game,
    battery: Rc<RefCell<Battery>>,
}

impl Rig {
    fn new() -> Self {
        Self::with(Functions::new("game"))
    }

    fn with(functions: Functions<Game>) -> Self {
        let (lua, battery) = (Lua::new(), Rc::new(RefCell::new(Battery { guns: vec![Gun::default()] })));
        let data: Data = anno::json::from_str(r#"{"kind": {"cannon": {"price": 30, "reach": 4}}}"#).unwrap();
        let data = View::shared(Arc::new(data));
        functions.show_prototypes(&lua, &data).unwrap();
        lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
        lua.globals().set("prototypes", data).unwrap();
        lua.globals().set("battery", View::mutable(&battery)).unwrap();
        lua.globals().set("a", anno::lua::to_value(&lua, &TowerId(0)).unwrap()).unwrap();
        lua.load("gun, tile = battery.guns[1], game.map.tile(2, 3)").exec().unwrap();
        Self { lua, functions, game: Game { tick: 7, levels: vec![1], ..Game::default() }, battery }
    }

    fn eval(&mut self, script: &str) -> Result<String, String> {
        eval(&self.lua, &self.functions, &mut self.game, script)
    }

    fn gives(&mut self, cases: &[(&str, &str)]) {
        for (script, expected) in cases {
            assert_eq!(self.eval(script).as_deref(), Ok(*expected), "{script}");
        }
    }

    fn refuses(&mut self, cases: &[(&str, &str)]) {
        for (script, expected) in cases {
            assert_eq!(self.eval(script), Err(format!("control.lua:2: {expected}")), "{script}");
        }
    }
}

#[test]
fn objects_and_tables_have_methods_and_properties() {
    Rig::new().gives(&[
        ("game.tick", "7"),
        ("game.speed = 1.5; game.speed", "1.5"),
        ("game.own = function() return 1 end; game.own()", "1"),
        ("a:upgrade(), a:upgrade(2), a:upgrade{by = 3}", "2 4 7"),
        ("a.level = 3; a.level", "3"),
        ("local upgrade = a.upgrade; upgrade(a)", "4"),
        ("a.kind.reach, a.kind.name, a.kind == prototypes.kind.cannon", "4 cannon true"),
        ("local b = game.build() b:sell(); b.level, a.level", "nil 4"),
        ("a, tile, battery.guns[1].owner", "Tower(0) Tile{x = 2, y = 3} nil"),
        ("#game.map.path(tile, game.map.tile(5, 3)), game.map.grid.chunks.count", "4 1"),
    ]);
}

#[test]
fn equal_objects_are_one_value_wherever_they_stand() {
    let mut rig = Rig::new();
    rig.gives(&[
        ("game.towers()[1] == a, game.build() == a, game.map.tile(2, 3) == tile", "true false true"),
        ("kept = {[game.build()] = 'c'} collectgarbage() collectgarbage(); kept[game.towers()[3]]", "c"),
        ("local o = game.echo{towers = {a, a}, at = tile}; o.towers[2] == a, o.at == tile", "true true"),
        ("game.doubled({[a] = 4})[a]", "8"),
        ("game.aim(a), game.aim(tile), game.aim(0), game.aim{target = tile}", "tower tile slot tile"),
        ("gun.owner = a; gun.owner == a, gun.owner.level, gun().owner == a", "true 1 true"),
        ("gun.hits[a] = 2; gun.hits[a], next(gun.hits()) == a", "2 true"),
        ("battery.guns = {gun, gun}; battery.guns[2].hits[a], battery.guns[2].owner", "2 Tower(0)"),
    ]);
    if !cfg!(feature = "luajit") {
        let keys = if cfg!(feature = "luau") { "gun.hits" } else { "pairs(gun.hits)" };
        rig.gives(&[(&format!("local last for key in {keys} do last = key end; last == a"), "true")]);
    }
    let gun = &rig.battery.borrow().guns[0];
    assert_eq!((gun.owner, gun.hits[&TowerId(0)]), (Some(TowerId(0)), 2));
    assert_eq!(anno::json::to_string(gun).unwrap(), r#"{"shots":0,"owner":0,"hits":{"0":2}}"#);
    assert_eq!(anno::lua::from_value::<TowerId>(&rig.lua, &rig.lua.pack(5).unwrap()).unwrap(), TowerId(5));
}

#[test]
fn a_view_has_the_methods_of_its_type_and_of_its_parents() {
    let mut rig = Rig::new();
    rig.gives(&[
        ("prototypes.kind.cannon:price_of(2), a.kind:price_of{count = 3}", "60 90"),
        ("gun.empty", "true"),
        ("gun.empty = false gun:fire(); gun.shots, gun.empty, game.tick", "5 false 8"),
    ]);
    rig.lua.globals().set("frozen", View::shared(Arc::new(Gun::default()))).unwrap();
    rig.refuses(&[
        ("frozen:fire()", "Gun:fire: this value is read-only; for a copy that can change, write `()` after it"),
        ("gun:fier()", "Gun: no method or property is named \"fier\"; did you mean \"fire\"?"),
        ("gun.fire(battery)", "Gun:fire: call this with a colon, and not with a dot; it needs a view of type Gun first, and got a view of type Battery"),
    ]);
    assert!(rig.eval("gun.shot").unwrap_err().contains("did you mean \"shots\"?"));
    assert!(rig.eval("table.remove(battery.guns) gun:fire();").is_err());
    assert_eq!(rig.game.tick, 8);
}

#[test]
fn a_function_gives_several_results_only_if_it_is_marked() {
    let mut rig = Rig::new();
    rig.gives(&[
        ("tile:position()", "2 3"),
        ("game.receipt(2)", "20 gold Tower(0) paid true"),
        ("game.receipt{count = 2}", "20 gold Tower(0) paid true"),
        ("game.receipt(0)", "nil"),
        ("game.pair()[2], select('#', game.pair())", "2 1"),
    ]);
    rig.refuses(&[("game.receipt(1000000000)", "game.receipt: too many")]);
}

#[test]
fn a_mistake_says_where_and_what_and_changes_nothing() {
    let mut rig = Rig::new();
    let dot =
        "Tower:upgrade: call this with a colon, and not with a dot; it needs an object of type Tower first";
    rig.refuses(&[
        ("a.upgrade()", &format!("{dot}, and got nil")),
        ("a.upgrade(false)", &format!("{dot}, and got boolean")),
        ("a.upgrade(tile)", &format!("{dot}, and got an object of type Tile")),
        ("game.map:tile(1, 2)", "game.map.tile: call this with a dot, and not with a colon"),
        ("a:upgrad()", "Tower: no method or property is named \"upgrad\"; did you mean \"upgrade\"?"),
        ("a.levle = 2;", "Tower: no method or property is named \"levle\"; did you mean \"level\"?"),
        ("tile:positoin()", "Tile: no method or property is named \"positoin\"; did you mean \"position\"?"),
        ("a[true]", "Tower: expected a method or property's name, found boolean"),
        ("game.tik", "game: no function or property is named \"tik\"; did you mean \"tick\"?"),
        ("game.mapp", "game: no function or property is named \"mapp\"; did you mean \"map\"?"),
        ("game.map.pth", "game.map: no function is named \"pth\"; did you mean \"path\"?"),
        ("game.tick = 1;", "game.tick: this property is read-only"),
        ("a.kind = 'cannon';", "Tower.kind: this property is read-only"),
        ("a.upgrade = print;", "Tower.upgrade: this is a method, and cannot be assigned"),
        ("a.level = 10;", "Tower.level: expected a number from 1 to 9, found 10"),
        ("a.level = nil;", "Tower.level: expected an integer, found nil"),
        ("a.level = {level = 2};", "Tower.level: expected an integer, found a table"),
        ("game.sped = 2;", "game: no property is named \"sped\"; did you mean \"speed\"?"),
        ("game.speed = 9;", "game.speed: expected a number from 0.5 to 4.0, found 9"),
        ("a:upgrade(1, 2)", "Tower:upgrade: this takes 1 argument, but was given 2"),
        ("a:upgrade(a)", "Tower:upgrade: argument 1 (by): expected an integer, found an object"),
        ("game.map.path(a, tile)", "game.map.path: argument 1 (from): expected an object of type Tile, found one of type Tower"),
        ("game.map.path(tile, {})", "game.map.path: argument 2 (to): expected an object of type Tile, found a table"),
        ("game.echo{towers = {0}}", "game.echo: argument 1 (order): towers[1]: expected an object of type Tower, found 0"),
        ("game.aim(true)", "game.aim: argument 1 (target): expected an object of type Tower, an object of type Tile or an integer, found true"),
        ("game.draw('x')", "game.draw: this is for one player's machine, so only client.lua can use it"),
    ]);
    for (script, phrase) in [
        ("gun.owner = 0;", "owner: expected an object of type Tower, found 0"),
        ("gun.hits[tile]", "an object of type Tile is no key of this view"),
        (
            "game.doubled({[tile] = 1})",
            "expected an object of type Tower as each key, found one of type Tile",
        ),
    ] {
        let error = rig.eval(script).unwrap_err();
        assert!(error.contains(phrase), "{script}: {error}");
    }
    assert_eq!((&rig.game.levels[..], rig.game.speed), (&[1][..], 0.0));
}

#[test]
fn a_client_reads_and_calls_what_is_marked_for_it() {
    let mut rig = Rig::with(Functions::for_client("game"));
    let draw = || rig.lua.load("game.draw(game.tick .. ' ' .. a.level)").exec();
    rig.functions.show_with_host(&rig.game, &(), draw).unwrap();
    assert_eq!(*rig.game.drawn.borrow(), ["7 1"]);
    for (script, name) in [
        ("game.build()", "game.build"),
        ("a:upgrade()", "Tower:upgrade"),
        ("a.level = 2;", "Tower.level"),
        ("gun.empty = false;", "Gun.empty"),
    ] {
        rig.refuses(&[(script, &format!("{name}: this changes the game, which client.lua can only read"))]);
    }
}

#[test]
fn the_interface_describes_every_block() {
    let interface = Interface::of::<Game>();
    let names = Vec::from_iter(interface.groups().iter().map(|group| group.name("game")));
    assert_eq!(
        names,
        ["game", "Tower", "Tile", "Thing", "Gun", "game.map", "game.map.grid", "game.map.grid.chunks"]
    );
    let [game, tower, _, thing, ..] = interface.groups() else { panic!() };
    assert_eq!(game.docs(), "The game.\n\nBuying.");
    assert_eq!(Vec::from_iter(tower.names()), ["upgrade", "sell", "level", "kind"]);
    assert_eq!((tower.owner(), thing.owner()), (Owner::Object(TowerId::SHAPE), Owner::View(Thing::SHAPE)));
    assert_eq!(Vec::from_iter(tower.properties().iter().map(|it| it.setter().is_some())), [true, false]);
    let [.., draw, receipt, pair] = game.functions() else { panic!() };
    assert!(draw.is_client() && !draw.changes_game() && tower.functions()[0].changes_game());
    assert!(receipt.results().len() == 5 && receipt.may_lack_results() && pair.results().len() == 1);
    assert_eq!((Game::FUNCTIONS.len(), interface.object_types().len()), (6, 2));
}

#[test]
fn objects_that_scripts_let_go_of_do_not_pile_up() {
    let mut rig = Rig::new();
    let mut memory_after = |round: u32| {
        let script =
            format!("for x = 1, 20000 do game.map.tile(x, {round}) end; game.map.tile(2, 3) == tile");
        assert_eq!(rig.eval(&script).as_deref(), Ok("true"));
        rig.lua.used_memory()
    };
    let most = (10..30).map(&mut memory_after).max().unwrap();
    assert!(most < 2 << 20, "{most} bytes");
}

#[cfg(any(feature = "lua54", feature = "lua55"))]
#[test]
fn an_object_that_a_finalizer_revives_is_never_another() {
    let mut rig = Rig::new();
    let revive =
        "setmetatable({game.map.tile(8, 9)}, {__gc = function(t) revived = t[1] end}) collectgarbage()";
    rig.gives(&[(&format!("{revive}; revived:position()"), "8 9")]);
    assert!(rig.eval("for x = 1, 1000 do game.map.tile(x, 0) end; revived:position()").is_err());
}
