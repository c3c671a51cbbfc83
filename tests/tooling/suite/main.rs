//! Holds what the tooling generates against a real validator, language server and browser.

mod browser;
mod editor;
#[path = "../../../examples/factory/game.rs"]
mod factory;
mod library_types;
mod manifest;
mod reference;
mod schema;
mod shapes;
mod zoo;
