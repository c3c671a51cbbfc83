//! Whole games with a world and control scripts, which are saved and restored as they play.

use std::error::Error;
use std::sync::Arc;

use anno::checksum::Checksum;
use anno::ecs::{Blueprint, Engine, EntityHandle, Scripts, Stores};
use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Playthrough, Remedy, RestoreOptions, Restored, Runtime, Save, check_sync};
use anno::{Prototypes, Ref, Reflect};
use bevy_ecs::component::Component;

crate::on_both_engines!(
    a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was,
    views_and_entities_in_storage_come_back,
    the_check_finds_a_component_that_follows_a_local,
    a_refused_save_leaves_the_world_alone,
);

#[derive(Component, Reflect, Clone)]
struct Body {
    size: i64,
    friend: Option<EntityHandle>,
}

#[derive(Component, Reflect, Clone)]
struct Cargo {
    #[anno(required)]
    item: Ref<u8>,
}

#[derive(Component, Reflect, Clone)]
struct Spark;

anno::ecs::components! {
    struct Components {
        body: Body,
        cargo: Cargo,
        #[anno(checksum(omit))]
        spark: Spark,
    }
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<u8>,
    tool: Prototypes<Cargo>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    Tick,
    Born(#[anno(required)] Birth),
}

#[derive(Reflect)]
struct Birth {
    #[anno(required)]
    child: EntityHandle,
}

#[derive(Default, Reflect)]
struct State {
    tick: u32,
    leader: Option<EntityHandle>,
}

#[anno::api]
impl State {
    fn crown(&mut self, entity: EntityHandle) -> Option<EntityHandle> {
        self.leader.replace(entity)
    }
}

trait World: Engine<Entity: Into<EntityHandle>> + Default + Stores<Body> + Stores<Cargo> + Stores<Spark> {}
impl World for hecs::World {}
impl World for bevy_ecs::world::World {}

type Mods = LoadedMods<Arc<Data>>;

const DATA: &str = "data.item.ore, data.item.gem = 1, 2 data.tool.pick = {item = 'ore'}";

fn load(data: &'static str, control: &'static str) -> Mods {
    let files =
        [("info.json", r#"{"name": "base", "version": "1"}"#), ("data.lua", data), ("control.lua", control)];
    Loader::new().source(Source::embedded(files)).load().unwrap().into_shared()
}

struct Game<'a, W: World> {
    mods: &'a Mods,
    runtime: Runtime<Event, State>,
    state: State,
    scripts: Scripts<W>,
    world: W,
}

impl<'a, W: World> Game<'a, W> {
    fn unstarted(mods: &'a Mods) -> Self {
        let runtime = Runtime::new(mods).unwrap();
        let scripts = Scripts::for_play::<Components>(runtime.lua()).unwrap();
        scripts.set_prototypes(&mods.data).unwrap();
        Self { mods, runtime, state: State::default(), scripts, world: W::default() }
    }

    fn started(mods: &'a Mods) -> Self {
        let mut game = Self::unstarted(mods);
        game.lent(|runtime, state| runtime.start(state)).unwrap();
        game
    }

    fn lent<R>(&mut self, work: impl FnOnce(&mut Runtime<Event, State>, &mut State) -> R) -> R {
        self.scripts.with_world(&mut self.world, || Ok(work(&mut self.runtime, &mut self.state))).unwrap()
    }

    fn spawn(&mut self, components: &str) -> W::Entity {
        Blueprint::new(&anno::json::from_str::<Components>(components).unwrap()).spawn(&mut self.world)
    }

    fn save(&mut self) -> Save {
        self.inspect(Runtime::save).unwrap()
    }

    fn restore(&mut self, save: &Save, options: RestoreOptions<'_>) -> Result<Diagnostics, Diagnostics> {
        let Restored { game, report, .. } = self.lent(|runtime, _| runtime.restore_with(save, options))?;
        self.state = game;
        Ok(report)
    }

    fn checksum(&mut self) -> Checksum {
        self.inspect(Runtime::checksum).unwrap()
    }
}

impl<W: World> Playthrough for Game<'_, W> {
    type Event = Event;
    type Game = State;

    /// The game spawns entities too, some alike, and tells the scripts of only one.
    fn tick(&mut self) -> Result<(), Box<dyn Error>> {
        self.state.tick += 1;
        for size in [self.state.tick % 5, 2, 2] {
            self.spawn(&format!(r#"{{"body": {{"size": {size}}}}}"#));
        }
        let child = self.spawn(r#"{"body": {"size": 2}, "cargo": {"item": "gem"}}"#).into();
        self.lent(|runtime, state| runtime.emit(state, &Event::Born(Birth { child })))?;
        Ok(self.lent(|runtime, state| runtime.emit(state, &Event::Tick))?)
    }

    fn restored(&self, save: &Save) -> Result<Self, Box<dyn Error>> {
        let mut game = Self::unstarted(self.mods);
        game.restore(save, RestoreOptions::new())?;
        Ok(game)
    }

    fn inspect<R>(&mut self, see: impl FnOnce(&Runtime<Event, State>, &State) -> R) -> R {
        self.lent(|runtime, state| see(runtime, state))
    }
}

/// Every step depends on the order of `find`, on random numbers, and on entities that may be gone.
const BUSY: &str = "
    script.on_init(function() storage.notes, storage.ring, storage.sum = {}, {}, 0 storage.ring.next = storage.ring end)
    script.on_event('born', function(event) storage.youngest, storage.notes[event.child] = event.child, {storage.ring} end)
    script.on_event('tick', function()
      local before
      for entity, body in world:find('body') do
        storage.sum = (storage.sum * 31 + body.size + (storage.notes[entity] and 7 or 0)) % 1000003
        if body.friend and world:contains(body.friend) then body.size = body.size + body.friend.body.size % 7 end
        local roll = math.random(12)
        if roll <= 3 then world:despawn(entity)
        elseif roll == 4 then world:spawn{body = {size = storage.sum % 9, friend = entity}}
        elseif roll == 5 then body.friend = before
        elseif roll == 6 then storage.deposed = game.crown(entity)
        elseif roll == 7 then entity.cargo = not entity.cargo and {item = 'ore'} or nil end
        before = entity
      end
    end)";

fn a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was<W: World>() {
    let mods = load(DATA, BUSY);
    let mut steady = Game::<hecs::World>::started(&mods);
    let expected: Vec<_> = (0..80).map(|_| steady.tick().map(|()| steady.checksum()).unwrap()).collect();
    for seed in 0..3 {
        let (mut random, mut game) = (fastrand::Rng::with_seed(seed), Game::<W>::started(&mods));
        for (tick, expected) in expected.iter().enumerate() {
            let save = Save::from_bytes(game.save().as_bytes()).unwrap();
            match random.u8(..12) {
                0 => game = game.restored(&save).unwrap(),
                1 => _ = game.restore(&save, RestoreOptions::new()).unwrap(),
                2 if seed > 0 => _ = game.spawn(r#"{"spark": {}}"#),
                3 if seed > 1 => _ = game.spawn("{}"),
                _ => {}
            }
            game.tick().unwrap();
            assert_eq!(game.checksum(), *expected, "seed {seed}, tick {tick}");
        }
    }
    assert!(check_sync(&mut Game::<W>::started(&mods), 20).unwrap().is_empty());
}

fn views_and_entities_in_storage_come_back<W: World>() {
    let mods = load(
        DATA,
        "script.on_init(function()
          local a, b = world:spawn{body = {size = 4}}, world:spawn{body = {size = 5}, cargo = {item = 'ore'}}
          storage.a, storage.body, storage.lost, storage.pick = a, a.body, b.cargo, prototypes.tool.pick
          storage.seen = {[a.body] = 'body', [prototypes.tool.pick] = 'pick'}
          b.cargo = nil
          b.cargo = {item = 'gem'}
        end)
        script.on_event('tick', function()
          assert(storage.body == storage.a.body and storage.body.size == 4 and storage.pick.name == 'pick')
          assert(storage.seen[storage.a.body] == 'body' and storage.seen[prototypes.tool.pick] == 'pick')
          assert(not pcall(function() return storage.lost.item end))
        end)",
    );
    check_sync(&mut Game::<W>::started(&mods), 2).unwrap();
}

fn the_check_finds_a_component_that_follows_a_local<W: World>() {
    let mods = load(
        DATA,
        "local last\nscript.on_event('born', function(event) event.child.body.friend, last = last, event.child end)",
    );
    let report = check_sync(&mut Game::<W>::started(&mods), 9).unwrap_err().to_string();
    for phrase in ["at tick 2", "body.friend", "the local `last`", "control.lua:1"] {
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
}

fn a_refused_save_leaves_the_world_alone<W: World>() {
    let (old_mods, mods) = (load(DATA, ""), load("data.item.ore = 1", ""));
    let (mut old, mut game) = (Game::<W>::started(&old_mods), Game::<W>::started(&mods));
    old.tick().unwrap();
    game.spawn(r#"{"cargo": {"item": "ore"}}"#);
    let (save, before) = (old.save(), game.checksum());
    let report = game.restore(&save, RestoreOptions::new()).unwrap_err().to_string();
    assert!(report.contains(r#"components.cargo.item: the item "gem" is gone"#), "{report}");
    assert_eq!(game.checksum(), before);

    let report = game.restore(&save, RestoreOptions::new().when_gone(|_| Remedy::Drop)).unwrap();
    let lost: Vec<_> = report.iter().map(|loss| loss.path().unwrap().to_string()).collect();
    assert_eq!(lost, ["world.entities[4].components.cargo"]);
}

#[test]
fn saving_says_what_the_game_has_left_out() {
    let mods = load(DATA, "");
    let game = Game::<hecs::World>::started(&mods);
    assert!(game.runtime.save(&game.state).unwrap_err().to_string().contains("inside `Scripts::with_world`"));

    let scripts = Scripts::<hecs::World>::new::<Components>(game.runtime.lua()).unwrap();
    let saved = scripts.with_world(&mut hecs::World::new(), || Ok(game.runtime.save(&game.state))).unwrap();
    assert!(saved.unwrap_err().to_string().contains("use `Scripts::for_play`"));
}

#[test]
fn a_mods_systems_come_and_go_with_its_script() {
    const GROW: &str = "world:add_system('grow', function() world:spawn{body = {}} end)";
    let mods = load(DATA, GROW);
    let mut game = Game::<hecs::World>::started(&mods);
    let mut spawned_after = |change: &dyn Fn(&mut Runtime<Event, State>, &mut State)| {
        game.world.clear();
        game.lent(change);
        assert_eq!(game.scripts.run_systems(&mut game.world, ()), []);
        game.world.len()
    };
    assert_eq!(spawned_after(&|_, _| {}), 1);
    for (broken, cause) in [
        ("world:add_system('grow', function() end) error('half done')", "half done"),
        ("world:spawn{body = {}}", "the world cannot be used now"),
    ] {
        let refuse = |runtime: &mut Runtime<_, _>, state: &mut _| {
            assert!(runtime.reload(state, &load(DATA, broken)).unwrap_err().to_string().contains(cause));
        };
        assert_eq!(spawned_after(&refuse), 1);
    }
    assert_eq!(spawned_after(&|runtime, _| runtime.switch_off("base")), 0);
    assert_eq!(spawned_after(&|runtime, state| runtime.reload(state, &mods).unwrap()), 1);

    let late = load(DATA, "script.on_event('tick', function() world:add_system('late', print) end)");
    assert_eq!(spawned_after(&|runtime, state| runtime.reload(state, &late).unwrap()), 0);
    assert!(game.tick().unwrap_err().to_string().contains("works only while control.lua loads"));
}
