//! The types, values and bad inputs that every backend must treat alike.
//!
//! Implement [`Backend`] with a format's own two functions, and call [`check`] in a test. Each input
//! is a [`Value`](anno_core::Value), which the backend writes and then reads as some other type.
//!
//! ```
//! use anno::conformance::{Backend, check};
//! use anno::{Loaded, Options, Reflect, Report};
//!
//! struct Json;
//!
//! impl Backend for Json {
//!     type Data = String;
//!
//!     fn write<T: Reflect>(&self, value: &T) -> Result<String, Report> {
//!         anno::json::to_string(value)
//!     }
//!
//!     fn read<T: Reflect>(&self, data: &String, options: &Options) -> Result<Loaded<T>, Report> {
//!         anno::json::from_str_with(data, options)
//!     }
//! }
//!
//! check(&Json).unwrap();
//! ```
//!
//! A tool that only judges input, such as a schema validator, walks the [`cases()`] instead.
#![forbid(unsafe_code)]

// The derive looks for the library under this name.
extern crate anno_core as anno;

mod case;
mod cases;
mod run;
mod suite;

pub use case::{Case, cases};
pub use run::{Backend, Failures, check};
