//! The modder's reference: one HTML file that needs no server and no network.
//!
//! Games get it from `anno::mods::Loader::reference`, or from the `docs` subcommand. This crate has no
//! API of its own, and knows nothing of how mods are loaded.
#![forbid(unsafe_code)]

mod examples;
mod html;
mod invent;
mod markdown;
mod pages;
mod sample;
mod site;
mod types;

#[doc(hidden)]
pub use site::{Game, page};
