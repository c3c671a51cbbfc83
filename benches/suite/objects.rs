//! 10,000 uses of an object by a script: its methods and properties beside mlua's hand-written `UserData`.

use std::cell::RefCell;
use std::rc::Rc;

use anno::Reflect;
use anno::lua::api::Functions;
use anno::lua::view::View;
use anno_benches::{Goal, race, report, time};
use mlua::{Lua, UserData, UserDataFields, UserDataMethods, UserDataRef};

#[derive(Default)]
struct Game {
    tick: u32,
    charges: [f64; 4],
}

#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Tower(usize);

/// A type without properties, whose methods Lua finds in a plain table on both sides.
#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Lever(usize);

#[derive(Reflect, Default)]
struct Health {
    points: f64,
}

#[anno::api(include(Tower, Lever, Health))]
impl Game {
    #[anno(get)]
    fn tick(&self) -> u32 {
        self.tick
    }

    fn tower(index: usize) -> Tower {
        Tower(index)
    }

    fn lever(index: usize) -> Lever {
        Lever(index)
    }

    fn towers() -> Vec<Tower> {
        (0..10).map(Tower).collect()
    }
}

#[anno::api(game = Game)]
impl Tower {
    fn load(&self, game: &mut Game, amount: f64) -> f64 {
        game.charges[self.0] += amount;
        game.charges[self.0]
    }

    fn is_ahead_of(&self, game: &Game, other: Tower) -> bool {
        game.charges[self.0] > game.charges[other.0]
    }

    #[anno(get)]
    fn charge(&self, game: &Game) -> f64 {
        game.charges[self.0]
    }

    #[anno(set)]
    fn set_charge(&self, game: &mut Game, charge: f64) {
        game.charges[self.0] = charge;
    }
}

#[anno::api(game = Game)]
impl Lever {
    fn load(&self, game: &mut Game, amount: f64) -> f64 {
        Tower(self.0).load(game, amount)
    }
}

#[anno::api(game = Game)]
impl Health {
    fn heal(&mut self, points: f64) -> f64 {
        self.points += points;
        self.points
    }
}

/// A value by hand, with its way to the game. Unlike an object, it is neither a key nor saved.
struct ByHand<T>(T, Rc<RefCell<Game>>);

impl UserData for ByHand<Tower> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("charge", |_, Self(tower, game)| Ok(tower.charge(&game.borrow())));
        fields.add_field_method_set("charge", |_, Self(tower, game), charge| {
            tower.set_charge(&mut game.borrow_mut(), charge);
            Ok(())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("load", |_, Self(tower, game), amount| {
            Ok(tower.load(&mut game.borrow_mut(), amount))
        });
        methods.add_method("is_ahead_of", |_, Self(tower, game), other: UserDataRef<Self>| {
            Ok(tower.is_ahead_of(&game.borrow(), other.0))
        });
    }
}

impl UserData for ByHand<Lever> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("load", |_, Self(lever, game), amount| {
            Ok(lever.load(&mut game.borrow_mut(), amount))
        });
    }
}

impl UserData for ByHand<()> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("tick", |_, Self((), game)| Ok(game.borrow().tick()));
    }
}

struct HealthByHand(Rc<RefCell<Health>>);

impl UserData for HealthByHand {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("points", |_, Self(health)| Ok(health.borrow().points));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("heal", |_, Self(health), points| Ok(health.borrow_mut().heal(points)));
    }
}

/// The table of functions, what has the game's properties, and the health.
fn by_hand(lua: &Lua) -> mlua::Result<mlua::MultiValue> {
    let game = Rc::<RefCell<Game>>::default();
    let [for_tower, for_lever, for_towers] = [(); 3].map(|()| game.clone());
    let towers = move |lua: &Lua, ()| {
        lua.create_sequence_from(Game::towers().into_iter().map(|it| ByHand(it, for_towers.clone())))
    };
    let functions = lua.create_table_from([
        ("tower", lua.create_function(move |_, index| Ok(ByHand(Game::tower(index), for_tower.clone())))?),
        ("lever", lua.create_function(move |_, index| Ok(ByHand(Game::lever(index), for_lever.clone())))?),
        ("towers", lua.create_function(towers)?),
    ])?;
    lua.pack_multi((functions, ByHand((), game), HealthByHand(Rc::default())))
}

pub(crate) fn run() {
    let (our_lua, their_lua, functions) = (Lua::new(), Lua::new(), Functions::<Game>::new("game"));
    let (mut game, health) = (Game::default(), Rc::new(RefCell::new(Health::default())));
    let table = functions.table(&our_lua).unwrap();
    let (ours, theirs) =
        (our_lua.pack_multi((&table, &table, View::mutable(&health))).unwrap(), by_hand(&their_lua).unwrap());
    for (job, statement, goal) in [
        ("a method", "last = tower:load(0.5)", Goal::Faster(1.5)),
        ("one of a type without properties", "last = lever:load(0.5)", Goal::Faster(1.5)),
        ("one that takes an object", "last = tower:is_ahead_of(other)", Goal::Faster(1.5)),
        ("reading a property", "last = tower.charge", Goal::Faster(1.5)),
        ("assigning one", "tower.charge = 0.5", Goal::Faster(1.5)),
        ("reading one of the game", "last = state.tick", Goal::Faster(1.5)),
        ("a method of a view", "last = health:heal(0.5)", Goal::Within(4.0)),
        ("getting a known object", "last = game.tower(1) ~= nil", Goal::Within(2.0)),
        ("getting a new one", "made = made + 1 last = game.tower(made) ~= nil", Goal::Within(3.0)),
        ("getting a list of ten", "last = #game.towers()", Goal::Within(3.0)),
    ] {
        let script = format!(
            "local game, state, health = ...
            local tower, other, lever, last = game.tower(1), game.tower(2), game.lever(3)
            made = made or 0
            for _ = 1, 10000 do {statement} end
            return tostring(last)"
        );
        let [our_script, their_script] =
            [&our_lua, &their_lua].map(|lua| lua.load(&script).into_function().unwrap());
        let mut our_run = || functions.lend(&mut game, || our_script.call::<String>(&ours).unwrap());
        let their_run = || their_script.call::<String>(&theirs).unwrap();
        assert_eq!(our_run(), their_run());
        report(job, "hand-written UserData", race(|| time(&mut our_run), || time(their_run)), goal);
    }
}
