//! A Lua state for scripts that you do not trust, and that must give every player the same result.
//!
//! Scripts cannot reach files or the process. Tables, numbers and text behave the same on every machine, because
//! this crate builds a Lua 5.4 of its own. A script that reaches a [limit](Limits) is stopped, and cannot catch that.
//!
//! The mod loader runs its scripts in a [`Sandbox`], and a game can put its own there too.
//!
//! ```
//! use anno::sandbox::{LimitReached, Limits, Sandbox};
//!
//! let sandbox = Sandbox::new(Limits::new().memory(8 << 20))?;
//! let lua = sandbox.lua();
//!
//! let first_key: String = sandbox.run(|| lua.load("return (next{b = 1, a = 2})").eval())??;
//! assert_eq!(first_key, "b");
//!
//! let greedy = lua.load("pcall(function() local s = 'x' while true do s = s .. s end end)");
//! assert!(matches!(sandbox.run(|| greedy.exec()), Err(LimitReached::Memory(_))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
// Without Lua 5.4, the facade says so in one message.
#![cfg(feature = "lua54")]

mod guard;
#[doc(hidden)]
mod heap;
mod library;
mod limits;
mod number_text;
#[allow(unsafe_code)]
mod raw;
mod sandbox;

pub use limits::{LimitReached, Limits};
pub use sandbox::Sandbox;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sandbox.md")]
struct SandboxPage;

/// What anno's own crates need in order to build on the sandbox. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::library::{CHUNK, no_such, run_part};
    pub use crate::raw::profiling::{clock, with_definition};
    pub use crate::raw::state::halt;
    pub use crate::sandbox::{call, metered, put_off_collection, shared, uncounted, with_more_memory};

    pub mod heap {
        pub use crate::heap::{Builtin, Image, ImageWriter, Kind, Part, Parts, Record, RecordBuf};
        pub use crate::raw::capture::{Baseline, Capture};
        pub use crate::raw::rebuild::Step;
        pub use crate::raw::rewind::HeapSnapshot;
        pub use crate::sandbox::{rebuild, rewind};
    }
}
