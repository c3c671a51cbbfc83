//! Every form of the derive's output, in the least friendly surroundings. Clippy must pass here too.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, rust_2018_idioms, unused, missing_docs, unreachable_pub)]
#![deny(unused_qualifications, unused_results, trivial_casts, clippy::pedantic, clippy::nursery)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

extern crate alloc;

#[cfg(test)]
mod dangling;
pub mod generics;
pub mod macros;
pub mod no_prelude;

/// Stands for an engine that re-exports the library.
pub mod engine {
    pub use reflection as reflect;
}

/// Reads a `T` from what `value` writes, and checks that it writes the same.
#[cfg(test)]
fn written<T: reflection::Reflect>(value: &T) -> Result<alloc::string::String, reflection::Report> {
    use reflection::value::{from_value, to_value};
    let written = to_value(value)?;
    assert_eq!(to_value(&from_value::<T>(&written)?)?, written);
    Ok(alloc::format!("{written}"))
}
