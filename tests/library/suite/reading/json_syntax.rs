//! Text that is not JSON, as people mistype it.

use anno::{ProblemKind, Value};

use super::*;

#[test]
fn each_slip_has_its_own_message() {
    let number = "this is not a JSON number; write it like 7, -0.5 or 1e6";
    let cases = [
        ("", "expected a value, found the end of the text", 1),
        ("[1 2]", "expected `,` or `]`, found `2`", 4),
        ("[1,,2]", "[1]: expected a value, found `,`", 4),
        ("[,]", "[0]: expected a value, found `,`", 2),
        ("[1}", "expected `,` or `]`, found `}`", 3),
        ("[[1]", "expected `,` or `]`, found the end of the text", 5),
        ("{} {}", "expected nothing after the value, found `{`", 4),
        (r#"{"a": 1 "b": 2}"#, "expected `,` or `}`, found `\"`", 9),
        (r#"{"a" = 1}"#, "expected `:` after the key, found `=`", 6),
        ("{a: 1}", "expected a key in double quotes, or `}`, found `a`", 2),
        ("['a']", "[0]: expected a value, found '; JSON needs straight double quotes", 2),
        ("[“a”]", "[0]: expected a value, found “; JSON needs straight double quotes", 2),
        ("[True]", "[0]: expected a value, found `True`", 2),
        ("[Infinity]", "[0]: expected a value, found `Infinity`, which needs double quotes", 2),
        ("```json", "expected a value, found a backtick", 1),
        ("[NaN]", "[0]: expected a value, found `NaN`", 2),
        ("[\u{a0}1]", "[0]: expected a value, found the character U+00A0", 2),
        ("1 /* a", "expected nothing after the value, found a comment that is never closed", 3),
        ("01", number, 1),
        ("1.", number, 1),
        ("-", number, 1),
        (".5", number, 1),
        ("+1", number, 1),
        (r#""C:\mods""#, r"this string has an invalid escape; write a backslash as \\", 1),
        ("\"a\nb\"", r"this string has no closing quote on its line; write a line break as \n", 1),
        ("\"a\tb\"", r"this string has a control character; write a tab as \t", 1),
    ];
    for (text, message, column) in cases {
        let report = json(text).report::<Value>(&Options::new());
        assert_eq!(report.to_string(), format!("{message} (line 1, column {column})"), "for {text}");
        assert_eq!(report.problems()[0].kind(), ProblemKind::Syntax);
    }
}

#[test]
fn a_file_cut_short_anywhere_is_a_syntax_error() {
    type Nested = Vec<Untagged<Tagged<Holder<(f32, String, Option<bool>)>>>>;
    let text =
        r#"[{"held": {"held": [-1.5e3, "é\u00e9\\", null], /* a */ "//": [true], "variant": "Only"}}]"#;
    json(text).read::<Nested>().unwrap();
    for (cut, _) in text.char_indices() {
        let report = json(&text[..cut]).report::<Nested>(&Options::new());
        assert_eq!((report.error_count(), report.problems()[0].kind()), (1, ProblemKind::Syntax), "{report}");
    }
}
