//! Runs the `factory` binary as a modder would.

mod blame;
mod choosing;
mod client;
mod commands;
mod console;
mod content;
mod dependencies;
mod determinism;
mod files;
mod first_hour;
#[path = "../../../examples/factory/game.rs"]
mod game;
mod limits;
mod machines;
mod mod_tests;
mod play;
mod profile;
mod remote;
mod replacing;
mod reports;
mod require;
mod sandbox;
mod saves;
mod scripts;
mod settings;
mod support;
mod templates;
mod tooling;
mod watch;
