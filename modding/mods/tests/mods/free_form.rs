//! Free-form values, free keys and flattened enums in a game's data.

use std::collections::BTreeMap;

use anno::mods::{Content, Loader, Manifest};
use anno::{Prototypes, Reflect, Value};

use crate::base;

#[derive(Debug, Reflect)]
struct Game {
    style: Prototypes<Value>,
    #[anno(rest)]
    added: BTreeMap<String, Prototypes<Value>>,
}

fn loader(data: &'static str) -> Loader<Game> {
    Loader::new().source(base(&[("data.lua", data)]))
}

#[test]
fn a_dump_of_integer_keys_and_infinity_reads_back_to_the_same_checksum() {
    let game = loader("data.style.a = {[7] = 3, ['7'] = 4, reach = math.huge}").load().unwrap().data;
    let dump = anno::json::to_string_pretty(&game).unwrap();
    let again: Game = anno::json::from_str(&dump).unwrap();
    assert_eq!(anno::checksum::of(&again), anno::checksum::of(&game));
    let as_content =
        Loader::<Game>::new().source(base(&[("a.json", dump.leak())])).content(Content::new(["*.json"]));
    assert_eq!(anno::diff(&as_content.load().unwrap().data, &game), []);
}

#[test]
fn a_manifest_from_version_1_differs_only_in_the_integer_keys() {
    let manifest = |data| loader(data).load().unwrap().manifest();
    // Version 1 counted the key 7 as "7", so this is its manifest of the data below.
    let released = manifest("data.style.a = {['7'] = 3} data.style.b = {['7'] = 3}").to_json();
    assert!(!released.contains("version_1"));
    let ours = manifest("data.style.a = {[7] = 3} data.style.b = {[7] = 4}").to_json();
    let [released, ours] = [released, ours].map(|json| Manifest::from_json(json.as_bytes()).unwrap());
    let lines: Vec<_> = released.diff(&ours).iter().map(ToString::to_string).collect();
    assert!(
        lines[0].starts_with("style.a: differs only in whether keys are integers or strings"),
        "{lines:?}"
    );
    assert_eq!(lines[1..], ["style.b: differs"]);
}

#[test]
fn a_kind_one_letter_from_a_declared_one_is_kept_with_a_warning() {
    let loaded = loader("\ndata.stile = {a = 1} data.sound = {}").locate_warnings(true).load().unwrap();
    let warnings = loaded.warnings.to_string();
    assert!(warnings.starts_with("warning: stile: unknown key, kept as a free one"), "{warnings}");
    assert!(warnings.contains("did you mean `style`?") && warnings.contains("data.lua:2"), "{warnings}");
    assert_eq!((loaded.warnings.warning_count(), loaded.data.added.len()), (1, 2));
}

#[test]
fn the_tag_of_a_flattened_enum_may_be_the_key_that_files_a_prototype() {
    #[derive(Debug, PartialEq, Reflect)]
    #[anno(tag = "type", rename_all = "snake_case")]
    enum Sort {
        Gun { range: u8 },
    }
    #[derive(Debug, Reflect)]
    struct Weapon {
        #[anno(flatten)]
        sort: Sort,
    }
    #[derive(Debug, Reflect)]
    struct Armoury {
        gun: Prototypes<Weapon>,
    }
    let source = base(&[("data.lua", "data:extend{{type = 'gun', name = 'a', range = 3}}")]);
    let loaded = Loader::<Armoury>::new().source(source).deny_warnings(true).load().unwrap();
    assert_eq!(loaded.data.gun["a"].sort, Sort::Gun { range: 3 });
}
