//! The runtime as a game calls it. What a modder sees is tested through the `factory` binary.

mod broken_rules;
mod client;
mod events;
mod everything;
mod game;
mod objects;
mod reload;
mod rollback;
mod runtime;
mod save_files;
mod saves;
mod settings;
mod sync;
mod threads;
mod timers;
mod tools;
mod tower;
mod updates;

use anno::{Prototypes, Ref, Reflect};

#[derive(Debug, Reflect)]
struct Item {
    size: u8,
    made_of: Option<Ref<Item>>,
}

#[derive(Debug, Reflect)]
struct Data {
    item: Prototypes<Item>,
}

const INFO: &str = r#"{"name": "base", "version": "1.0.0"}"#;
