//! Manifests, and their version 1 format.

use anno::mods::{Loader, Manifest, Source};
use anno::{Prototypes, Reflect, checksum};
use anno_tests::{cataclysm, corpus, freedroid};

use crate::zoo;

fn manifest<T: Reflect + Send>(loader: &Loader<T>) -> Manifest {
    let loaded = loader.load().unwrap();
    Manifest::new(&loaded.data, &loaded.mods)
}

fn lines(left: &Manifest, right: &Manifest) -> Vec<String> {
    left.diff(right).iter().map(ToString::to_string).collect()
}

/// Never edit this file: it stands for those that players have saved.
const VERSION_1: &str = include_str!("../../formats/v1/manifest.json");

#[test]
fn a_version_1_manifest_still_opens_and_matches() {
    #[derive(Reflect)]
    struct Item {
        stack_size: u16,
        #[anno(checksum(omit))]
        icon: String,
    }
    #[derive(Reflect)]
    struct Data {
        item: Prototypes<Item>,
        gravity: f64,
    }
    let today = manifest(&Loader::<Data>::new().source(Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1.2.0"}"#),
        (
            "data.lua",
            "data.gravity = 9.8 data.item.gear = {stack_size = 50, icon = 'g'} data.item['iron plate'] = {}",
        ),
    ])));
    assert_eq!(today.to_json(), VERSION_1.trim_end().replace("\r\n", "\n"));
    assert_eq!(Manifest::from_json(VERSION_1.as_bytes()).unwrap(), today);
}

#[test]
fn a_file_opens_as_windows_saves_it_and_with_keys_from_a_later_release() {
    let clean = Manifest::from_json(VERSION_1.as_bytes()).unwrap();
    let crlf = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let utf16: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [crlf.into_bytes(), utf16, VERSION_1.replacen('{', r#"{"game": "x","#, 1).into_bytes()] {
        assert_eq!(Manifest::from_json(&file).unwrap(), clean);
    }
}

#[test]
fn a_bad_file_names_the_cause() {
    for (file, cause) in [
        (r#"{"anno_manifest": 2, "mods": 7}"#.into(), "format version 2"),
        ("{}".into(), "not a manifest"),
        (VERSION_1.replace("\"gear\": \"", "\"gear\": \"0"), "16 hex digits"),
        (VERSION_1.replace("\"mods\"", "\"nods\""), "mods"),
    ] {
        let message = Manifest::from_json(file.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    for cut in 0..VERSION_1.trim_end().len() {
        assert!(Manifest::from_json(&VERSION_1.as_bytes()[..cut]).is_err());
    }
}

#[test]
fn a_diff_names_mods_prototypes_and_other_values() {
    let script = "data.animal.hare = nil data.price['big ticket'] = 9 data.food.hay.energy = 1 \
        data.wing.cage.barn.holds = 'hay' data.keepers = 1";
    let (ours, theirs) =
        (manifest(&zoo::loader()), manifest(&zoo::with_script(zoo::loader(), "cheap", "0.2.0", script)));
    let expected = [
        "mod cheap: (absent) -> 0.2.0",
        "animal.hare: only in the first",
        "food.hay: differs",
        "keepers: differs",
        "price[\"big ticket\"]: only in the second",
        "wing.cage.barn: differs",
    ];
    assert_eq!(lines(&ours, &theirs), expected);
    assert_ne!(ours.checksum(), theirs.checksum());
}

#[test]
fn what_the_checksum_passes_over_is_no_mismatch() {
    let changes = "data.sound.baa = 'x' data.motto = 'x' data.animal.yak.colors = {} data.food.HAY, data.food.hay = data.food.hay";
    let theirs = manifest(&zoo::with_script(
        zoo::bare_loader(),
        "base",
        "1.1.0",
        &format!("{}{changes}", zoo::SCRIPT),
    ));
    let ours = manifest(&zoo::loader());
    assert_eq!(lines(&ours, &theirs), ["mod base: 1.0.0 -> 1.1.0"]);
    assert_eq!(ours.checksum(), theirs.checksum());
}

#[test]
fn load_order_shows_and_a_strangers_names_stay_text() {
    let with_mods = |mods: &[&str]| {
        let mut file: serde_json::Value = serde_json::from_str(VERSION_1).unwrap();
        file["mods"] = mods.iter().map(|name| serde_json::json!({"name": name, "version": "1"})).collect();
        Manifest::from_json(file.to_string().as_bytes()).unwrap()
    };
    let found = lines(&with_mods(&["a", "b"]), &with_mods(&["b", "\x1b[2J", "a"]));
    assert_eq!(found, ["mod \\u{1b}[2J: (absent) -> 1", "the mods ran in different orders"]);
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn one_changed_prototype_of_a_real_game_is_found() {
    fn check<T: Reflect + Clone>(ours: T, remove: impl Fn(&mut T) -> String) {
        let mut theirs = ours.clone();
        let path = remove(&mut theirs);
        let sent = Manifest::from_json(Manifest::new(&theirs, &[]).to_json().as_bytes()).unwrap();
        assert_eq!(sent.checksum(), checksum::of(&theirs));
        assert_eq!(lines(&Manifest::new(&ours, &[]), &sent), [format!("{path}: only in the first")]);
        assert_eq!(
            anno::diff(&ours, &theirs).iter().map(|found| found.path().to_string()).collect::<Vec<_>>(),
            [path]
        );
    }
    fn remove_one<T: Reflect>(kind: &str, prototypes: &mut Prototypes<T>) -> String {
        let name = prototypes.iter().next().unwrap().0.to_owned();
        prototypes.remove(&name);
        anno::Path::from_iter([kind, &name].map(anno::Segment::Name)).to_string()
    }
    check(freedroid::load(&corpus()).unwrap(), |data| remove_one("droid", &mut data.droid));
    check(cataclysm::load(&corpus()).unwrap(), |data| remove_one("monster", &mut data.monster));
}
