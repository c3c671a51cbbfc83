//! The JSON reader never panics, and agrees with serde_json wherever both read a text.
#![no_main]

use anno::{ProblemKind, Value};
use anno_fuzz::{Everything, check, options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = options(bytes.len() as u8);
    check(&anno::json::from_slice_with::<Everything>(bytes, &options));
    let ours = anno::json::from_slice_with::<Value>(bytes, &options);
    check(&ours);

    if let Ok(text) = str::from_utf8(bytes) {
        let mut patched: Everything =
            anno::json::from_str(r#"{"c": {"t": "b"}, "f": {"a": {}}, "g": {"a": 1}}"#).unwrap();
        let before = anno::checksum::of(&patched);
        assert!(anno::json::patch(&mut patched, text).is_ok() || anno::checksum::of(&patched) == before);
    }
    match (ours, serde_json::from_slice::<serde_json::Value>(bytes)) {
        (Ok(ours), Ok(theirs)) => assert!(same(&ours.value, &theirs), "{} is not {theirs}", ours.value),
        (Err(report), Ok(_)) => assert_ne!(report.problems()[0].kind(), ProblemKind::Syntax, "{report}"),
        // serde_json refuses the number that stands for infinity.
        (Ok(_), Err(_)) if bytes.windows(5).any(|window| window == b"1e999") => {}
        // Beyond JSON there are only comments, trailing commas and byte order marks.
        (Ok(_), Err(error)) => assert!(
            bytes.contains(&b'/') || !bytes[0].is_ascii() || error.to_string().starts_with("trailing comma"),
            "{error}"
        ),
        (Err(_), Err(_)) => {}
    }
});

fn same(ours: &Value, theirs: &serde_json::Value) -> bool {
    use serde_json::Value as Json;
    match (ours, theirs) {
        (Value::List(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Map(a), Json::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(key, b)| a.get(key.as_str()).is_some_and(|a| same(a, b)))
        }
        (_, Json::Number(number)) => ours.as_float() == number.as_f64(),
        (_, Json::String(text)) => ours.as_str() == Some(text),
        (_, Json::Bool(value)) => ours.as_bool() == Some(*value),
        (ours, theirs) => *ours == Value::Null && theirs.is_null(),
    }
}
