//! Holds what the tooling generates against a real validator, language server and browser.

mod browser;
#[path = "../tools/chromium.rs"]
mod chromium;
mod content_schema;
mod editor;
mod flattened_enums;
#[path = "../../../examples/factory/game.rs"]
mod game;
mod interface;
#[path = "../tools/language_server.rs"]
mod language_server;
mod library_types;
mod manifest;
#[path = "../../../examples/factory/play.rs"]
mod play;
mod reference;
mod schema;
mod shapes;
mod zoo;

use game as factory;
