//! Sessions of ggrs. Each fails by itself unless every tick has the checksum of a game that never goes back.

use std::sync::LazyLock;

use platformer::MODS;
use platformer::autopilot::Recording;
use platformer::data::{Mods, Sprite, loader};
use platformer::rollback::{Undone, over_udp, sync_test};

static RECORDED: LazyLock<(Mods<Sprite>, Recording)> = LazyLock::new(|| {
    let mods = loader(MODS).load().unwrap().into_shared();
    let recording = Recording::of(&mods).unwrap();
    (mods, recording)
});

#[track_caller]
fn assert_eventful(undone: &Undone) {
    assert!(undone.spawns >= 10 && undone.despawns >= 10 && undone.timers >= 10, "{undone}");
}

#[test]
fn the_sync_test_goes_back_in_every_frame() {
    let (mods, recording) = &*RECORDED;
    let undone = sync_test(mods, recording).unwrap();
    let frames = recording.inputs.len() - 8;
    assert_eq!((undone.rollbacks, undone.ticks), (frames, frames * 7));
    assert_eventful(&undone);
}

#[test]
fn two_peers_over_udp_mend_their_wrong_guesses() {
    let (mods, recording) = &*RECORDED;
    for undone in over_udp(mods, recording).unwrap() {
        assert!(undone.rollbacks >= 50 && undone.ticks >= 200, "{undone}");
        assert_eventful(&undone);
    }
}

#[test]
fn a_session_with_other_input_fails() {
    let (mods, Recording { inputs, checksums }) = &*RECORDED;
    let mut recording = Recording { inputs: inputs[..30].into(), checksums: checksums[..30].into() };
    recording.inputs[20][0] = 0;
    let error = over_udp(mods, &recording).unwrap_err().to_string();
    assert!(error.starts_with("after 21 ticks, the game differs"), "{error}");
}
