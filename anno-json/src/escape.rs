//! Says what is wrong with a string whose escapes serde_json has refused.

/// Describes the first bad escape in `string`.
#[cold]
pub(crate) fn explain_escapes(string: &str) -> String {
    let mut rest = string;
    while let Some((_, escape)) = rest.split_once('\\') {
        rest = match (escape.bytes().next(), code_unit(escape)) {
            (Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'), _) => &escape[1..],
            (_, Some(0xd800..=0xdbff))
                if let Some(0xdc00..=0xdfff) = escape[5..].strip_prefix('\\').and_then(code_unit) =>
            {
                &escape[11..]
            }
            (_, Some(0xd800..=0xdfff)) => {
                return format!(
                    "this string has \\{}, half of a surrogate pair, without its other half; write the character itself",
                    &escape[..5]
                );
            }
            (_, Some(_)) => &escape[5..],
            (Some(b'u'), None) => {
                return r"this string has \u without four hex digits after it; write a backslash as \\"
                    .into();
            }
            (Some(b'\''), _) => return r"this string has \', which JSON lacks; write ' alone".into(),
            (Some(b'\r' | b'\n'), _) => {
                return r"a string cannot go on after its line; write a line break as \n".into();
            }
            _ => break,
        };
    }
    r"this string has an invalid escape; write a backslash as \\".into()
}

/// The UTF-16 code unit of an escape such as `u00e9`, given without its backslash.
fn code_unit(escape: &str) -> Option<u16> {
    let digits = escape.strip_prefix('u')?.get(..4)?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
