//! Objects during play: in events, the world and `storage`, and through saves, updates and rewinds.

use std::sync::Arc;

use anno::ecs::EntityHandle;
use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Checkpoint, Play, Remedy, RestoreOptions, Runtime, Save};
use anno::sandbox::Limits;
use anno::{Prototypes, Ref, Reflect};
use hecs::World;

use crate::{Data, INFO, Item};

#[derive(Clone, Reflect)]
#[anno(object, transparent)]
struct Shelf(Ref<Item>);

#[derive(Clone, Copy, Reflect)]
#[anno(object)]
struct Socket {
    #[anno(required)]
    of: EntityHandle,
    number: u8,
}

/// No function has this, but only an event.
#[derive(Clone, Reflect)]
#[anno(object)]
struct Ticket(u32);

#[derive(Clone, Reflect)]
struct Health {
    points: u32,
    shelf: Option<Shelf>,
}

anno::ecs::components! {
    struct Components {
        health: Health,
        plug: Socket,
    }
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    Stocked {
        #[anno(required, writable)]
        shelf: Shelf,
        #[anno(required)]
        ticket: Ticket,
    },
}

#[derive(Clone, Default, Reflect)]
struct Game {
    log: Vec<String>,
}

type Around<'a> = Play<'a, Event, Game, World>;

#[anno::api(include(Shelf, Socket, Health, Entities))]
impl Game {
    fn log(&mut self, text: String) {
        self.log.push(text);
    }

    fn shelf(item: Ref<Item>) -> Shelf {
        Shelf(item)
    }
}

#[anno::api(game = Game)]
impl Shelf {
    #[anno(get)]
    fn prototype(&self) -> &Ref<Item> {
        &self.0
    }

    fn stock(self, game: &mut Game, play: &mut Around) -> Result<Self, String> {
        let asked = Event::Stocked { shelf: self, ticket: Ticket(1) };
        let Event::Stocked { shelf, .. } = play.ask(game, asked)? else { unreachable!() };
        Ok(shelf)
    }
}

#[anno::api(game = Game)]
impl Socket {
    #[anno(get)]
    fn entity(&self) -> EntityHandle {
        self.of
    }
}

#[anno::api(game = Game)]
impl Health {
    fn heal(&mut self, points: u32) {
        self.points += points;
    }

    #[anno(get)]
    fn share(&self, play: &mut Around) -> u32 {
        self.points / play.world().len()
    }
}

#[anno::api(part = Entities, on = EntityHandle)]
impl Game {
    #[anno(get)]
    fn valid(entity: EntityHandle, play: &mut Around) -> bool {
        play.world().contains(entity.into())
    }

    #[anno(get)]
    fn points(entity: EntityHandle, play: &mut Around) -> Option<u32> {
        play.world().get::<&Health>(entity.into()).ok().map(|health| health.points)
    }

    #[anno(set)]
    fn set_points(
        &mut self,
        entity: EntityHandle,
        play: &mut Around,
        points: u32,
    ) -> Result<(), hecs::NoSuchEntity> {
        play.world_mut(self).insert_one(entity.into(), Health { points, shelf: None })
    }

    fn socket(of: EntityHandle, number: u8) -> Socket {
        Socket { of, number }
    }
}

fn mods(items: &str, control: &str, more: &[(&str, &str)]) -> LoadedMods<Arc<Data>> {
    let data = format!("for name in ('{items}'):gmatch('%S+') do data.item[name] = {{size = #name}} end");
    let files = [("info.json", INFO), ("data.lua", &data), ("control.lua", control)];
    let files = files.iter().chain(more).map(|(path, text)| (path.to_string(), text.to_string()));
    Loader::new().source(Source::embedded(files)).load().unwrap().into_shared()
}

struct Peer {
    runtime: Runtime<Event, Game, World>,
    game: Game,
    world: World,
}

