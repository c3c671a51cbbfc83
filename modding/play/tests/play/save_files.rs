//! The bytes of a save: frozen ones of each version, and damaged ones.

use anno::runtime::{Runtime, Save};

use crate::game::{self, Diary, Forger};
use crate::saves::{Bag, Event, load, saved};
use crate::tower::{self, Peer};

const CONTROL: &str = "script.on_init(function()
  storage.ring = setmetatable({1, 2.5, 'three', true, 0 / 0, '\\xff', prototypes.item.a}, {})
  storage.ring[storage.ring] = math.random(1000)
end)";

fn refusal(bytes: &[u8]) -> String {
    Save::from_bytes(bytes).unwrap_err().iter().next().unwrap().message().into()
}

#[test]
fn a_save_of_version_1_opens_whole() {
    let frozen = Save::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/v1/bag.save")).unwrap();
    assert_eq!(Vec::from_iter(frozen.mods()), [("base", "1.0.0")]);
    let checksum = |save: &Save| {
        let mut runtime = Runtime::<Event, Bag>::new(&load("a b", &[("control.lua", CONTROL)])).unwrap();
        let restored = runtime.restore(save).unwrap();
        assert!(restored.report.is_empty());
        runtime.checksum(&restored.game).unwrap()
    };
    assert_eq!(checksum(&frozen), checksum(&saved(CONTROL)));
    assert_eq!(frozen.to_value().unwrap().get("game").unwrap().get("hand").unwrap().as_str(), Some("b"));
}

#[test]
fn a_save_of_version_1_knows_the_tables_that_its_script_made_on_loading() {
    const MOVING: &str = "local first, second, kind = {1}, {2}, {}
        storage.first, storage.second = first, setmetatable(second, kind)
        script.on_init(function() storage.first, storage.second = second, nil end)
        script.on_event('tick', function()
          assert(storage.first == second and storage.second == nil and first[1] == 1 and getmetatable(second) == kind)
        end)";
    let frozen = Save::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/v1/moved.save")).unwrap();
    let mut runtime = Runtime::<Event, Bag>::new(&load("a b", &[("control.lua", MOVING)])).unwrap();
    let mut bag = runtime.restore(&frozen).unwrap().game;
    runtime.emit(&mut bag, &Event::Tick).unwrap();
}

#[test]
fn every_cut_and_every_changed_byte_is_refused_with_its_cause() {
    let whole = saved(CONTROL).as_bytes().to_vec();
    assert_eq!(refusal(&[]), "the save is empty");
    for len in 1..whole.len() {
        assert!(refusal(&whole[..len]).starts_with("the save is cut short"), "{len}");
    }
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        let cause = if at == 5 { "from a newer release: it has version 18" } else { "damaged" };
        assert!(refusal(&bytes).contains(cause), "{at}: {}", refusal(&bytes));
    }
    assert!(refusal(&[&whole[..], b"\n"].concat()).contains("should end after"));
    assert!(refusal(b"{}").contains("not a save"));
}

/// A peer can send any bytes, with hashes that match.
#[test]
fn a_forged_save_is_refused_or_restored_without_a_crash() {
    let cases = std::env::var("ANNO_SAVE_CASES").map_or(600, |count| 10 * count.parse::<usize>().unwrap());
    let (mut forger, mut random, mut outcomes) = (Forger::new(), fastrand::Rng::with_seed(16), [0; 2]);
    for _ in 0..cases {
        let edits: Vec<_> = (0..4 * random.usize(1..3)).map(|_| random.u8(..)).collect();
        outcomes[usize::from(forger.opens_after(&edits))] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > cases / 50), "{outcomes:?}");
}

#[test]
fn a_save_of_version_2_opens_whole() {
    let file = |name: &str| format!("{}/tests/v2/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = |name: &str| std::fs::read_to_string(file(name)).unwrap();
    let mods = game::mods_with(&text("control.lua"), &text("things.lua"));
    let (mut never_saved, mut diary) = (game::runtime(&mods), Diary::default());
    never_saved.start(&mut diary).unwrap();
    (0..9).for_each(|_| never_saved.emit(&mut diary, &game::Event::Tick).unwrap());

    let mut runtime = game::runtime(&mods);
    let mut restored = runtime.restore(&Save::read(file("everything.save")).unwrap()).unwrap();
    assert!(restored.report.is_empty(), "{}", restored.report);
    for _ in 0..9 {
        never_saved.emit(&mut diary, &game::Event::Tick).unwrap();
        runtime.emit(&mut restored.game, &game::Event::Tick).unwrap();
    }
    assert!(diary.lines.len() > 200 && diary.lines == restored.game.lines);
}

#[test]
fn a_save_of_version_2_has_its_tasks_objects_settings_and_order() {
    let file = |name: &str| format!("{}/tests/v2/{name}", env!("CARGO_MANIFEST_DIR"));
    let settings = "data:extend{{type = 'int-setting', name = 'rate', setting_type = 'runtime-global', default_value = 1}}";
    let control = std::fs::read_to_string(file("tasks.lua")).unwrap();
    let mods = tower::loader(&[&control], &[("settings.lua", settings)]).load().unwrap().into_shared();
    let mut never_saved = Peer::start(&mods).unwrap();
    never_saved.runtime.set_setting((&mut never_saved.game, &mut never_saved.world), "rate", 7).unwrap();
    never_saved.play(5);

    let mut peer = Peer::new(&mods);
    let restored = peer.runtime.restore(&mut peer.world, &Save::read(file("tasks.save")).unwrap()).unwrap();
    assert_eq!(restored.report.warning_count(), 0, "{}", restored.report);
    peer.game = restored.game;
    let log = peer.play(6);
    assert_eq!(log, never_saved.play(6));
    tower::assert_has(log, &["beat2 spot100/95@17 94 0 |", "late", "nest 90 0 |"]);
}

#[test]
fn a_tool_can_read_the_scripts_objects() {
    let value = saved("script.on_init(function() storage.word = 'kept' end)").to_value().unwrap();
    assert!(anno::json::to_string(value.get("scripts").unwrap()).unwrap().contains(r#"[["word","kept"]]"#));
}

#[cfg(unix)]
#[test]
fn the_cache_is_replaced_as_a_save_is() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [link, target, pipe] = ["link", "target", "pipe"].map(|name| folder.path().join(name));
    let loader = anno::mods::Loader::<crate::Data>::new()
        .source(anno::mods::Source::embedded([("info.json", crate::INFO)]));
    let notes = |file| loader.clone().cache(file, "1").load().unwrap().warnings.to_string();
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    notes(&link);
    assert!(link.is_symlink() && fs::read(&target).unwrap() != b"old");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert!(notes(&pipe).contains("it is a pipe"));
}
