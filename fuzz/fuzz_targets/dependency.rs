//! No dependency string makes its parser panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = anno::mods::__private::parse_dependency(text);
});
