//! The heart of anno: the [`Reflect`] trait, static [shapes](shape), the rules for [reading](read)
//! and [writing](mod@write), [reports](Report) and [references](Ref).
//!
//! Games use the `anno-reflect` package, which re-exports all of this. A backend can depend on this
//! crate alone. It knows no format and needs only `alloc`.
//!
//! ```
//! use anno::{Reflect, value};
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! struct Lamp {
//!     radius: f32,
//! }
//!
//! let written = value::to_value(&Lamp { radius: 2.5 })?;
//! assert_eq!(written.to_string(), r#"{"radius": 2.5}"#);
//! assert_eq!(value::from_value::<Lamp>(&written)?, Lamp { radius: 2.5 });
//! # Ok::<(), anno::Report>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod annotation;
pub mod api;
#[cfg(feature = "std")]
pub mod context;
pub mod dynamic;
pub mod outline;
pub mod read;
pub mod shape;
pub mod units;
pub mod value;
pub mod visit;
pub mod write;

mod any_entity;
mod any_ref;
mod diff;
mod edit;
mod erased;
mod free_form;
mod impls;
mod int;
mod key_text;
mod link;
mod log;
mod macro_support;
mod names;
mod options;
mod order;
mod path;
mod reflect;
mod report;
mod stand_in;
mod suggest;
mod words;

pub use any_ref::AnyRef;
pub use diff::{Difference, diff};
#[doc(inline)]
pub use free_form::Value;
#[cfg(feature = "bitflags")]
pub use impls::flags::Flags;
pub use impls::text::Text;
pub use link::{Catalog, Family, PrototypeKind, Prototypes, Ref, kinds};
pub use options::{Options, UnknownKeys};
pub use path::{Path, Segment};
pub use read::Loaded;
pub use read::linker::link;
pub use reflect::{Record, Reflect};
pub use report::{Position, Problem, ProblemKind, Report};
pub use stand_in::StandIn;
pub use suggest::suggest;

/// What the macros expand to, and what anno's own crates use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::any_entity::AnyEntity;
    pub use crate::macro_support::*;
    pub use crate::options::StackGauge;

    /// What a scripting backend and `#[anno::api]` share.
    pub mod api {
        pub use crate::api::call::*;
        pub use crate::api::interface::viewed_fields;
    }

    /// Reading and changing a value by path, in more ways than the module `dynamic` has.
    pub mod edit {
        pub use crate::diff::diff_counting_from;
        pub use crate::edit::fast_path::*;
        pub use crate::edit::{Change, Form, Place, SetOrders, edit, inspect, inspect_with};
    }

    /// Objects with their types erased, and the layers of a value on which methods are found.
    pub mod object {
        pub use crate::erased::{
            AnyObject, append_identity, as_object, check_parts, find_layer, identity_of, take_layer,
            type_name, type_number,
        };
        pub use crate::key_text::with_key_of;
    }

    /// What generated docs and caches need of an outline.
    pub mod outline {
        pub use crate::outline::inheritance::Inheritance;
        pub use crate::outline::play::{
            FunctionOutline, GroupOutline, Passed, Play, PlayOutline, PropertyOutline,
        };
        pub use crate::outline::rules_hash::hash_rules;
    }

    /// The fast path for reading the binary format.
    #[cfg(feature = "packed")]
    pub mod packed {
        pub use crate::read::packed::*;
    }

    /// The fast path for reading structs and lists, and the reading of only some fields.
    pub mod read {
        pub use crate::read::direct::{Direct, FieldsJob, ItemsJob};
        pub use crate::read::some_fields::{SeeField, read_some_fields};
        pub use crate::read::table::TableKind;
    }

    /// Renaming, renumbering and dropping the references and entities in a value.
    pub mod remap {
        pub use crate::edit::remap::*;
    }

    /// The phrases that messages share.
    pub mod words {
        pub use crate::words::*;
    }
}
