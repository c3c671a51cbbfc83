//! Any path prints so that it parses back, and no path makes `get` or `set` panic.
#![no_main]

use anno::{Path, Segment, Value, dynamic};
use anno_fuzz::Everything;

const JSON: &str = r#"{"a": [1], "b": [["u", 2]], "c": {"t": "b"}, "d": {"1": {"c": [1, "x"]}}, "f": {"a": {}}, "g": [{"a": 1}], "h": [1, 2]}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let named = Path::from_iter([Segment::Name(text); 2]);
    for path in text.parse().into_iter().chain([named]) {
        assert_eq!(path.to_string().parse::<Path>().unwrap(), path);
    }
    let mut value: Everything = anno::json::from_str(JSON).unwrap();
    let before = anno::checksum::of(&value);
    let found = dynamic::get::<Value>(&value, text);
    let changed = dynamic::set(&mut value, text, found.as_ref().unwrap_or(&Value::Int(1)));
    assert!((found.is_err() && changed.is_ok()) || anno::checksum::of(&value) == before);
});
