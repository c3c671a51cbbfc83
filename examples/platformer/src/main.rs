//! `cargo run -p platformer -- COMMAND`
//!
//! | Command | Does |
//! |---|---|
//! | `play [MODS]` | opens a window; it needs `--features window` |
//! | `lockstep` | plays a server and two clients, and then finds a desync |
//! | `rollback` | plays through ggrs: its sync test, and two peers over UDP on loopback |
//! | any other | the modder's command line, such as `check`, `test` or `run --console base` |

use std::process::ExitCode;

use anno::mods::cli;
use hecs::World;
use platformer::autopilot::Recording;
use platformer::data::{Components, Sprite, loader};
use platformer::game::Game;
use platformer::{MODS, Outcome, lockstep, rollback};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let outcome = match arguments.next().unwrap_or_default().to_str() {
        Some("play") => play(arguments.next().unwrap_or(MODS.into()).as_ref()),
        Some("lockstep") => lockstep::run(),
        Some("rollback") => roll_back(),
        _ => return cli::run_game_with_world::<Game, World, Components<Sprite>>("platformer", loader(MODS)),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(feature = "window")]
use platformer::window::play;

#[cfg(not(feature = "window"))]
fn play(_: &std::path::Path) -> Outcome {
    Err("this build has no window; run `cargo run -p platformer --features window -- play`".into())
}

fn roll_back() -> Outcome {
    let mods = loader(MODS).load()?.into_shared();
    let recording = Recording::of(&mods)?;
    println!("sync test: {}", rollback::sync_test(&mods, &recording)?);
    for (number, undone) in (1..).zip(rollback::over_udp(&mods, &recording)?) {
        println!("UDP, player {number}: {undone}");
    }
    println!("each had the checksums of a game that never goes back, for {} ticks", recording.inputs.len());
    Ok(())
}
