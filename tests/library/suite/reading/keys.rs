//! The derive hashes keys by a copy of the core's function, so each length of key is looked up here.

use super::*;

macro_rules! keyed {
    ($($field:ident $variant:ident $key:literal)*) => {
        #[derive(Reflect, Debug, PartialEq)]
        struct Keyed {
            $(#[anno(required, rename = $key)] $field: Named,)*
        }

        #[derive(Reflect, Debug, PartialEq)]
        enum Named {
            $(#[anno(rename = $key)] $variant,)*
        }

        const KEYS: &[&str] = &[$($key),*];
        const KEYED: Keyed = Keyed { $($field: Named::$variant,)* };
    };
}

keyed! {
    a A "a"
    b B "aB"
    c C "abc"
    d D "a-cd"
    e E "abcdef7"
    f F "abcdefg8"
    g G "abcdefgh9"
    h H "abcdefgh_jklmn16"
    i I "abcdefgh_ijklmn17"
    j J "abcdefgh-ijklmn17"
    k K "a_key_that_is_just_short_enough_"
    l L "a_key_that_is_one_letter_too_long"
    m M "two words"
    n N "größe"
}

#[test]
fn keys_and_names_of_every_length_are_found() {
    // Out of their order, the keys cannot be guessed.
    let entries = |entry: fn(&&str) -> String| KEYS.iter().rev().map(entry).collect::<Vec<_>>().join(",");
    let in_lua = lua(&format!("{{{}}}", entries(|key| format!("['{key}'] = '{key}'"))));
    let in_json = json(&format!("{{{}}}", entries(|key| format!(r#""{key}": "{key}""#))));
    assert_eq!(in_lua.read::<Keyed>().unwrap(), KEYED);
    assert_eq!(in_json.read::<Keyed>().unwrap(), KEYED);
}

#[test]
fn a_plain_key_is_padded_with_zeros() {
    for (position, field) in Keyed::SHAPE.fields().unwrap().declared().iter().enumerate() {
        let padded = format!("{:\0<32}", field.key());
        let expected = (position < 11).then_some(padded.as_bytes());
        assert_eq!(field.plain_key().map(|key| &key[..]), expected, "{}", field.key());
    }
}