impl Peer {
    fn new(mods: &LoadedMods<Arc<Data>>) -> Self {
        let runtime =
            Runtime::with_world_and_limits::<Components>(mods, Limits::new().work(300_000)).unwrap();
        Self { runtime, game: Game::default(), world: World::new() }
    }

    fn start(mods: &LoadedMods<Arc<Data>>) -> Self {
        let mut peer = Self::new(mods);
        peer.runtime.start((&mut peer.game, &mut peer.world)).unwrap_or_else(|report| panic!("{report}"));
        peer
    }

    /// The restored entities get other handles, since this peer has some of its own. Also gives the report.
    fn restore(
        mods: &LoadedMods<Arc<Data>>,
        save: &Save,
        options: RestoreOptions<'_>,
    ) -> Result<(Self, String), String> {
        let mut peer = Self::new(mods);
        let own = Vec::from_iter((0..5).map(|_| peer.world.spawn(())));
        own.into_iter().for_each(|entity| peer.world.despawn(entity).unwrap());
        let restored =
            peer.runtime.restore_with(&mut peer.world, save, options).map_err(|it| it.to_string())?;
        Ok((Self { game: restored.game, ..peer }, restored.report.to_string()))
    }

    /// Gives what the tick has logged, and then its report.
    fn tick(&mut self) -> String {
        let report = self.runtime.emit((&mut self.game, &mut self.world), &Event::Tick).err();
        self.game.log.drain(..).chain(report.map(|it| it.to_string())).collect::<Vec<_>>().join(" | ")
    }

    fn save(&self) -> Save {
        self.runtime.save((&self.game, &self.world)).unwrap_or_else(|report| panic!("{report}"))
    }

    fn checksum(&self) -> anno::checksum::Checksum {
        self.runtime.checksum((&self.game, &self.world)).unwrap()
    }
}

fn on_tick(body: &str) -> String {
    format!(
        "local function log(...) game.log(table.concat({{...}}, ' ')) end\nscript.on_event('tick', function() {body} end)"
    )
}

#[test]
fn entities_and_components_have_methods_and_properties() {
    let body = "
        local a, b = world:spawn{health = {points = 10}}, world:spawn{}
        a.health:heal(4)
        log(a.points, a.health.share, tostring(a.valid), tostring(b.points))
        b.points, a.plug, a.health.shelf = 3, b:socket(2), game.shelf('cog')
        log(b.health.points, tostring(a.plug.entity == b), tostring(a.plug), a.health.shelf.prototype.size)
        for _, plug in world:find('plug') do log(tostring(plug == b:socket(2))) end
        world:despawn(b)
        log(tostring(b.valid), tostring(a.plug.entity.valid))
        for _, mistake in ipairs{
            function() return a.vaild end, function() a.valid = true end, function() b.points = 1 end, function() a.socket(1) end,
        } do log((select(2, pcall(mistake)):gsub('^.-:%d+: ', ''))) end";
    let expected = [
        "14 7 true nil",
        "3 true Socket{of = entity, number = 2} 3",
        "true",
        "false false",
        "Entity: no method or property is named \"vaild\"; did you mean \"valid\"?",
        "Entity.valid: this property is read-only",
        "Entity.points: no such entity",
        "Entity:socket: call this with a colon, and not with a dot; it needs an entity first, and got integer",
    ];
    assert_eq!(Peer::start(&mods("cog", &on_tick(body), &[])).tick(), expected.join(" | "));
}

