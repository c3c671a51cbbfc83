//! Reflection for game data: derive [`Reflect`](macro@Reflect) once, and generic backends read the
//! type from Lua, write it back, convert it to JSON and compute a multiplayer checksum.
//!
//! Its goals, in order:
//!
//! 1. Nothing is dropped, rounded or guessed in silence, and one run gives every problem with its path.
//! 2. A wrong annotation is a compile error.
//! 3. It is quick to run and quick to compile.
//! 4. Anyone can add a backend or an annotation without touching the macro.
//!
//! ```
//! use anno::{Prototypes, Ref, Reflect, units::Joules};
//!
//! #[derive(Reflect)]
//! struct Item {
//!     #[anno(checksum(omit))]
//!     icon: String,
//!     fuel_value: Option<Joules>,
//!     burns_into: Option<Ref<Item>>,
//! }
//!
//! let lua = anno::lua::mlua::Lua::new();
//! let table = lua.load("{coal = {fuel_value = '4MJ', burns_into = 'ash'}, ash = {}}").eval()?;
//!
//! let mut items: Prototypes<Item> = anno::lua::from_value(&lua, &table)?;
//! anno::link(&mut items)?;
//!
//! let ash = &items[items["coal"].burns_into.as_ref().unwrap()];
//! assert!(ash.fuel_value.is_none());
//! println!("{} {}", anno::checksum::of(&items), anno::json::to_string(&items)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `lua54`, `lua55`, `luajit`, `luau` | `lua54` | `anno::lua`; exactly one may be on |
//! | `vendored` | yes | builds that Lua from source |
//! | `json` | yes | `anno::json` |
//! | `toml` | yes | `anno::toml` |
//! | `serde` | no | `anno::serde`, for RON, MessagePack and serde's other formats; `anno::Serde`, for its types |
//! | `binary` | no | `anno::binary`, for compact files and packets |
//! | `checksum` | yes | `anno::checksum` |
//! | `sandbox` | yes | `anno::sandbox`, a limited Lua state that is the same everywhere; needs Lua 5.4 |
//! | `loader` | yes | `anno::mods`, the mod loader, and `sandbox` |
//! | `runtime` | yes | `anno::runtime`, the mods' control scripts during play and saves; and `loader` |
//! | `cache` | yes | `Loader::cache`, which keeps the result of a load, and `loader` |
//! | `mods` | yes | `loader` with its command line, its watcher and the modder's reference |
//! | `hecs`, `bevy` | no | `anno::ecs` |
//! | `conformance` | no | `anno::conformance`, the tests that a backend runs on itself |
//! | `smallvec` | yes | `Reflect` for `SmallVec` |
//! | `glam`, `indexmap`, `bitflags` | no | `Reflect` for their types |
//! | `std` | yes | `HashMap`, `HashSet` and spelling suggestions; without it, `alloc` is enough |
#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "loader")]
pub mod mods;

#[doc(inline)]
pub use anno_core::*;
pub use anno_derive::{Reflect, api};

#[cfg(feature = "binary")]
#[doc(inline)]
pub use anno_binary as binary;
#[cfg(feature = "checksum")]
#[doc(inline)]
pub use anno_checksum as checksum;
#[cfg(feature = "conformance")]
#[doc(inline)]
pub use anno_conformance as conformance;
#[cfg(any(feature = "bevy", feature = "hecs"))]
#[doc(inline)]
pub use anno_ecs as ecs;
#[cfg(feature = "json")]
#[doc(inline)]
pub use anno_json as json;
#[cfg(any(feature = "lua54", feature = "lua55", feature = "luajit", feature = "luau"))]
#[doc(inline)]
pub use anno_lua as lua;
#[cfg(feature = "runtime")]
#[doc(inline)]
pub use anno_play as runtime;
#[cfg(feature = "sandbox")]
#[doc(inline)]
pub use anno_sandbox as sandbox;
#[cfg(feature = "serde")]
#[doc(inline)]
pub use anno_serde as serde;
#[cfg(feature = "serde")]
#[doc(inline)]
pub use anno_serde::Serde;
#[cfg(feature = "toml")]
#[doc(inline)]
pub use anno_toml as toml;

#[cfg(all(feature = "sandbox", not(feature = "lua54")))]
compile_error!(
    "the features `mods`, `loader` and `sandbox` need Lua 5.4: turn on `lua54`, or turn those off"
);

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
