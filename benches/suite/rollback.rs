//! A snapshot, a rewind and the runtime's checksum, beside cloning the components by hand and a deep copy in stock Lua.

use std::time::Duration;

use anno::Reflect;
use anno::mods::{Loader, Source};
use anno::runtime::{Checkpoint, Runtime};
use anno::sandbox::Limits;
use anno_benches::{Goal, race, report, time};
use anno_ecs::{Blueprint, Engine, EntityHandle, Stores};

use crate::components::{Health, Position, Velocity};
use crate::shared::DEEP_COPY;
use crate::stock::StockLua;

const ENTITIES: u32 = 5_000;
const RING: usize = 8;

anno_ecs::components! {
    struct Components {
        position: Position,
        velocity: Velocity,
        health: Health,
    }
}

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
}

#[derive(Default, Reflect)]
struct Game {
    score: u64,
    units: Vec<(Position, Health)>,
}

#[derive(Reflect, Clone)]
#[anno(object)]
struct Unit(#[anno(required)] EntityHandle);

#[anno::api]
impl Game {
    fn unit(entity: EntityHandle) -> Unit {
        Unit(entity)
    }

    fn add_unit(&mut self, points: u32) {
        self.units.push((Position { x: 0.0, y: 0.0 }, Health { points, armor: 0 }));
    }
}

type Row<Entity> = (Entity, Position, Velocity, Health);

/// What a game does that rolls its world back by hand. Its buffer is used again too.
trait ByHand: Engine + Default + Stores<Position> + Stores<Velocity> + Stores<Health> {
    fn clone_rows(&mut self, rows: &mut Vec<Row<Self::Entity>>);
    fn put_back(&mut self, rows: &[Row<Self::Entity>]);
}

impl ByHand for hecs::World {
    fn clone_rows(&mut self, rows: &mut Vec<Row<hecs::Entity>>) {
        let query = self.query_mut::<(hecs::Entity, &Position, &Velocity, &Health)>();
        rows.clear();
        rows.extend(
            query
                .into_iter()
                .map(|(entity, position, velocity, health)| (entity, *position, *velocity, *health)),
        );
    }

    fn put_back(&mut self, rows: &[Row<hecs::Entity>]) {
        let mut view = self.view_mut::<(&mut Position, &mut Velocity, &mut Health)>();
        for (entity, position, velocity, health) in rows {
            let now = view.get_mut(*entity).unwrap();
            (*now.0, *now.1, *now.2) = (*position, *velocity, *health);
        }
    }
}

impl ByHand for bevy_ecs::world::World {
    fn clone_rows(&mut self, rows: &mut Vec<Row<bevy_ecs::entity::Entity>>) {
        let mut query = self.query::<(bevy_ecs::entity::Entity, &Position, &Velocity, &Health)>();
        rows.clear();
        rows.extend(
            query
                .iter(self)
                .map(|(entity, position, velocity, health)| (entity, *position, *velocity, *health)),
        );
    }

    fn put_back(&mut self, rows: &[Row<bevy_ecs::entity::Entity>]) {
        let mut query = self.query::<(&mut Position, &mut Velocity, &mut Health)>();
        let mut query = query.query_mut(self);
        for (entity, position, velocity, health) in rows {
            let mut now = query.get_mut(*entity).unwrap();
            (*now.0, *now.1, *now.2) = (*position, *velocity, *health);
        }
    }
}

/// 50 modules, each with 100 functions, 20 locals, and a constant table of 100 rows. That is 5,000 functions and 5,000 tables.
fn library() -> Vec<(String, String)> {
    let module = |module: usize| {
        let rows: String = (0..100)
            .map(|row| format!("{{id = 'row-{module}-{row}', cost = {row}, weight = {row}.5, tier = 2}},"))
            .collect();
        let locals: String = (0..20)
            .map(|local| format!("local function helper{local}(x) return x + {local} end\n"))
            .collect();
        let function = |number: usize| {
            format!(
                "function M.function{number}(x) return math.floor(helper{}(x) + M.rows[1].cost) end\n",
                number % 20
            )
        };
        let functions: String = (0..80).map(function).collect();
        (
            format!("module{module}.lua"),
            format!("local M = {{rows = {{{rows}}}}}\n{locals}{functions}return M"),
        )
    };
    (0..50).map(module).collect()
}

/// A game to measure. The peer copies neither the library nor what `more` adds.
#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    entities: u32,
    has_library: bool,
    /// Lua that may add to `record`, which belongs to `entity`.
    more: &'static str,
}

struct Played<W: ByHand> {
    runtime: Runtime<Event, Game, W>,
    game: Game,
    world: W,
    ring: [Checkpoint; RING],
    frame: usize,
}

