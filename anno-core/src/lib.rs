//! The heart of anno: the [`Reflect`] trait, static [shapes](shape), the rules for [reading](read)
//! and [writing](mod@write), [reports](Report) and [references](Ref).
//!
//! Games use the `anno-reflect` package, which re-exports all of this. A backend can depend on this
//! crate alone. It knows no format and needs only `alloc`.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod annotation;
pub mod dynamic;
pub mod outline;
pub mod read;
pub mod shape;
pub mod units;
pub mod value;
pub mod visit;
pub mod write;

#[doc(hidden)]
#[path = "macro_support.rs"]
pub mod __private;

mod diff;
mod impls;
mod int;
mod link;
mod options;
mod order;
mod reflect;
mod report;
mod stand_in;

pub use diff::{Difference, diff};
#[cfg(feature = "bitflags")]
pub use impls::flags::Flags;
pub use link::{AnyRef, Catalog, Family, PrototypeKind, Prototypes, Ref, kinds, link};
pub use options::{Options, UnknownKeys};
pub use read::Loaded;
pub use reflect::{Record, Reflect};
#[doc(hidden)]
pub use report::words;
pub use report::{Path, Position, Problem, ProblemKind, Report, Segment, suggest};
pub use stand_in::StandIn;
#[doc(inline)]
pub use value::Value;
