//! Reflected types in serde's formats.

mod conformance;
mod formats;
