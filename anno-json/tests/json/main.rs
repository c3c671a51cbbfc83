//! What is particular to JSON's text. The rules that every format shares are tested in `tests/library`.

use anno::{Path, Position, ProblemKind, Value, json};

#[test]
fn minus_zero_keeps_its_sign_wherever_it_stands() {
    for zero in ["-0", "-0.0", "-0e0", "-0E-400", "-0.000000000"] {
        // The quick way to parse a number needs some text after it.
        for text in [format!("[{zero}]"), format!("[{zero}]          ")] {
            assert_eq!(
                json::from_str::<[f64; 1]>(&text).unwrap()[0].to_bits(),
                (-0.0_f64).to_bits(),
                "{text}"
            );
            assert_eq!(
                json::from_str::<[f32; 1]>(&text).unwrap()[0].to_bits(),
                (-0.0_f32).to_bits(),
                "{text}"
            );
            assert_eq!(json::from_str::<[u8; 1]>(&text).unwrap(), [0], "{text}");
            let free: Value = json::from_str(&text).unwrap();
            assert_eq!(json::to_string(&free).unwrap(), "[-0.0]", "{text}");
            assert_eq!(free, Value::List(vec![0.into()]));
        }
    }
    assert!(json::from_str::<f64>("0").unwrap().is_sign_positive());
}

#[test]
fn each_bad_escape_is_named() {
    let half = |escape| {
        format!(
            "this string has {escape}, half of a surrogate pair, without its other half; write the character itself"
        )
    };
    let short = r"this string has \u without four hex digits after it; write a backslash as \\";
    let cases = [
        (r"\ud800", half(r"\ud800")),
        (r"\uDC00", half(r"\uDC00")),
        (r"\ud83e x", half(r"\ud83e")),
        (r"\ud83e\u0041", half(r"\ud83e")),
        (r"\ud83e\n", half(r"\ud83e")),
        (r"\udd80\ud83e", half(r"\udd80")),
        (r"\\ud800 \ud83e\udd80 \u00e9 \ud801", half(r"\ud801")),
        (r"C:\users", short.into()),
        (r"\u12", short.into()),
        (r"\u+123", short.into()),
        (r"\u123é", short.into()),
        (r"it\'s", r"this string has \', which JSON lacks; write ' alone".into()),
        ("a\\\nb", r"a string cannot go on after its line; write a line break as \n".into()),
        (r"\ud83e\udd80\é", r"this string has an invalid escape; write a backslash as \\".into()),
    ];
    for (string, message) in cases {
        for text in [format!(r#""{string}""#), format!(r#"{{"{string}": 1}}"#)] {
            let report = json::from_str::<Value>(&text).unwrap_err();
            let problem = &report.problems()[0];
            assert_eq!((problem.kind(), problem.message()), (ProblemKind::Syntax, &*message), "{text}");
        }
    }
    assert_eq!(json::from_str::<String>(r#""\ud83e\udd80""#).unwrap(), "🦀");
}

#[test]
fn the_loader_can_find_a_path_in_the_text() {
    let places = json::__private::places(
        "\u{feff}// é\n[{\"a\": 1.5e300, \"é\\n\": [true,\r\n  {\"7\": null}]}, 2]".as_bytes(),
    );
    let find = |path: &str| {
        let found = places.find(path.parse::<Path>().unwrap().segments());
        (found.key, found.value, found.depth)
    };
    let at = Position::new;
    assert_eq!(find(""), (at(2, 1), at(2, 1), 0));
    assert_eq!(find("[0].a"), (at(2, 3), at(2, 8), 2));
    assert_eq!(find(r#"[0]["é\n"][1][7]"#), (at(3, 4), at(3, 9), 4));
    assert_eq!(find(r#"[0]["é\n"][5].x"#), (at(2, 17), at(2, 24), 2));
    assert_eq!(find("[1]"), (at(3, 18), at(3, 18), 1));
}
