//! The modder's reference, which needs no server and no network, and the files of a first mod.
//!
//! Games get them from `anno::mods::Loader::reference`, or from the subcommands `docs` and `new`. This crate has no
//! API of its own, and knows nothing of how mods are loaded.
//!
//! | Modules | Job |
//! |---|---|
//! | `game`, `directory` | what the loader says of the game, and an index of its prototypes |
//! | `sample`, `sampler` | values as a modder would write them |
//! | `examples` | chooses an example for each kind and type, with `candidate`, `invent`, `hosts` and `trial` |
//! | `site` | gives each kind and type its page |
//! | `html`, `owner`, `markdown`, `phrases`, `uses` | the pieces that pages share |
//! | `pages`, `types`, `prototypes` | the pages of the data |
//! | `play`, `events`, `interface`, `glossary` | the pages of what scripts find |
//! | `guide`, `guide_to_play`, `starter` | the guide, and the first mod that it shows |
#![forbid(unsafe_code)]

mod candidate;
mod directory;
mod events;
mod examples;
mod game;
mod glossary;
mod guide;
mod guide_to_play;
mod hosts;
mod html;
mod interface;
mod invent;
mod markdown;
mod owner;
mod pages;
mod phrases;
mod play;
mod prototypes;
mod sample;
mod sampler;
mod site;
mod starter;
mod trial;
mod types;
mod uses;

#[doc(hidden)]
pub use game::{ContentFiles, Game, Globals, Mod, Origin, Setting, Subject};
#[doc(hidden)]
pub use site::{PROTOTYPES_FOLDER, Reference, reference};
#[doc(hidden)]
pub use starter::first_mod;
