//! Reflection for game data.
#![no_std]
#![forbid(unsafe_code)]

#[doc(inline)]
pub use anno_core::*;
pub use anno_derive::Reflect;

#[cfg(feature = "checksum")]
#[doc(inline)]
pub use anno_checksum as checksum;
#[cfg(feature = "json")]
#[doc(inline)]
pub use anno_json as json;
#[cfg(any(feature = "lua54", feature = "lua55", feature = "luajit", feature = "luau"))]
#[doc(inline)]
pub use anno_lua as lua;
