//! The sandbox's tables follow a simple model through any sets, removals, walks, collections and restores.
#![no_main]

#[path = "../../modding/sandbox/tests/sandbox/model.rs"]
mod model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| model::compare(bytes));