#[test]
fn an_event_carries_objects_which_filters_and_answers_take() {
    let control = on_tick("log(tostring(game.shelf('cog'):stock()), tostring(game.shelf('nut'):stock()))")
        + "script.on_event('stocked', function(event) event.shelf = game.shelf('bolt') end, {shelf = game.shelf('cog')})";
    assert_eq!(Peer::start(&mods("cog nut bolt", &control, &[])).tick(), r#"Shelf("bolt") Shelf("nut")"#);
}

const KEEPER: &str = "
    local early = game.shelf('cog')
    script.on_event('stocked', function(event) storage.ticket = event.ticket end)
    script.on_init(function()
        local entity = world:spawn{health = {points = 1}}
        storage.counts = {[early] = 1, [game.shelf('nut')] = 2, [entity:socket(1)] = 3}
        storage.entity, storage.stock, storage.heal = entity, early.stock, entity.health.heal
        early:stock()
    end)
    script.on_event('tick', function()
        for object, count in pairs(storage.counts) do game.log(tostring(object) .. ' ' .. count) end
        storage.heal(storage.entity.health, storage.counts[storage.entity:socket(1)])
        game.log(('%d %s %s'):format(storage.entity.points, storage.ticket, storage.stock(early) == early))
    end)";

#[test]
fn a_save_keeps_objects_and_their_methods() {
    let mods = mods("cog nut", KEEPER, &[]);
    let mut host = Peer::start(&mods);
    let (mut guest, _) = Peer::restore(&mods, &host.save(), RestoreOptions::new()).unwrap();
    assert_eq!(host.checksum(), guest.checksum());
    let expected =
        r#"Shelf("cog") 1 | Shelf("nut") 2 | Socket{of = entity, number = 1} 3 | 4 Ticket{1} true"#;
    assert_eq!([host.tick(), guest.tick()], [expected; 2]);
    assert_eq!(host.checksum(), guest.checksum());

    let edited = self::mods("cog nut", &format!("-- An edit.\n{KEEPER}"), &[]);
    guest.runtime.reload((&mut guest.game, &mut guest.world), &edited).unwrap();
    assert_eq!(host.tick(), guest.tick());
}

#[test]
fn the_checksum_counts_what_an_object_holds() {
    let checksum = |object: &str| {
        let control = format!(
            "script.on_init(function() a, b = world:spawn{{health = {{}}}}, world:spawn{{health = {{}}}} it = {object} end)"
        );
        Peer::start(&mods("cog nut", &control, &[])).checksum()
    };
    // The scripts differ only in a constant or a variable, which the checksum does not see.
    let all =
        ["a:socket(1)", "a:socket(2)", "b:socket(1)", "game.shelf('cog')", "game.shelf('nut')"].map(checksum);
    assert!(all.iter().enumerate().all(|(index, it)| !all[..index].contains(it)), "{all:?}");
    assert_eq!(checksum("a:socket(3 - 2)"), all[0]);
}

#[test]
fn a_migration_renames_or_drops_an_object_with_its_prototype() {
    let save = Peer::start(&mods("cog nut", KEEPER, &[])).save();
    let renamed = mods("cog screw", KEEPER, &[("migrations/1.json", r#"{"item": [["nut", "screw"]]}"#)]);
    let (mut peer, _) = Peer::restore(&renamed, &save, RestoreOptions::new()).unwrap();
    assert!(peer.tick().starts_with(r#"Shelf("cog") 1 | Shelf("screw") 2 | Socket"#));

    let dropping = || RestoreOptions::new().when_gone(|_| Remedy::Drop);
    let merged = mods("cog", KEEPER, &[("migrations/1.json", r#"{"item": [["nut", "cog"]]}"#)]);
    for (mods, phrase) in [
        (mods("cog", KEEPER, &[]), r#"the item "nut" is gone"#),
        (merged, r#"its keys Shelf("nut") and Shelf("cog") now have one key"#),
    ] {
        let refusal = Peer::restore(&mods, &save, RestoreOptions::new()).err().unwrap();
        assert!(refusal.contains(phrase) && refusal.contains("storage.counts"), "{refusal}");
        let (mut peer, report) = Peer::restore(&mods, &save, dropping()).unwrap();
        assert!(report.contains(phrase) && peer.tick().starts_with(r#"Shelf("cog") 1 | Socket"#), "{report}");
    }
}

#[test]
fn an_object_outlives_a_change_of_its_type() {
    #[derive(Reflect)]
    struct Empty {
        item: Prototypes<Item>,
    }
    macro_rules! game {
        ($game:ident, $control:literal, $object:item, $made:ident $fields:tt) => {{
            #[derive(Clone, Reflect)]
            $object
            #[anno::api]
            impl $game {
                fn make() -> $made {
                    $made $fields
                }
            }
            let files = [("info.json", INFO), ("control.lua", $control)];
            Runtime::<Event, $game>::new(&Loader::<Empty>::new().source(Source::embedded(files)).load().unwrap().into_shared()).unwrap()
        }};
    }
    #[derive(Reflect)]
    struct First {}
    #[derive(Debug, Reflect)]
    struct Second {}
    #[derive(Debug, Reflect)]
    struct Third {}

    let mut old = game!(
        First,
        "script.on_init(function() storage.cart = game.make() end)",
        #[anno(object)]
        struct Cart {
            id: u8,
        },
        Cart { id: 7 }
    );
    old.start(&mut First {}).unwrap();
    let save = old.save(&First {}).unwrap();
    let mut new = game!(
        Second,
        "script.on_event('tick', function() assert(storage.cart == game.make()) end)",
        #[anno(object = "Cart")]
        struct Wagon {
            #[anno(default = 1)]
            line: u8,
            #[anno(alias = "id")]
            number: u64,
        },
        Wagon { line: 1, number: 7 }
    );
    let mut game = new.restore(&save).unwrap().game;
    new.emit(&mut game, &Event::Tick).unwrap();
    let refusal = game!(
        Third,
        "",
        #[anno(object)]
        struct Boat {},
        Boat {}
    )
    .restore(&save)
    .unwrap_err()
    .to_string();
    assert!(
        refusal.contains("the type of object \"Cart\" is gone") && refusal.contains("storage.cart"),
        "{refusal}"
    );
}

#[test]
fn an_object_follows_its_entity_through_a_rewind() {
    let body = "
        if storage.socket then
            log(tostring(storage.socket.entity.valid), tostring(storage.socket == storage.socket.entity:socket(1)))
            world:despawn(storage.socket.entity)
            world:spawn{health = {}}
        else
            storage.socket = world:spawn{health = {}}:socket(1)
        end";
    let (mut peer, mut checkpoint) = (Peer::start(&mods("", &on_tick(body), &[])), Checkpoint::new());
    peer.tick();
    peer.runtime.snapshot((&peer.game, &peer.world), &mut checkpoint).unwrap();
    let before = peer.checksum();
    for _ in 0..2 {
        assert_eq!(peer.tick(), "true true");
        // The game takes the entity's index for one of its own, so the entity comes back with another handle.
        let own = Vec::from_iter((0..3).map(|_| peer.world.spawn(())));
        peer.runtime.rewind((&mut peer.game, &mut peer.world), &checkpoint).unwrap();
        own.into_iter().for_each(|entity| _ = peer.world.despawn(entity));
        assert_eq!(peer.checksum(), before);
    }
}

#[test]
fn the_collector_changes_no_work() {
    let body = "
        storage.entity, storage.rounds = storage.entity or world:spawn{health = {}}, 0
        while true do
            storage.rounds = storage.rounds + 1
            local socket = storage.entity:socket(storage.rounds % 200)
            storage.entity.plug = socket
            local _ = socket.entity, storage.entity.plug, game.shelf('cog').prototype, tostring(socket)
        end";
    let mods = mods("cog", &on_tick(body), &[]);
    let [mut hoarder, mut cleaner] = [(); 2].map(|()| Peer::start(&mods));
    hoarder.runtime.lua().gc_stop();
    for _ in 0..2 {
        assert!(
            [&mut hoarder, &mut cleaner].into_iter().all(|peer| peer.tick().contains("used up the budget"))
        );
        assert_eq!(hoarder.checksum(), cleaner.checksum());
        (cleaner, _) = Peer::restore(&mods, &cleaner.save(), RestoreOptions::new()).unwrap();
        cleaner.runtime.lua().gc_collect().unwrap();
    }
}
