//! The loader as a game calls it. What a modder sees is tested through the `factory` binary.

mod blame;
mod cache;
mod choosing;
mod content;
mod files;
mod free_form;
mod host;
mod limits;
mod modifiers;
mod programs;
mod reload;
mod replay;
mod rules;

use anno::mods::{Loader, Source};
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

fn base(files: &[(&'static str, &'static str)]) -> Source {
    Source::embedded(files.iter().copied().chain([("info.json", INFO)]))
}

fn loader(data: &'static str) -> Loader<Data> {
    Loader::new().source(base(&[("data.lua", data)]))
}
