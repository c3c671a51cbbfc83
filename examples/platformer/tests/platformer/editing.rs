//! Saving a mod's file while the game runs, as seen in what `client.lua` draws.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use platformer::MODS;
use platformer::live::Live;
use platformer::screen::Screen;
use tempfile::TempDir;

/// A rule whose effect shows in the first player's score.
const WAGE: &str =
    "script.on_event('tick', function() game.players[1].score = game.players[1].score + 1 end)";

/// A running game with a copy of the mods.
struct Session {
    mods: TempDir,
    live: Live,
}

impl Session {
    fn start() -> Self {
        let (mods, base) = (TempDir::new().unwrap(), Path::new(MODS).join("base"));
        fs::create_dir(mods.path().join("base")).unwrap();
        for file in ["info.json", "data.lua", "sprites.lua", "control.lua", "client.lua"] {
            fs::copy(base.join(file), mods.path().join("base").join(file)).unwrap();
        }
        Self { live: Live::start(mods.path()).unwrap(), mods }
    }

    /// Saves the game's own version of a file with one more line, and waits for the game to notice.
    fn append(&mut self, file: &str, line: &str) {
        let text = fs::read_to_string(Path::new(MODS).join("base").join(file)).unwrap();
        fs::write(self.mods.path().join("base").join(file), text + line).unwrap();
        let deadline = Instant::now() + Duration::from_secs(30);
        while !self.live.follow_edits() {
            assert!(Instant::now() < deadline, "the edit goes unnoticed");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Plays with no key held, and gives the first text that is drawn then.
    fn score_after(&mut self, ticks: u32) -> Option<String> {
        let mut screen = Screen::default();
        (0..ticks).for_each(|_| self.live.tick([0, 0]));
        self.live.draw(&mut screen);
        screen.texts.first().map(|score| score.text.clone())
    }

    fn report(&self) -> String {
        self.live.report.as_ref().map(ToString::to_string).unwrap_or_default()
    }
}

#[test]
fn an_edit_changes_the_running_game_and_its_timers_go_on() {
    let mut session = Session::start();
    assert_eq!(session.score_after(10).unwrap(), "00000");
    session.append("control.lua", WAGE);
    assert_eq!(session.score_after(200).unwrap(), "00200");
    assert_eq!(session.report(), "");
}

#[test]
fn a_broken_edit_is_reported_while_the_old_scripts_go_on() {
    let mut session = Session::start();
    session.append("control.lua", WAGE);
    let edits = [
        ("control.lua", "if then", "if then"),
        ("control.lua", "script.on_event('tock', print)", "tick"),
        ("data.lua", "data.entity.coin.sprite = 'con'", "coin"),
    ];
    for ((file, line, phrase), score) in edits.into_iter().zip(1..) {
        session.append(file, line);
        assert_eq!(session.score_after(1).unwrap(), format!("{score:05}"));
        let report = session.report();
        assert!(report.contains(file) && report.contains(phrase), "{report}");
    }
    session.append("control.lua", "");
    session.append("data.lua", "");
    assert_eq!((session.score_after(5).unwrap(), session.report()), ("00003".into(), String::new()));
}

#[test]
fn a_broken_client_script_is_reported_and_the_game_goes_on() {
    let mut session = Session::start();
    session.append("control.lua", WAGE);
    session.append("client.lua", "script.on_event('draw', function() game.players[1].score = 9000 end)");
    session.score_after(1);
    assert_eq!(session.score_after(1).unwrap(), "00002");
    assert!(session.report().contains("client.lua"), "{}", session.report());
}
