//! No change to a save crashes the game that restores it and plays on.
#![no_main]

#[allow(dead_code, reason = "the rest is for the tests")]
#[path = "../../modding/play/tests/play/game.rs"]
mod game;

thread_local!(static FORGER: std::cell::RefCell<game::Forger> = game::Forger::new().into());

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    FORGER.with_borrow_mut(|forger| forger.opens_after(edits));
});
