//! The TOML reader never panics, and whatever it reads is written so that it reads back the same.
#![no_main]

use anno::Value;
use anno_fuzz::{Everything, check, options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = options(bytes.len() as u8);
    check(&anno::toml::from_slice_with::<Everything>(bytes, &options));
    let read = anno::toml::from_slice_with::<Value>(bytes, &options);
    check(&read);

    match read {
        Ok(loaded) => {
            let Ok(text) = anno::toml::to_string(&loaded.value) else { return };
            assert_eq!(anno::toml::from_str::<Value>(&text), Ok(loaded.value), "{text}");
        }
        Err(report) => {
            let places = anno::toml::__private::places(bytes);
            places.find(report.problems()[0].path().segments());
        }
    }
});