impl<W: ByHand> Played<W> {
    fn new(Case { entities, has_library, more, .. }: Case) -> Self {
        let mut files = if has_library { library() } else { Vec::new() };
        let control = format!(
            "local made = require('made')
            for module = 1, {} do require('module' .. module - 1) end
            script.on_init(function()
              storage.units = {{}}
              for i, record in ipairs(made.records({entities})) do
                local entity = world:spawn{{position = {{x = i, y = 0}}, velocity = {{x = 1, y = 2}}, health = {{points = i}}}}
                storage.units[entity] = record
                {more}
              end
            end)
            script.on_event('tick', function()
              for entity, position in world:find('position') do
                local record = storage.units[entity]
                position.x, record.y = position.x + 1, record.y + 1
              end
            end)",
            files.len()
        );
        let own = [
            ("info.json", r#"{"name": "base", "version": "1"}"#),
            ("made.lua", DEEP_COPY),
            ("control.lua", &control),
        ];
        files.extend(own.map(|(path, text)| (path.into(), text.into())));
        let mods = Loader::<Data>::new().source(Source::embedded(files)).load().unwrap().into_shared();
        let mut runtime =
            Runtime::with_world_and_limits::<Components>(&mods, Limits::new().memory(1 << 30)).unwrap();
        let (mut game, mut world) = (Game::default(), W::default());
        // A client has entities of its own, such as cameras, which a snapshot must tell from the shared ones.
        (0..100).for_each(|_| _ = Blueprint::new(&Components::default()).spawn(&mut world));
        runtime.start((&mut game, &mut world)).unwrap();
        let mut played = Self { runtime, game, world, ring: Default::default(), frame: 0 };
        (0..RING).for_each(|_| _ = played.snapshot());
        played
    }

    /// It changes every entity and every record.
    fn tick(&mut self) {
        self.game.score += 1;
        self.game.units.last_mut().into_iter().for_each(|(position, _)| position.x += 1.0);
        self.runtime.emit((&mut self.game, &mut self.world), &Event::Tick).unwrap();
    }

    fn snapshot(&mut self) -> Duration {
        self.tick();
        self.frame += 1;
        time(|| self.runtime.snapshot((&self.game, &self.world), &mut self.ring[self.frame % RING]).unwrap())
    }

    fn rewind(&mut self) -> Duration {
        self.tick();
        self.frame += 1;
        time(|| {
            self.runtime.rewind((&mut self.game, &mut self.world), &self.ring[self.frame % RING]).unwrap()
        })
    }

    fn checksum(&mut self) -> Duration {
        self.tick();
        time(|| self.runtime.checksum((&self.game, &self.world)).unwrap())
    }
}

fn compare<W: ByHand>(engine: &str, case: Case) {
    let (mut played, mut theirs) = (Played::<W>::new(case), Played::<W>::new(case).world);
    let (mut stock, mut rows) = (StockLua::start(&["deep-copy", &case.entities.to_string()]), Vec::new());
    let mut copy = || stock.round(&case.entities.to_string());
    println!("{engine}, {}", case.name);
    let times = race(|| played.snapshot(), || time(|| theirs.clone_rows(&mut rows)) + copy());
    report("  snapshot", "clone and deep copy", times, Goal::Faster(5.0));
    let times = race(|| played.checksum(), || time(|| theirs.clone_rows(&mut rows)) + copy());
    report("  checksum", "clone and deep copy", times, Goal::Faster(5.0));
    // A snapshot must outlast a rewind to it, so the peer copies its tables again.
    let times = race(|| played.rewind(), || time(|| theirs.put_back(&rows)) + copy());
    report("  rewind", "put back and deep copy", times, Goal::Faster(5.0));
}

pub(crate) fn run() {
    let plain = Case { name: "5,000 entities", entities: ENTITIES, has_library: false, more: "" };
    let larger = Case { name: "50,000 entities", entities: 10 * ENTITIES, ..plain };
    for case in [
        plain,
        Case { name: "with a library", has_library: true, ..plain },
        larger,
        Case { name: "50,000 with a library", has_library: true, ..larger },
    ] {
        compare::<hecs::World>("hecs", case);
        compare::<bevy_ecs::world::World>("Bevy", case);
    }
    for (name, more) in [
        ("a view in each record", "record.health = entity.health"),
        ("an object in each record", "record.unit = game.unit(entity)"),
        ("each unit in the game's own state too", "game.add_unit(i)"),
        (
            "a timer for each record",
            "script.after(1 << 30, print, record) if i == 1 then script.every(1, type, 1) end",
        ),
        (
            "a coroutine in each record",
            "record.plan = coroutine.wrap(function() coroutine.yield() end) record.plan()",
        ),
    ] {
        compare::<hecs::World>("hecs", Case { name, more, ..plain });
    }
}
