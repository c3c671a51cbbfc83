//! A platformer for two players on hecs. Rust moves the bodies, and the mod in `mods/base` has the level, the art and the rules.
//!
//! | Module | Job |
//! |---|---|
//! | [`data`], [`input`] | The components and prototypes, and the keys |
//! | [`game`] | The events, and the functions and objects that scripts find |
//! | [`screen`] | What `client.lua` draws |
//! | `physics` | The rules that are written in Rust |
//! | [`peer`] | One machine's game: start, tick, save and join |
//! | [`live`] | A game that follows the mods' files as they are edited |
//! | [`autopilot`] | Input for the games that nobody plays |
//! | [`lockstep`], [`rollback`] | Several peers, without and with going back |
//! | `window` | The keyboard and the picture, with the feature `window` |

pub mod autopilot;
pub mod data;
pub mod game;
pub mod input;
pub mod live;
pub mod lockstep;
pub mod peer;
mod physics;
pub mod rollback;
pub mod screen;
#[cfg(feature = "window")]
pub mod window;

/// The folder of the game's own mods.
pub const MODS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods");

/// A result with an error of anno's, of ggrs's or of the system's.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

// The page needs hecs and ggrs, which only this package has.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/multiplayer.md")]
struct MultiplayerPage;
