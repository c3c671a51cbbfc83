//! `docs/checksum.md`, implemented with none of the library's reflection, ordering or hashing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use anno::value::Key;
use anno::{Prototypes, Ref, Value};
use anno_format_tests::model::{Amount, Droid, Dump, Effect, Entity, Fuel, Point, Side, Unit};

pub trait Encode {
    fn encode(&self, out: &mut Vec<u8>);

    /// The place of a plain key. Any other key has none, and is ordered by its bytes.
    fn rank(&self) -> Option<(i128, String)> {
        None
    }
}

pub fn encoded(value: &dyn Encode) -> Vec<u8> {
    let mut out = Vec::new();
    value.encode(&mut out);
    out
}

macro_rules! put {
    ($out:ident, $($value:expr),*) => {{ $($value.encode($out);)* }};
}

macro_rules! rule {
    ($([$($generics:tt)*])? for $ty:ty, |$this:ident, $out:ident| $body:expr $(, rank $rank:expr)?) => {
        impl<$($($generics)*)?> Encode for $ty {
            fn encode(&self, $out: &mut Vec<u8>) {
                let $this = self;
                $body
            }

            $(fn rank(&self) -> Option<(i128, String)> {
                let $this = self;
                Some($rank)
            })?
        }
    };
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        rule!(for $ty, |n, out| out.extend(n.to_le_bytes()), rank (*n as i128, String::new()));
    )*};
}

integers!(i8, i16, i32, i64, i128, u8, u16, u32, u64);
rule!(for u128, |n, out| out.extend(n.to_le_bytes()));
rule!(for usize, |n, out| put!(out, *n as u64));
rule!(for isize, |n, out| put!(out, *n as i64));
rule!(for bool, |b, out| out.push(u8::from(*b)));
rule!(for char, |c, out| put!(out, *c as u32));
rule!(for f32, |x, out| put!(out, if x.is_nan() { 0x7fc0_0000 } else if *x == 0.0 { 0 } else { x.to_bits() }));
rule!(for f64, |x, out| put!(out, if x.is_nan() { 0x7ff8_0000_0000_0000 } else if *x == 0.0 { 0 } else { x.to_bits() }));
rule!(for str, |s, out| { put!(out, s.len()); out.extend(s.bytes()) });
rule!(for String, |s, out| put!(out, s.as_str()), rank (0, s.clone()));
rule!([T: Encode] for Option<T>, |it, out| match it {
    None => out.push(0),
    Some(value) => put!(out, 1_u8, value),
});
rule!([T: Encode, const N: usize] for [T; N], |items, out| items.iter().for_each(|item| item.encode(out)));
rule!([T: Encode] for Vec<T>, |items, out| list(items.iter(), out));
rule!([T: Encode] for VecDeque<T>, |items, out| list(items.iter(), out));
rule!([T: Encode] for HashSet<T>, |set, out| table(set.iter().map(|key| (key, &[0_u8; 0])), out));
rule!([T: Encode] for BTreeSet<T>, |set, out| table(set.iter().map(|key| (key, &[0_u8; 0])), out));
rule!([K: Encode, V: Encode] for HashMap<K, V>, |map, out| table(map.iter(), out));
rule!([K: Encode, V: Encode] for BTreeMap<K, V>, |map, out| table(map.iter(), out));
rule!([A: Encode, B: Encode] for (A, B), |t, out| put!(out, t.0, t.1));
rule!([A: Encode, B: Encode, C: Encode] for (A, B, C), |t, out| put!(out, t.0, t.1, t.2));
rule!([A: Encode, B: Encode, C: Encode, D: Encode] for (A, B, C, D), |t, out| put!(out, t.0, t.1, t.2, t.3));

fn list<'a, T: Encode + 'a>(items: impl ExactSizeIterator<Item = &'a T>, out: &mut Vec<u8>) {
    put!(out, items.len());
    items.for_each(|item| item.encode(out));
}

fn table<'a, K: Encode + 'a, V: Encode + 'a>(
    entries: impl Iterator<Item = (&'a K, &'a V)>,
    out: &mut Vec<u8>,
) {
    let mut entries: Vec<_> = entries.map(|(k, v)| (k.rank(), [encoded(k), encoded(v)].concat())).collect();
    entries.sort();
    put!(out, entries.len());
    out.extend(entries.into_iter().flat_map(|(_, bytes)| bytes));
}

