//! A tower defence whose functions reach the world and send events. The tests of events, timers and settings play it.

use std::sync::Arc;

use anno::ecs::EntityHandle;
use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Client, Play, Remedy, RestoreOptions, Runtime};
use anno::sandbox::Limits;
use anno::{Prototypes, Ref, Reflect};
use hecs::{Entity, World};

#[derive(Reflect)]
pub(crate) struct Creep {
    health: u32,
}

#[derive(Reflect)]
pub(crate) struct Data {
    creep: Prototypes<Creep>,
}

#[derive(Clone, Reflect)]
pub(crate) struct Health {
    pub(crate) points: u32,
}

anno::ecs::components! {
    pub(crate) struct Components {
        health: Health,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Element {
    #[default]
    Steel,
    Fire,
}

#[derive(Debug, Reflect)]
pub(crate) struct Purchase {
    #[anno(required)]
    pub(crate) buyer: String,
    #[anno(writable, range = 0..=1000)]
    pub(crate) price: u32,
    #[anno(writable)]
    pub(crate) refusal: Option<String>,
    #[anno(writable)]
    pub(crate) gifts: Vec<Ref<Creep>>,
}

#[derive(Debug, Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    #[anno(tick)]
    Tick,
    Spawned {
        #[anno(required)]
        creep: Ref<Creep>,
        #[anno(required)]
        entity: EntityHandle,
    },
    BeforeDamage {
        #[anno(required)]
        target: EntityHandle,
        #[anno(writable)]
        amount: u32,
        #[anno(writable)]
        element: Element,
    },
    Wind {
        speed: f32,
    },
    BeforePurchase(Purchase),
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct Game {
    pub(crate) log: Vec<String>,
}

#[derive(Clone, Reflect)]
#[anno(object)]
struct Spot {
    #[anno(required)]
    entity: EntityHandle,
    #[anno(required)]
    creep: Ref<Creep>,
}

#[anno::api(game = Game)]
impl Spot {
    #[anno(get)]
    fn entity(&self) -> EntityHandle {
        self.entity
    }

    #[anno(get)]
    fn creep(&self) -> &Ref<Creep> {
        &self.creep
    }
}

/// What client scripts have drawn.
#[derive(Default)]
pub(crate) struct Screen(pub(crate) Vec<String>);

type Around<'a> = Play<'a, Event, Game, World>;

#[anno::api(include(Spot))]
impl Game {
    fn spot(entity: EntityHandle, creep: Ref<Creep>) -> Spot {
        Spot { entity, creep }
    }

    fn exit() -> glam::IVec2 {
        glam::IVec2::new(3, 4)
    }

    fn log(&mut self, text: String) {
        self.log.push(text);
    }

    fn sign(&mut self, play: &mut Around) {
        self.log.push(play.mod_name().into());
    }

    pub(crate) fn spawn(&mut self, play: &mut Around, creep: Ref<Creep>) -> Result<Entity, String> {
        let points = play.prototypes::<Data>().creep[&creep].health;
        let entity = play.world_mut(self).spawn((Health { points },));
        play.emit(self, &Event::Spawned { creep, entity: entity.into() }).map(|()| entity)
    }

    pub(crate) fn damage(&mut self, play: &mut Around, target: Entity, amount: u32) -> Result<(), String> {
        let asked = Event::BeforeDamage { target: target.into(), amount, element: Element::Steel };
        let Event::BeforeDamage { amount, .. } = play.ask(self, asked)? else { unreachable!() };
        let health = play.world_mut(self).query_one_mut::<&mut Health>(target).map_err(|_| "it is gone")?;
        health.points = health.points.saturating_sub(amount);
        Ok(())
    }

    #[anno(client)]
    fn draw(screen: &mut Client<Screen>, text: String) {
        let line = format!("{}:{text}", screen.mod_name());
        screen.0.push(line);
    }

    fn count(play: &mut Around) -> u32 {
        play.world().len()
    }

    fn population(&self, play: &mut Around) -> u32 {
        play.world().len()
    }
}

const DATA: &str = "data.creep.rat, data.creep.ogre = {health = 10}, {health = 100}";

/// A loader of the mods `a`, `b` and so on, with these control scripts. The first also has `files`.
pub(crate) fn loader(controls: &[&str], files: &[(&str, &str)]) -> Loader<Data> {
    let source = |(name, control): (char, &&str)| {
        let info = format!(r#"{{"name": "{name}", "version": "1"}}"#);
        let data =
            [("data.lua", DATA)].into_iter().filter(|_| files.iter().all(|(path, _)| *path != "data.lua"));
        let more = data.chain(files.iter().copied()).filter(|_| name == 'a');
        let all = [("info.json", &*info), ("control.lua", *control)].into_iter().chain(more);
        Source::embedded(Vec::from_iter(all.map(|(path, text)| (path.to_owned(), text.to_owned()))))
    };
    ('a'..).zip(controls).map(source).fold(Loader::new().settings(true), Loader::source)
}

pub(crate) fn load(controls: &[&str]) -> LoadedMods<Arc<Data>> {
    loader(controls, &[]).load().unwrap().into_shared()
}

pub(crate) struct Peer {
    pub(crate) runtime: Runtime<Event, Game, World>,
    pub(crate) game: Game,
    pub(crate) world: World,
}

impl Peer {
    pub(crate) fn new(mods: &LoadedMods<Arc<Data>>) -> Self {
        Self::within(mods, Limits::new().work(200_000).memory(16 << 20))
    }

    pub(crate) fn within(mods: &LoadedMods<Arc<Data>>, limits: Limits) -> Self {
        let runtime = Runtime::with_world_and_limits::<Components>(mods, limits).unwrap();
        Self { runtime, game: Game::default(), world: World::new() }
    }

    pub(crate) fn start(mods: &LoadedMods<Arc<Data>>) -> Result<Self, Diagnostics> {
        let mut peer = Self::new(mods);
        peer.runtime.start((&mut peer.game, &mut peer.world)).map(|()| peer)
    }

    pub(crate) fn of(controls: &[&str]) -> Self {
        Self::start(&load(controls)).unwrap_or_else(|report| panic!("{report}"))
    }

    pub(crate) fn emit(&mut self, event: &Event) -> Result<(), Diagnostics> {
        self.runtime.emit((&mut self.game, &mut self.world), event)
    }

    pub(crate) fn ask(&mut self, event: &mut Event) -> Result<(), Diagnostics> {
        self.runtime.ask((&mut self.game, &mut self.world), event)
    }

    /// Plays some ticks, and gives what has been logged since the last call, with a `|` after each tick.
    pub(crate) fn play(&mut self, ticks: u32) -> String {
        for _ in 0..ticks {
            self.emit(&Event::Tick).unwrap_or_else(|report| panic!("{report}"));
            self.game.log.push("|".into());
        }
        self.take()
    }

    pub(crate) fn take(&mut self) -> String {
        std::mem::take(&mut self.game.log).join(" ")
    }

    pub(crate) fn checksum(&self) -> anno::checksum::Checksum {
        self.runtime.checksum((&self.game, &self.world)).unwrap()
    }

    /// Another peer that goes on from a save of this one, and the report of its restore.
    pub(crate) fn joined_by(
        &self,
        mods: &LoadedMods<Arc<Data>>,
        drops: bool,
    ) -> Result<(Self, String), Diagnostics> {
        let (save, mut peer) = (self.runtime.save((&self.game, &self.world))?, Self::new(mods));
        // With an entity of its own, it has other handles.
        peer.world.spawn((0_u8,));
        let options =
            if drops { RestoreOptions::new().when_gone(|_| Remedy::Drop) } else { RestoreOptions::new() };
        let restored = peer.runtime.restore_with(&mut peer.world, &save, options)?;
        peer.game = restored.game;
        Ok((peer, restored.report.iter().map(|it| Diagnostics::from(it.clone()).to_string()).collect()))
    }
}

#[track_caller]
pub(crate) fn assert_has(report: impl ToString, phrases: &[&str]) {
    let report = report.to_string();
    phrases.iter().for_each(|phrase| assert!(report.contains(phrase), "no {phrase:?} in:\n{report}"));
}

/// The mod of each error.
pub(crate) fn culprits(report: &Diagnostics) -> String {
    report.iter().map(|error| error.mod_name().unwrap_or("?")).collect()
}
