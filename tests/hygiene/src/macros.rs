//! The derive inside `macro_rules!`, where names, types and attributes come from the caller.

use alloc::{string::String, vec::Vec};

macro_rules! prototype {
    ($docs:expr, $name:ident { $($(#[$meta:meta])* $field:ident: $ty:ty),* }, $key:literal = $default:expr, $range:expr, $check:path, $what:ident) => {
        #[doc = $docs]
        #[derive($crate::engine::reflect::Reflect)]
        #[anno(crate = $crate::engine::reflect)]
        pub struct $name {
            $($(#[$meta])* $field: $ty,)*
            #[anno(rename = $key, default = $default * 2, range = $range, validate = $check, checksum($what), @$default)]
            own: u8,
            /// A fragment that needs no brackets must cause no warning.
            #[anno(skip, default = u16::from($default))]
            pub widened: u16,
        }
    };
}

#[allow(clippy::unnecessary_wraps, reason = "a validator gives a `Result`")]
const fn accept<A>(_: &A) -> Result<(), String> {
    Ok(())
}

prototype!(
    concat!("A ", "belt."),
    Belt {
        /// In tiles a second.
        #[anno(range = 0.0..)]
        speed: f32,
        #[anno(single_or_list, validate = accept, @1_u8)]
        tags: Vec<String>
    },
    "tier" = 1_u8 + 2,
    1..=9,
    accept,
    omit
);

macro_rules! choice {
    ($derive:meta, $library:path, $tag:expr, $name:ident: $($variant:ident { $field:ident: $ty:ty }),*) => {
        /// A choice.
        #[$derive]
        #[anno(crate = $library, tag = $tag)]
        #[allow(missing_docs)]
        pub enum $name {
            $($variant { #[anno(lenient)] $field: $ty }),*
        }
    };
}

choice!(derive(reflection::Reflect), reflection, "type", Power: Steam { bars: u8 }, Wind { on: bool });

#[test]
fn macro_made_types_read_and_write() -> Result<(), reflection::Report> {
    use reflection::{Reflect, Value};

    let belt: Belt = reflection::value::from_value(&Value::List(Vec::new()))?;
    assert_eq!(crate::written(&belt)?, r#"{"speed": 0.0, "tags": [], "tier": 6}"#);
    assert_eq!(crate::written(&Power::Wind { on: true })?, r#"{"on": true, "type": "Wind"}"#);
    assert_eq!(belt.widened, 3);
    assert_eq!(Belt::SHAPE.docs(), "A belt.");
    Ok(())
}
