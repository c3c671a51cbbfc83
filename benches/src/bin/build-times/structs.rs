//! A program with 200 structs of 12 fields. On anno it also links them and computes their checksum.

use std::fmt::Write as _;

use crate::side::Side;

const STRUCTS: usize = 200;

const FIELD_TYPES: [&str; 11] = [
    "String",
    "u32",
    "f32",
    "bool",
    "Vec<String>",
    "Option<u16>",
    "f64",
    "i64",
    "[f32; 2]",
    "Option<String>",
    "Vec<u32>",
];

pub(crate) fn program(side: Side) -> String {
    let defaults = side.pick("", "#[derive(Default)] #[serde(default, deny_unknown_fields)]");
    let derive = format!("{} {defaults}", side.derive());
    let (mut source, mut kinds) = (String::new(), String::new());
    for n in 0..STRUCTS {
        writeln!(source, "{derive} struct Kind{n} {{").unwrap();
        // Names and order vary, so that the linker cannot merge one struct's code with another's.
        for field in 0..FIELD_TYPES.len() {
            writeln!(source, "field_{n}_{field}: {},", FIELD_TYPES[(field * (1 + n % 10) + n / 10) % 11])
                .unwrap();
        }
        writeln!(source, "parts: Vec<Kind{}> }}", n / 2).unwrap();
        writeln!(kinds, "kind_{n}: Vec<Kind{n}>,").unwrap();
    }
    let more = side.pick("anno::link(&mut data)?; eprintln!(\"{}\", anno::checksum::of(&data));", "");
    format!("{source}\n{derive} struct Data {{ {kinds} }}\n{}", side.main(more))
}
