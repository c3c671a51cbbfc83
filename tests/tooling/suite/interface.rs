//! A game with objects, methods, properties, nested tables, vectors and units, in the editor and in the reference.

use std::time::Duration;

use anno::ecs::EntityHandle;
use anno::mods::{Loader, Source};
use anno::runtime::{Client, Runtime};
use anno::units::Watts;
use anno::{Prototypes, Ref, Reflect};
use glam::Vec2;
use serde_json::json;

use crate::chromium::{PHONE, assert_seen, visit};
use crate::language_server::Workspace;
use crate::reference::{assert_links_lead_somewhere, assert_says, between};

/// Each line is right, unless its comment says how the language server flags it.
const SCRIPT: &str = include_str!("interface_mistakes.lua");

#[derive(Reflect)]
struct Data {
    gun: Prototypes<Gun>,
}

#[derive(Reflect)]
struct Gun {
    #[anno(flatten)]
    priced: Priced,
    drain: Watts,
    /// An object that data scripts write.
    mount: Option<Slot>,
}

#[derive(Reflect)]
struct Priced {
    price: u32,
}

/// A place on the map.
#[derive(Clone, Default, Reflect)]
#[anno(object = "Site")]
struct Slot {
    number: u8,
}

/// A gun that has been built.
#[derive(Clone, Default, Reflect)]
#[anno(object)]
struct Tower {
    #[anno(flatten)]
    slot: Slot,
    secret: Option<Ref<Gun>>,
}

#[derive(Clone, Reflect)]
struct Body {
    at: Vec2,
    rest: Duration,
    target: Option<Tower>,
}

#[derive(Clone, Reflect)]
#[anno(tag = "type")]
enum Mood {
    Calm,
    Angry { level: u8 },
}

anno::ecs::components! {
    struct Components {
        body: Body,
        mood: Mood,
        tower: Tower,
    }
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    BeforeShot {
        tower: Tower,
        #[anno(writable, range = 0..=100)]
        damage: u8,
        #[anno(writable)]
        pause: Duration,
    },
}

#[derive(Default, Reflect)]
struct Game {
    level: u8,
}

#[anno::api(include(Tower, Slot, Priced, Body, Mood, Map, Roads, Entities))]
impl Game {
    /// How many ticks have passed.
    #[anno(get)]
    fn tick() -> u64 {
        1
    }

    fn build(&mut self, gun: Ref<Gun>) -> Tower {
        Tower { slot: Slot::default(), secret: Some(gun) }
    }

    fn sell(&mut self, _towers: Vec<Tower>) {}

    fn wait(_time: Duration) {}

    /// Draws <b>text</b>.
    #[anno(client)]
    fn draw(_screen: &mut Client<()>, _text: String) {}
}

/// The ground.
#[anno::api(part = Map, table = "map")]
impl Game {
    #[anno(get)]
    fn centre() -> Vec2 {
        Vec2::ONE
    }

    #[anno(several)]
    fn path(from: Vec2, to: Vec2) -> Option<(Vec<Vec2>, f32)> {
        Some((vec![from, to], from.distance(to)))
    }
}

#[anno::api(part = Roads, table = "map.roads")]
impl Game {
    fn count() -> u8 {
        0
    }
}

#[anno::api(part = Entities, on = EntityHandle)]
impl Game {
    #[anno(get)]
    fn valid(_entity: EntityHandle) -> bool {
        true
    }

    fn push(_entity: EntityHandle, _by: Vec2) {}
}

#[anno::api(game = Game)]
impl Tower {
    #[anno(get)]
    fn gun(&self) -> Option<Ref<Gun>> {
        self.secret.clone()
    }

    #[anno(get)]
    fn level(&self, game: &Game) -> u8 {
        game.level
    }

    #[anno(set)]
    fn set_level(&self, game: &mut Game, #[anno(range = 1..=5)] level: u8) {
        game.level = level;
    }

    /// Raises its level.
    fn upgrade(&self, game: &mut Game, #[anno(default = 1)] steps: u8) -> u8 {
        game.level += steps;
        game.level
    }

    fn end(&self) {}
}

#[anno::api(game = Game)]
impl Slot {
    #[anno(get)]
    fn number(&self) -> u8 {
        self.number
    }
}

#[anno::api(game = Game)]
impl Priced {
    #[anno(get)]
    fn is_free(&self) -> bool {
        self.price == 0
    }

    fn price_of(&self, count: u32) -> u32 {
        self.price * count
    }
}

#[anno::api(game = Game)]
impl Body {
    fn stop(&mut self) {
        self.at = Vec2::ZERO;
    }
}

#[anno::api(game = Game)]
impl Mood {
    #[anno(get)]
    fn is_calm(&self) -> bool {
        matches!(self, Self::Calm)
    }
}

