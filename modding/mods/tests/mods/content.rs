//! What a game can choose about content files, and about the kinds that mods add.

use std::collections::BTreeMap;

use anno::mods::{Content, Loader};
use anno::{Prototypes, Reflect, Value};

use crate::base;

#[derive(Debug, Default, PartialEq, Reflect)]
struct Thing {
    #[anno(alias = "mass")]
    weight: u8,
}

#[derive(Debug, Default, Reflect)]
struct Weapons {
    gun: Prototypes<Thing>,
}

#[derive(Debug, Reflect)]
#[anno(allow_unknown("sound"))]
struct Game {
    tool: Prototypes<Thing>,
    food: Prototypes<Thing>,
    weapons: Weapons,
    levels: Vec<u8>,
}

fn content() -> Content {
    Content::new(["*.json"]).kind_key("kind").name_key("id").parent_key("from").abstract_key("template")
}

fn load<T: Reflect + Send>(content: Content, files: &[(&'static str, &'static str)]) -> Result<T, String> {
    let loader = Loader::new().source(base(files)).content(content).deny_warnings(true);
    loader.load().map(|loaded| loaded.data).map_err(|report| report.to_string())
}

#[test]
fn the_game_names_the_keys_and_relates_kinds() {
    let file = [(
        "a.json",
        r#"[{"kind": "tool", "template": "heavy", "mass": 9},
            {"kind": "food", "id": ["pie", "tart"], "from": "heavy"},
            {"kind": "tool", "id": "saw", "from": "heavy", "weight": 2},
            {"kind": "sound"}]"#,
    )];
    let game: Game = load(content().related_kinds(["tool", "food"]), &file).unwrap();
    assert_eq!([game.food["pie"].weight, game.food["tart"].weight, game.tool["saw"].weight], [9, 9, 2]);
    assert_eq!(game.tool.len(), 1);
    assert!(load::<Game>(content(), &file).unwrap_err().contains("no food is named \"heavy\""));
}

#[test]
fn modifiers_are_plain_keys_until_they_are_turned_on() {
    let file = [("a.json", r#"{"tool": {"saw": {"relative": {"weight": 1}}}}"#)];
    assert!(load::<Game>(content(), &file).unwrap_err().contains("tool.saw.relative: unknown key"));
    assert_eq!(load::<Game>(content().modifiers(true), &file).unwrap().tool["saw"].weight, 1);
}

#[test]
fn nested_kinds_and_plain_values_load_too() {
    let files = [
        ("a.json", r#"{"weapons": {"gun": {"colt": {"weight": 1}}}, "levels": [1, 2]}"#),
        ("b.json", r#"{"weapons": {"gun": {"uzi": {"from": "colt"}}}}"#),
    ];
    let game: Game = load(content(), &files).unwrap();
    assert_eq!((game.weapons.gun.len(), game.weapons.gun["uzi"].weight, game.levels), (2, 1, vec![1, 2]));
}

#[test]
fn a_kind_that_is_passed_over_is_there_for_scripts_and_a_misspelt_one_is_caught() {
    let script = |source| load::<Game>(content(), &[("data.lua", source)]);
    assert!(script("data.sound.beep = {} data:extend{{type = 'sound', name = 'boop'}}").is_ok());
    assert!(
        script("data:extend{{type = 'tol', name = 'saw'}}").unwrap_err().contains("did you mean `tool`?")
    );
}

#[test]
fn rest_on_the_root_keeps_the_kinds_that_mods_add() {
    #[derive(Debug, Reflect)]
    struct Open<V> {
        tool: Prototypes<Thing>,
        #[anno(rest)]
        others: BTreeMap<String, Prototypes<V>>,
    }
    let script = [("data.lua", "data:extend{{type = 'spell', name = 'fire', weight = 1}}")];
    assert_eq!(load::<Open<Thing>>(content(), &script).unwrap().others["spell"]["fire"], Thing { weight: 1 });

    let nameless = [("a.json", r#"[{"kind": "speech", "text": "hi"}]"#)];
    assert!(load::<Open<Value>>(content(), &nameless).unwrap_err().contains("needs its name as `id`"));
    let open: Open<Value> = load(content().number_unnamed(true), &nameless).unwrap();
    assert_eq!(open.others["speech"]["__base__/a.json#1"].get("text"), Some(&"hi".into()));
}

#[test]
fn a_wrong_glob_is_the_games_fault() {
    assert!(load::<Game>(Content::new(["[a"]), &[]).unwrap_err().contains("the game's set-up failed"));
}

#[test]
fn settings_can_be_stored_and_keep_those_of_other_mods() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mod-settings.json");
    std::fs::write(&file, r#"{"runtime-global": {"of-another-mod": {"value": "x"}}}"#).unwrap();
    let declared = "data:extend{{type = 'int-setting', name = 'size', default_value = 1}}";
    let loader = Loader::<Game>::new()
        .source(base(&[("settings.lua", declared)]))
        .source(anno::mods::Source::all_in(folder.path()))
        .prelude("data.tool.hand = {}");
    assert!(
        loader.clone().set("size", 2).load().unwrap_err().to_string().contains("this game has no settings")
    );

    let loader = loader.settings(true);
    std::fs::write(&file, loader.clone().set("size", 2).load().unwrap().settings.to_json()).unwrap();
    let settings = loader.load().unwrap().settings;
    assert_eq!(settings.get("size").unwrap().value, 2.into());
    assert!(settings.to_json().contains("of-another-mod"));
}

#[test]
fn an_unknown_kind_gives_no_follow_on_error_from_the_roots_validator() {
    #[derive(Debug, Reflect)]
    #[anno(validate = |data: &Data| data.tool.get("axe").map(drop).ok_or("there is no axe"))]
    struct Data {
        tool: Prototypes<Thing>,
    }
    let source = anno::mods::Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
        ("data.lua", "data.tools = {axe = {}}\ndata.tool.saw = {colour = 1}"),
    ]);
    let report = Loader::<Data>::new().source(source).load().err().unwrap();
    assert_eq!((report.error_count(), report.warning_count()), (1, 1), "{report}");
    assert!(report.to_string().contains("unknown kind"), "{report}");
}
