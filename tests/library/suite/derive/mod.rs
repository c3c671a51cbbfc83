//! What each attribute does, and the types that the derive works with.

mod annotations;
mod attributes;
mod editing;
mod other_types;
mod overrides;
mod parents;
mod stand_ins;
