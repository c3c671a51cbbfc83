//! Runs the `factory` binary as a modder would.

mod blame;
mod commands;
mod dependencies;
mod determinism;
mod files;
#[path = "../../../examples/factory/game.rs"]
mod game;
mod limits;
mod reports;
mod require;
mod sandbox;
mod scripts;
mod support;
mod tooling;
mod watch;