fn loader(control: &str) -> Loader<Data> {
    let base = [
        ("info.json", r#"{"name": "base", "version": "1.0"}"#),
        (
            "settings.lua",
            "data:extend({{type = 'bool-setting', name = 'hints', setting_type = 'runtime-per-user', default_value = true}})",
        ),
        ("data.lua", "data.gun.cannon = {price = 5, drain = '2kW', mount = {number = 1}}"),
        ("control.lua", control),
    ];
    let base = Source::embedded(base.map(|(path, text)| (path, text.to_owned())));
    Loader::new().source(base).settings(true).runtime::<Event, Game>().world::<Components>()
}

fn page() -> String {
    loader("").reference("towers", Some(&loader("").load().unwrap().data))
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn the_language_server_knows_the_whole_interface() {
    let client =
        "script.on_event('tick', function() game.draw(settings.player.hints.value and 'hint' or '') end)";
    Workspace::new(loader("")).file("client.lua", client).assert_flags(SCRIPT);
}

/// So the definitions describe what the game really does.
#[test]
fn the_lines_that_the_language_server_accepts_run_and_the_others_fail() {
    let play = |wrong_line: Option<&str>| {
        let lines = SCRIPT.lines().filter(|line| !line.contains("-- flagged") || Some(*line) == wrong_line);
        let mods = loader(&lines.collect::<Vec<_>>().join("\n")).on_print(|_, _| {}).load()?.into_shared();
        let mut runtime = Runtime::<Event, Game, hecs::World>::with_world::<Components>(&mods)?;
        let (mut game, mut world) = (Game::default(), hecs::World::new());
        runtime.start((&mut game, &mut world))?;
        let mut shot = Event::BeforeShot { tower: Tower::default(), damage: 8, pause: Duration::ZERO };
        runtime.ask((&mut game, &mut world), &mut shot).map(|()| shot)
    };
    let shot = play(None).unwrap_or_else(|report| panic!("{report}"));
    assert!(matches!(shot, Event::BeforeShot { damage: 4, pause, .. } if pause.as_secs() == 2));
    for line in SCRIPT.lines().filter(|line| line.contains("-- flagged")) {
        assert!(play(Some(line)).is_err(), "{line}");
    }
}

#[test]
fn the_reference_describes_the_whole_interface() {
    let page = page();
    assert_links_lead_somewhere(&page);
    let article =
        |id: &str| between(&page, &format!("<article id=\"{id}\""), "</article>").next().unwrap().to_owned();
    for (id, phrases) in [
        (
            "game",
            &[
                "tickintegerread-onlyHow many ticks",
                "game.build(gun)returns Towernot in client.lua",
                "Tables\ngame.map\n",
            ][..],
        ),
        ("game", &["game.draw(text)only in client.luaDraws <b>text</b>."]),
        (
            "game.map",
            &["The ground.", "game.map.path(from, to)returns list of Vec2, then number; or only nil"],
        ),
        ("game.map.roads", &["game.map.roads.count()returns integer"]),
        ("entity", &["validbooleanread-only", "entity:push(by)"]),
        (
            "Tower",
            &[
                "gungun prototype or nilread-only",
                "levelintegerwritableAn integer from 1 to 5.",
                "Tower:upgrade(steps)",
            ],
        ),
        (
            "Tower",
            &[
                "the methods and properties of Site",
                "Tower[\"end\"](self)",
                "Comes from\ngame.buildevent \"before_shot\"",
            ],
        ),
        ("Slot", &["numberintegerread-only", "In data scripts", "numberintegerdefault 0"]),
        ("kind.gun", &["the methods and properties of Priced"]),
        ("Body", &["Body:stop()not in client.lua"]),
        ("Vec2", &["vector:distance(other)"]),
        ("Watts", &["text:watts() gives the watts."]),
        ("events", &["\"tick\"the tick that timers count", "damageintegerwritableAn integer from 0 to 100."]),
        (
            "script",
            &[
                "script.after(ticks, handler, ...)",
                "handle:cancel()",
                "script.on_event(name, handler, filter)",
            ],
        ),
        ("client", &["Only for client scripts\ngame.draw"]),
        ("settings", &["settings.player.hints.value"]),
    ] {
        assert_says(&article(id), phrases);
    }
    assert!(!article("Tower").contains("secret"), "no script can see an object's fields");
}

#[test]
fn a_game_without_a_tick_is_not_told_of_timers() {
    #[derive(Reflect)]
    enum Turn {
        Ended,
    }

    struct Board;

    #[anno::api]
    impl Board {}

    let loader = Loader::<Data>::new().settings(true).runtime::<Turn, Board>();
    let page = loader.reference("game", None);
    assert_links_lead_somewhere(&page);
    for text in [page, loader.definitions()] {
        assert!(text.contains("script.raise") && !text.contains("script.after"));
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn search_finds_methods_and_properties_and_each_page_fits_a_phone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("index.html"), page()).unwrap();
    let script = "seen.found = ['tower:upgrade()', 'entity.valid', 'game.map.path', 'game.tick', 'cancel'].map((it) => searchFor(it)[0]);
        await open('kind.gun');
        seen.inherited = texts('.shown details h3 > a');
        seen.tooWide = [];
        for (const { id } of all('article:not(#missing)')) {
          await open(id);
          if (document.documentElement.scrollWidth > innerWidth) seen.tooWide.push(id);
        }";
    let found = ["Tower:upgrade", "entity.valid", "game.map.path", "game.tick", "handle:cancel"];
    assert_seen(
        &visit(folder.path(), script, PHONE, false),
        &json!({"found": found, "inherited": ["price"], "tooWide": [], "errors": []}),
    );
}