fn prototypes<T: Encode>(kind: &Prototypes<T>, spell: fn(&str) -> String, out: &mut Vec<u8>) {
    let names: Vec<_> = kind.names().map(spell).collect();
    table(names.iter().zip(kind.values()), out);
}

rule!(for Value, |value, out| match value {
    Value::Null => out.push(0),
    Value::Bool(b) => put!(out, 1_u8, b),
    Value::Int(n) => put!(out, 2_u8, n),
    Value::Float(x) if x.fract() == 0.0 && (-(2f64.powi(127))..2f64.powi(127)).contains(x) => put!(out, 2_u8, *x as i128),
    Value::Float(x) => put!(out, 3_u8, x),
    Value::String(s) => put!(out, 4_u8, s),
    Value::List(items) => put!(out, 5_u8, items),
    Value::Map(map) if map.is_empty() => put!(out, 5_u8, 0_u64),
    Value::Map(map) if (1..=map.len() as i64).all(|at| map.contains_key(&Key::from(at))) => {
        put!(out, 5_u8, (1..=map.len() as i64).map(|at| map[&Key::from(at)].clone()).collect::<Vec<_>>())
    }
    Value::Map(map) if map.keys().any(|key| key.as_int().is_some()) => {
        let mut keys: Vec<_> = map.keys().collect();
        keys.sort_by_key(|key| (key.as_int().is_none(), key.as_int(), key.as_str()));
        put!(out, 7_u8, keys.len());
        for key in keys {
            put!(out, key.as_int().map_or(Value::from(key.as_str()), Value::from), map[key]);
        }
    }
    Value::Map(map) => put!(out, 6_u8, map),
    _ => panic!("the page has no rule for {value}"),
});
rule!(for Key, |key, out| put!(out, key.as_str()), rank (0, key.as_str().into()));

// The game's own types, as an engine in another language would write them out.

rule!(for Ref<Entity>, |it, out| put!(out, it.name()));
rule!(for Ref<Unit>, |it, out| put!(out, it.name().to_ascii_lowercase()), rank (0, it.name().to_ascii_lowercase()));
rule!(for Entity, |it, out| put!(out, it.health));
rule!(for Droid, |it, out| put!(out, it.entity, it.speed));
rule!(for Unit, |it, out| put!(out, it.0));
rule!(for Point, |it, out| put!(out, it.x, it.y));
rule!(for Side, |it, out| put!(out, format!("{it:?}").to_ascii_lowercase()));
rule!(for Fuel, |it, out| match it {
    Fuel::Burner { slots } => put!(out, "burner", slots),
    Fuel::Living(entity) => put!(out, "living", entity),
    Fuel::Void => put!(out, "void"),
});
rule!(for Effect, |it, out| match it {
    Effect::Stun => put!(out, "Stun"),
    Effect::Heal(amount) => put!(out, "Heal", amount),
    Effect::Push(x, y) => put!(out, "Push", x, y),
    Effect::Spawn { what } => put!(out, "Spawn", what),
});
rule!(for Amount, |it, out| match it {
    Amount::All => put!(out, "All"),
    Amount::Exact(n) => put!(out, "Exact", n),
    Amount::Between { min, max } => put!(out, "Between", min, max),
});
rule!(for Dump, |it, out| {
    prototypes(&it.entity, str::to_owned, out);
    prototypes(&it.droid, str::to_owned, out);
    prototypes(&it.unit, str::to_ascii_lowercase, out);
    let (i, u) = (it.signed, it.unsigned);
    put!(out, i.0, i.1, i.2, i.3, i.4, i.5, u.0, u.1, u.2, u.3, u.4, u.5);
    put!(out, it.floats, it.text, it.units.0.0, it.units.1.0, it.options, it.absent, it.cleared, it.points);
    put!(out, it.r#box, it.tags, it.cells, it.by_number, it.by_side, it.by_unit);
    put!(out, u64::from(it.layers.bits()), it.fuels, it.effects, it.amounts, it.free);
});
