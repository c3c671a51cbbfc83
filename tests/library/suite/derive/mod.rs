//! What each attribute does, and the types that the derive works with.

mod annotations;
mod attributes;
mod other_types;
mod parents;
mod stand_ins;
