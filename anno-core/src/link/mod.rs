//! Prototypes, references between them, and the indexes that lead from a reference to its prototype.
//!
//! A [`Ref`] names a prototype in a [`Prototypes`] table. [`Family`] follows a reference into any of several tables,
//! and [`Catalog`] keeps the tables' names for later reads. The walk that links a whole value is in `read::linker`.

mod catalog;
mod directory;
mod family;
mod guard;
mod kinds;
mod name_field;
mod prototypes;
mod reference;
mod search;

pub use catalog::Catalog;
pub(crate) use directory::{Directory, NameTable};
pub use family::Family;
pub(crate) use guard::{CAN_CATCH, guarded};
pub(crate) use kinds::kinds_counting_from;
pub use kinds::{PrototypeKind, kinds};
pub(crate) use name_field::{declared_name, name_keys};
pub use prototypes::Prototypes;
pub use reference::Ref;
pub(crate) use search::Search;
