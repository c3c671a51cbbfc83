//! One binary, so that the workspace links once.

mod binary_format;
mod conformance;
mod corpus;
#[cfg(feature = "lua54")]
mod corpus_mods;
mod derive;
mod functions;
mod imports;
mod objects;
mod properties;
mod reading;
mod references;
mod script;
mod types;
mod views;
