//! A whole game with a world and control scripts, which either engine can run.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use anno::ecs::{Blueprint, Engine, EntityHandle, ModComponents, Stores};
use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Headless, RestoreOptions, Runtime, Save, Simulation};
use anno::{Prototypes, Ref, Reflect};
use bevy_ecs::prelude::{Component, Resource};

#[derive(Component, Reflect, Clone)]
pub(crate) struct Body {
    pub(crate) size: i64,
    pub(crate) friend: Option<EntityHandle>,
    #[anno(range = 0.0..=1.0)]
    pub(crate) heat: f32,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Cargo {
    #[anno(required)]
    pub(crate) item: Ref<u8>,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Spark;

/// A component that anno does not know.
#[derive(Component)]
struct Mesh;

type Extras = BTreeMap<String, anno::Value>;

anno::ecs::components! {
    pub(crate) struct Components {
        pub(crate) body: Body,
        pub(crate) cargo: Cargo,
        #[anno(checksum(omit))]
        pub(crate) spark: Spark,
        #[anno(rest)]
        pub(crate) extras: Extras,
    }
}

#[derive(Reflect)]
pub(crate) struct Data {
    pub(crate) item: Prototypes<u8>,
    tool: Prototypes<Cargo>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    #[anno(tick)]
    Tick,
    /// Only one peer sends this.
    Hover(#[anno(required)] Birth),
    Pay,
    Born(#[anno(required)] Birth),
}

#[derive(Reflect)]
pub(crate) struct Birth {
    #[anno(required)]
    pub(crate) child: EntityHandle,
}

#[derive(Reflect, Clone)]
#[anno(object)]
struct Favourite(#[anno(required)] EntityHandle);

#[derive(Default, Reflect, Resource)]
pub(crate) struct State {
    tick: u32,
    pub(crate) gold: i64,
    pub(crate) leader: Option<EntityHandle>,
    #[anno(range = 0.0..=100.0)]
    pub(crate) luck: f64,
    #[anno(len = ..=2)]
    pub(crate) wishes: Vec<Ref<u8>>,
    #[anno(skip)]
    unsaved: i64,
}

#[anno::api]
impl State {
    fn count_unsaved(&mut self) -> i64 {
        self.unsaved += 1;
        self.unsaved
    }

    fn favourite(&self) -> Option<Favourite> {
        self.leader.map(Favourite)
    }

    fn pay(&mut self, gold: i64) {
        self.gold += gold;
    }

    fn crown(&mut self, entity: EntityHandle) -> Option<EntityHandle> {
        self.leader.replace(entity)
    }
}

pub(crate) trait World:
    Engine<Entity: Into<EntityHandle> + From<EntityHandle> + PartialEq + Debug>
    + Default
    + Stores<Body>
    + Stores<Cargo>
    + Stores<Spark>
    + Stores<ModComponents<Extras>>
{
    /// Spawns without a blueprint.
    fn spawn_raw(&mut self, body: Body) -> Self::Entity;
    fn take_out(&mut self, entity: Self::Entity);
    fn add_mesh(&mut self, entity: Self::Entity);
    fn has_mesh(&self, entity: Self::Entity) -> bool;
    fn has(&self, entity: Self::Entity) -> bool;
    fn bodies(&mut self) -> Vec<(Self::Entity, Body)>;
}

impl World for hecs::World {
    fn spawn_raw(&mut self, body: Body) -> Self::Entity {
        self.spawn((body,))
    }

    fn take_out(&mut self, entity: Self::Entity) {
        self.despawn(entity).unwrap();
    }

    fn add_mesh(&mut self, entity: Self::Entity) {
        self.insert_one(entity, Mesh).unwrap();
    }

    fn has_mesh(&self, entity: Self::Entity) -> bool {
        self.satisfies::<&Mesh>(entity)
    }

    fn has(&self, entity: Self::Entity) -> bool {
        self.contains(entity)
    }

    fn bodies(&mut self) -> Vec<(Self::Entity, Body)> {
        self.query_mut::<(Self::Entity, &Body)>().into_iter().map(|(it, body)| (it, body.clone())).collect()
    }
}

impl World for bevy_ecs::world::World {
    fn spawn_raw(&mut self, body: Body) -> Self::Entity {
        let entity = self.commands().spawn(body).id();
        self.flush();
        entity
    }

    fn take_out(&mut self, entity: Self::Entity) {
        assert!(self.despawn(entity));
    }

    fn add_mesh(&mut self, entity: Self::Entity) {
        self.entity_mut(entity).insert(Mesh);
    }

    fn has_mesh(&self, entity: Self::Entity) -> bool {
        self.get::<Mesh>(entity).is_some()
    }

    fn has(&self, entity: Self::Entity) -> bool {
        self.get_entity(entity).is_ok()
    }

    fn bodies(&mut self) -> Vec<(Self::Entity, Body)> {
        self.query::<(Self::Entity, &Body)>().iter(self).map(|(it, body)| (it, body.clone())).collect()
    }
}

pub(crate) type Mods = LoadedMods<Arc<Data>>;

pub(crate) const DATA: &str = "data.item.ore, data.item.gem = 1, 2 data.tool.pick = {item = 'ore'}";

pub(crate) fn load(data: &str, control: &str) -> Mods {
    load_with(data, control, &[])
}

pub(crate) fn load_with(data: &str, control: &str, more: &[(String, String)]) -> Mods {
    let files =
        [("info.json", r#"{"name": "base", "version": "1"}"#), ("data.lua", data), ("control.lua", control)];
    let files = files.into_iter().map(|(path, text)| (path.into(), text.into())).chain(more.iter().cloned());
    Loader::new().source(Source::embedded(files)).load().unwrap().into_shared()
}

pub(crate) fn spawn<W: World>(world: &mut W, components: &str) -> W::Entity {
    Blueprint::new(&anno::json::from_str::<Components>(components).unwrap()).spawn(world)
}

pub(crate) fn sized(size: impl std::fmt::Display) -> String {
    format!(r#"{{"body": {{"size": {size}}}}}"#)
}

pub(crate) fn body(size: i64) -> Body {
    Body { size, friend: None, heat: 0.0 }
}

impl<W: World> Simulation<W, Components> for State {
    type Data = Data;
    type Event = Event;

    fn new(_: &Data) -> Self {
        Self::default()
    }

    /// The game spawns entities too, some alike, and tells the scripts of only one.
    fn tick(
        &mut self,
        _: &Data,
        (runtime, world): (&mut Runtime<Event, Self, W>, &mut W),
    ) -> Result<(), Diagnostics> {
        self.tick += 1;
        for size in [self.tick % 5, 2, 2] {
            spawn(world, &sized(size));
        }
        let child = spawn(world, r#"{"body": {"size": 2}, "cargo": {"item": "gem"}}"#).into();
        runtime.emit((self, world), &Event::Born(Birth { child }))?;
        runtime.emit((self, world), &Event::Tick)
    }
}

pub(crate) type Game<'a, W> = Headless<'a, State, W, Components>;

pub(crate) fn start<W: World>(mods: &Mods) -> Game<'_, W> {
    Game::start(mods).unwrap()
}

/// Another peer, which goes on from a save of `game`.
pub(crate) fn join<'a, W: World>(game: &Game<'a, W>) -> Game<'a, W> {
    Game::restore(game.mods, &game.save().unwrap(), RestoreOptions::new()).unwrap().0
}

#[track_caller]
pub(crate) fn emit<W: World>(game: &mut Game<'_, W>, event: Event) {
    game.runtime.emit((&mut game.game, &mut game.world), &event).unwrap_or_else(|report| panic!("{report}"));
}

pub(crate) fn born(child: impl Into<EntityHandle>) -> Event {
    Event::Born(Birth { child: child.into() })
}

pub(crate) fn restore<W: World>(
    game: &mut Game<'_, W>,
    save: &Save,
    options: RestoreOptions<'_>,
) -> Result<Diagnostics, Diagnostics> {
    let restored = game.runtime.restore_with(&mut game.world, save, options)?;
    game.game = restored.game;
    Ok(restored.report)
}

pub(crate) fn reload<W: World>(game: &mut Game<'_, W>, mods: &Mods) -> Result<(), Diagnostics> {
    game.runtime.reload((&mut game.game, &mut game.world), mods)
}

pub(crate) fn checksum<W: World>(game: &Game<'_, W>) -> anno::checksum::Checksum {
    game.checksum().unwrap()
}

/// Every step depends on the order of `find`, on random numbers, and on entities that may be gone.
pub(crate) const BUSY: &str = "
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
