//! The test vectors of `docs/checksum.md`, and the types of the version 1 fixtures.

pub mod model;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anno::value::Key;
use anno::{Flags, Prototypes, Ref, Value, dynamic::Dynamic, units::Watts};
use model::{Droid, Entity, Fuel, Layers, Side, Unit};

/// One value, with its checksum through the static visitor.
pub struct Vector {
    pub name: &'static str,
    pub checksum: u64,
    pub value: Box<dyn Dynamic>,
}

fn vector(name: &'static str, value: impl anno::Reflect) -> Vector {
    Vector { name, checksum: anno::checksum::of(&value).into(), value: Box::new(value) }
}

/// The vectors, in the order of the page and of `v1/checksums.txt` and then `v2/checksums.txt`.
pub fn vectors() -> Vec<Vector> {
    let text = String::from;
    let table =
        |nine: Key, ten: Key| Value::Map([(nine, 0.5.into()), (ten, Value::Map(BTreeMap::new()))].into());
    vec![
        vector("unit", ()),
        vector("bool", true),
        vector("integers", (1_u8, -2_i16, 3_u32, -4_i64)),
        vector("wide", -2_i128),
        vector("size", (5_usize, -1_isize)),
        vector("floats", (1.5_f32, 0.1_f64)),
        vector("zero", (-0.0_f32, -0.0_f64)),
        vector("nan", (-f32::NAN, f64::from_bits(u64::MAX))),
        vector("char", 'é'),
        vector("string", text("né")),
        vector("option", (None::<u8>, Some(7_u8))),
        vector("list", vec![1_u16, 2]),
        vector("array", [1_u16, 2]),
        vector("struct", Droid { entity: Entity { health: 10, icon: text("a.png") }, speed: 3, hits: 9 }),
        vector("enum", Fuel::Burner { slots: 2 }),
        vector("enum-any-case", Side::Left),
        vector("text", Watts(125_000.0)),
        vector("flags", Flags(Layers::GROUND | Layers::AIR)),
        vector("set", HashSet::from([256_i16, -1, 1])),
        vector("set-by-bytes", BTreeSet::from([(1_u16,), (256,)])),
        vector("map", HashMap::from([(text("b"), 1_u8), (text("aa"), 2)])),
        vector("reference", Ref::<Droid>::new("R2")),
        vector("reference-any-case", Ref::<Unit>::new("R2")),
        vector("prototypes-any-case", Prototypes::from_iter([("B", Unit(1)), ("a", Unit(2))])),
        vector("value-list", Value::List(vec![Value::Null, true.into(), 2.0.into(), "a".into()])),
        vector("value-map", table("9".into(), "10".into())),
        vector("long", (0..5000_u32).collect::<Vec<_>>()),
        vector("value-integer-keys", table(9.into(), 10.into())),
        vector("value-mixed-keys", table("9".into(), 10.into())),
        vector("value-keys-from-1", table(1.into(), 2.into())),
    ]
}

/// What `wasm.mjs` calls. Exporting a function by name takes an unsafe attribute.
#[cfg(target_arch = "wasm32")]
mod exports {
    #[unsafe(no_mangle)]
    extern "C" fn vector_count() -> usize {
        super::vectors().len()
    }

    #[unsafe(no_mangle)]
    extern "C" fn vector_checksum(index: usize) -> u64 {
        super::vectors()[index].checksum
    }
}
