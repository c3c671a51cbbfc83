//! The console and the profile as a game calls them, with a world and objects.

use std::sync::Arc;

use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Handler, Runtime};
use anno::{Prototypes, Ref, Reflect};
use hecs::World;

#[derive(Reflect)]
struct Item {
    weight: u32,
    made_of: Option<Ref<Item>>,
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<Item>,
}

#[derive(Clone, Default, Reflect)]
struct Cargo {
    item: Option<Ref<Item>>,
    count: u32,
}

anno::ecs::components! {
    struct Components {
        cargo: Cargo,
    }
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    TrainLeft,
}

#[derive(Clone, Reflect)]
#[anno(object)]
struct Depot(u32);

#[derive(Default, Reflect)]
struct Game {
    calls: u32,
}

#[anno::api(include(Depot, MapApi))]
impl Game {
    fn depot(&mut self, number: u32) -> Depot {
        self.calls += 1;
        Depot(number)
    }

    fn deliver(&mut self, count: u32, _item: Ref<Item>) {
        self.calls += count;
    }
}

#[anno::api(part = MapApi, table = "map")]
impl Game {
    fn reveal(&mut self) {}
}

#[anno::api(game = Game)]
impl Depot {
    #[anno(get)]
    fn stock(&self) -> Ref<Item> {
        Ref::new("gear")
    }

    fn demolish(&self) {}
}

const CONTROL: &str = "Train = {honk = print, speed = 1} Train.__index = Train
script.on_init(function()
  storage.trains = {setmetatable({['odd key'] = 1, ['\\27'] = 1, stops = {first = 1}}, Train)}
  storage.depot, storage.wagon = game.depot(2), world:spawn{cargo = {item = 'gear', count = 3}}
  storage.cargo = storage.wagon.cargo
end)
script.register('weigh', function() return 1 end)
world:add_system('roll', function() for _ = 1, 500 do end end)";

struct Peer {
    mods: LoadedMods<Arc<Data>>,
    runtime: Runtime<Event, Game, World>,
    game: Game,
    world: World,
}

impl Peer {
    fn new() -> Self {
        let base = Source::embedded([
            ("info.json", crate::INFO),
            ("data.lua", "data.item['iron-ore'], data.item.gear = {}, {made_of = 'iron-ore'}"),
            ("control.lua", CONTROL),
        ]);
        let mods = Loader::new().world::<Components>().source(base).load().unwrap().into_shared();
        let runtime = Runtime::with_world::<Components>(&mods).unwrap();
        let mut peer = Self { mods, runtime, game: Game::default(), world: World::new() };
        peer.runtime.start((&mut peer.game, &mut peer.world)).unwrap();
        peer
    }

    fn line(&mut self, line: &str) -> String {
        self.runtime.run_line((&mut self.game, &mut self.world), "base", line).unwrap().join(", ")
    }

    fn checksum(&self) -> anno::checksum::Checksum {
        self.runtime.checksum((&self.game, &self.world)).unwrap()
    }

    fn tick(&mut self) {
        self.runtime.emit((&mut self.game, &mut self.world), &Event::Tick).unwrap();
        self.runtime.run_systems((&mut self.game, &mut self.world), ()).unwrap();
    }
}

#[test]
fn a_line_shows_entities_and_objects_alike_on_every_peer() {
    const LOOK: &str = "storage.depot, storage.wagon, storage.cargo";
    let (mut host, mut joiner) = (Peer::new(), Peer::new());
    (0..5).for_each(|number| _ = joiner.world.spawn((number,)));
    let save = host.runtime.save((&host.game, &host.world)).unwrap();
    joiner.game = joiner.runtime.restore(&mut joiner.world, &save).unwrap().game;
    let shown = r#"Depot{2}, entity {cargo = {item = "gear", count = 3}}, {item = <item.gear>, count = 3}"#;
    assert_eq!(host.line(LOOK), shown);
    assert_eq!(joiner.line(LOOK), host.line(LOOK));

    assert_eq!(host.line("world:despawn(storage.wagon)"), "");
    let shown = host.line(LOOK);
    assert!(shown.starts_with("Depot{2}, entity (despawned), <stale view: "), "{shown}");
    assert_eq!(joiner.line("world:despawn(storage.wagon)") + &joiner.line(LOOK), shown);
}

#[test]
fn completion_follows_values_and_shapes_and_calls_nothing() {
    let peer = Peer::new();
    let before = peer.checksum();
    for (start, expected) in [
        ("x = 1 + st", "storage string"),
        ("storage.", "cargo depot trains wagon"),
        ("storage.trains[1].s", "speed stops"),
        ("storage['trains'][1].stops.", "first"),
        ("storage.trains[1]:", "honk"),
        ("storage.trains[1]['", "__index honk odd key speed stops"),
        ("storage.trains[n].", ""),
        ("print(game.", "deliver depot map"),
        ("game.map.", "reveal"),
        ("game.depot(f(1, 'a')):", "demolish"),
        ("game.depot(1).stock.", "made_of weight"),
        ("storage.depot.", "stock"),
        ("game.deliver(max(1, 2), \"", "gear iron-ore"),
        ("game.deliver('", ""),
        ("prototypes.item.", "gear"),
        ("prototypes.item[\"iron-", "iron-ore"),
        ("prototypes.item.gear.made_of.w", "weight"),
        ("storage.wagon.", "cargo"),
        ("storage.cargo.item.m", "made_of"),
        ("world:spawn{}.cargo.", "count item"),
        ("world:de", "despawn"),
        ("for it in world:find('cargo', '", "cargo"),
        ("script.on_event('t", "tick train_left"),
        ("_VERSION:up", "upper"),
        ("é)]}.", ""),
    ] {
        let (at, words) = peer.runtime.completions("base", start);
        assert_eq!(words.join(" "), expected, "{start}");
        assert!(words.iter().all(|word| word.starts_with(&start[at..])), "{start}");
    }
    assert_eq!(peer.checksum(), before);
}

#[test]
fn the_profile_has_systems_and_registered_functions_and_only_what_ran_while_it_was_on() {
    let (mut plain, mut peer) = (Peer::new(), Peer::new());
    let listed = |peer: &Peer| {
        let each = peer.runtime.profile().handlers.into_iter();
        let mut rows: Vec<_> =
            each.map(|it| format!("{} at {}: {}", it.role, it.location, it.cost.calls)).collect();
        rows.sort();
        rows
    };
    for peer in [&mut plain, &mut peer] {
        peer.line("script.every(2, function() end)");
    }
    for is_on in [false, true, false] {
        peer.runtime.set_profiling(is_on);
        for peer in [&mut plain, &mut peer] {
            (0..2).for_each(|_| peer.tick());
            let weigh: Handler<(), u32> = "weigh".parse().unwrap();
            peer.runtime.call((&mut peer.game, &mut peer.world), &weigh, &()).unwrap();
        }
    }
    assert_eq!(
        listed(&peer),
        [
            "function weigh at __base__/control.lua:7: 1",
            "system roll at __base__/control.lua:8: 2",
            "timer at console: 1"
        ]
    );
    assert!(
        matches!(peer.runtime.profile().mods[..], [(_, cost)] if matches!(cost.worst_tick.unwrap().tick, 3 | 4))
    );
    assert!(listed(&plain).is_empty() && plain.checksum() == peer.checksum());

    peer.runtime.set_profiling(true);
    peer.runtime.reload((&mut peer.game, &mut peer.world), &peer.mods).unwrap();
    peer.tick();
    assert_eq!(listed(&peer), ["system roll at __base__/control.lua:8: 1"]);
}
