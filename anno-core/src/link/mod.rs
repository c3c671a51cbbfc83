//! Prototypes, references between them, and the second phase of loading that connects the two.

mod catalog;
mod directory;
mod family;
mod kinds;
mod linker;
mod name_field;
mod prototypes;
mod reference;
mod search;

pub use catalog::Catalog;
pub(crate) use directory::{Directory, NameTable};
pub use family::Family;
pub use kinds::{PrototypeKind, kinds};
pub use linker::link;
pub(crate) use linker::link_counting_from;
pub(crate) use name_field::{declared_name, name_keys};
pub use prototypes::Prototypes;
pub use reference::Ref;
