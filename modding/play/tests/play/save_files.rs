//! The bytes of a save: frozen ones of version 1, and damaged ones.

use anno::runtime::{Runtime, Save};
use twox_hash::XxHash3_64;

use crate::saves::{Bag, Event, load, saved};

const CONTROL: &str = "script.on_init(function()
  storage.ring = setmetatable({1, 2.5, 'three', true, 0 / 0, '\\xff', prototypes.item.a}, {})
  storage.ring[storage.ring] = math.random(1000)
end)";
const HEAD_LEN: usize = 54;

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
fn a_forged_save_is_refused_or_restored_without_a_panic() {
    let (whole, mut random) = (saved(CONTROL).as_bytes().to_vec(), fastrand::Rng::with_seed(16));
    let (mut runtime, mut outcomes) =
        (Runtime::<Event, Bag>::new(&load("a b", &[("control.lua", CONTROL)])).unwrap(), [0; 2]);
    for _ in 0..3000 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(HEAD_LEN..bytes.len());
            bytes[at] = if random.bool() { random.u8(..9) } else { random.u8(..) };
        }
        for (hash_at, covered) in [(HEAD_LEN - 16, HEAD_LEN..bytes.len()), (HEAD_LEN - 8, 0..HEAD_LEN - 8)] {
            let hash = XxHash3_64::oneshot(&bytes[covered]);
            bytes[hash_at..hash_at + 8].copy_from_slice(&hash.to_le_bytes());
        }
        let restored = Save::from_bytes(bytes).and_then(|save| runtime.restore(&save));
        outcomes[usize::from(restored.and_then(|it| runtime.checksum(&it.game)).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 20), "{outcomes:?}");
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
