//! The real Lua language server, on our definitions.

use std::fs;
use std::path::Path;

use anno::ecs::EntityHandle;
use anno::mods::{Loader, Source};
use anno::{Prototypes, Ref, Reflect};
use anno_tests::{cataclysm, corpus, freedroid};

use crate::language_server::Workspace;
use crate::{factory, play, reference, shapes, zoo};

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn the_base_and_sample_mods_are_clean_and_mistakes_are_flagged() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/factory");
    let loader = factory::loader().source(Source::all_in(example.join("mods")));
    let workspace = Workspace::new(loader.runtime::<play::Event, play::Game>());
    copy(&example.join("base"), &workspace.0.path().join("base"));
    copy(&example.join("mods"), workspace.0.path());
    assert_eq!(workspace.check(), [""; 0]);

    let page = factory::loader().runtime::<play::Event, play::Game>();
    let page = page.reference("factory", Some(&page.load().unwrap().data));
    let examples: String =
        reference::data_examples(&page).values().map(|script| format!("do\n{script}\nend\n")).collect();
    workspace.file("examples.lua", &examples).assert_flags(include_str!("factory_mistakes.lua"));
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn the_world_and_its_components_are_typed() {
    #[derive(Reflect)]
    struct Weapon {
        damage: u32,
    }

    #[derive(Clone, Default, Reflect)]
    struct Position {
        x: f64,
        y: f64,
    }

    #[derive(Clone, Reflect)]
    struct Hunter {
        holds: Option<Ref<Weapon>>,
        prey: Option<EntityHandle>,
        route: Vec<Position>,
    }

    #[derive(Clone, Reflect)]
    enum Mood {
        Calm,
        Angry { at: Position },
    }

    anno::ecs::components! {
        struct Components {
            position: Position,
            hunter: Hunter,
            mood: Mood,
        }
    }

    #[derive(Reflect)]
    struct Data {
        weapon: Prototypes<Weapon>,
        entity: Prototypes<Components>,
    }

    #[derive(Reflect)]
    #[anno(tag = "type", rename_all = "kebab-case")]
    enum Event {
        WasHit { victim: Option<EntityHandle>, at: Position },
        End,
    }

    struct Game;

    #[anno::api]
    impl Game {
        fn distance(_from: hecs::Entity, _to: Position, #[anno(default = 1)] _end: u8) -> f64 {
            0.0
        }

        fn arm(_weapon: Ref<Weapon>) -> Option<hecs::Entity> {
            None
        }
    }

    let loader = Loader::<Data>::new().runtime::<Event, Game>().world::<Components>();
    let page = loader.reference("game", None);
    reference::assert_links_lead_somewhere(&page);
    for phrase in
        ["world:find(name, ...)", "game.arm(weapon)returns entity or nil", "victimEntityHandlemay be nil"]
    {
        assert!(reference::text_of(&page).contains(phrase), "{phrase}");
    }
    Workspace::new(loader).assert_flags(include_str!("world_mistakes.lua"));
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn every_spelling_is_clean_and_docs_declare_nothing() {
    let mistakes = "data['odd kind</a>'].a.injected = 1\n\
        data.animal.b = { diet = {}, gait = 'Run' }\n\
        data.animal.c = { diet = {}, corners = { { 0, 0 }, { 1, 'x' } } }\n\
        data.trick.d = {}";
    let workspace = Workspace::new(zoo::loader()).file("data.lua", zoo::SCRIPT).file("bad.lua", mistakes);
    let expected = ["1 inject-field", "2 assign-type-mismatch", "3 assign-type-mismatch", "4 missing-fields"];
    assert_eq!(workspace.check(), expected.map(|problem| format!("bad.lua:{problem}")));
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn tags_numbers_and_free_keys_are_checked() {
    let mistakes = "data.tool.a = { facing = 6, orders = {} }\n\
        data.tool.b = { label = 'bbbbb', orders = {}, facing = 'North' }\n\
        data.tool.c = { label = 'ccccc', orders = {}, facing = 0, burner = { type = 'Void' } }";
    let workspace =
        Workspace::new(shapes::loader()).file("data.lua", shapes::SCRIPT).file("bad.lua", mistakes);
    let expected = ["1 missing-fields", "2 assign-type-mismatch", "3 assign-type-mismatch"];
    assert_eq!(workspace.check(), expected.map(|problem| format!("bad.lua:{problem}")));
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn extend_is_checked_beside_a_kind_that_takes_any_key() {
    #[derive(Reflect)]
    struct Item {
        r#type: String,
        stack_size: u8,
    }

    #[derive(Reflect)]
    #[anno(allow_unknown)]
    struct Style {
        font: String,
    }

    #[derive(Reflect)]
    struct Data {
        item: Prototypes<Item>,
        style: Prototypes<Style>,
    }

    Workspace::new(Loader::<Data>::new()).assert_flags(
        "data:extend({ { type = 'item', name = 'a', stack_size = 1 }, { type = 'style', name = 'b', free = {} } })
        data:extend({ { type = 'item', name = 'a', stack_size = 'x' } }) -- flagged: assign-type-mismatch
        data:extend({ { type = 'style', name = 'b', font = 1 } }) -- flagged: assign-type-mismatch
        data:extend({ { type = 'itme', name = 'a' } }) -- flagged: assign-type-mismatch
        data.item.c = { type = 'tool' }
        data.style.b.free = 1",
    );
}

#[test]
#[ignore = "needs ANNO_CORPUS, and lua-language-server on PATH"]
fn real_games_examples_are_clean() {
    fn check<T: Reflect + Send>(data: T) {
        let scripts = reference::data_examples(&Loader::new().reference("game", Some(&data)));
        let script: Vec<_> = scripts.values().map(|script| format!("do\n{script}\nend")).collect();
        assert_eq!(Workspace::new(Loader::<T>::new()).file("data.lua", &script.join("\n")).check(), [""; 0]);
    }
    check::<freedroid::Data>(freedroid::load(&corpus()).unwrap());
    check::<cataclysm::Data>(cataclysm::load(&corpus()).unwrap());
}

#[test]
fn definitions_are_lua_that_holds_the_docs() {
    let definitions = zoo::loader().root("data.raw").definitions();
    anno::lua::mlua::Lua::new().load(&definitions).exec().unwrap();
    for part in [
        "--- Hit points.\n---\n--- An integer from 1 to 99. Also read as \"hp\". Default: `10`.\n---@field hp? integer\n",
        "--- \\@field injected string\n",
        "---| \"stroll\" # On foot.\n",
        "---@type function\nhungry = nil\n",
        "function data.raw:extend(",
    ] {
        assert!(definitions.contains(part), "no {part:?} in:\n{definitions}");
    }
}
