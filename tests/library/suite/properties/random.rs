//! Random values, built without the reader, and weighted toward the edges of each type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use anno::Value;
use anno::units::Watts;
use anno::value::Key;
use fastrand::Rng;

pub(super) trait Random: Sized {
    /// `depth` is how many more levels may have entries.
    fn random(rng: &mut Rng, depth: u8) -> Self;
}

macro_rules! random {
    ($([$($generics:tt)*] $ty:ty = |$rng:pat_param, $depth:pat_param| $make:expr;)*) => {$(
        impl<$($generics)*> Random for $ty {
            fn random($rng: &mut Rng, $depth: u8) -> Self {
                $make
            }
        }
    )*};
}

pub(super) use random;

pub(super) fn any<T: Random>(rng: &mut Rng, depth: u8) -> T {
    T::random(rng, depth)
}

fn several<T: Random, C: FromIterator<T>>(rng: &mut Rng, depth: u8) -> C {
    let len = if depth == 0 { 0 } else { rng.usize(..4) };
    (0..len).map(|_| any(rng, depth - 1)).collect()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The largest integer that this Lua holds exactly.
const LARGEST: i64 = if cfg!(any(feature = "lua54", feature = "lua55")) { i64::MAX } else { (1 << 53) - 1 };

const AWKWARD: [&str; 12] =
    ["", "1", "-0", "true", "null", "Infinity", "type", "//", "$schema", "__index", "\\u0041", "\"\r\n\0"];

random! {
    [] bool = |rng, _| rng.bool();
    [] u8 = |rng, _| rng.u8(..) >> rng.u8(..8);
    [] i32 = |rng, _| rng.i32(..) >> rng.u8(..32);
    [] i64 = |rng, _| (rng.i64(..) >> rng.u8(..64)).clamp(-LARGEST, LARGEST);
    [] char = |rng, _| if rng.bool() { rng.char(..) } else { rng.char(..'\u{80}') };
    [] f32 = |rng, _| match f32::from_bits(rng.u32(..)) {
        bits if !bits.is_nan() && rng.bool() => bits,
        _ => pick(rng, &[0.0, -0.0, 0.1, 2.0, 16_777_218.0, f32::MAX, f32::INFINITY, f32::NEG_INFINITY]),
    };
    [] f64 = |rng, _| match f64::from_bits(rng.u64(..)) {
        bits if bits.is_finite() && rng.bool() => bits,
        _ => any::<i64>(rng, 0) as f64 / pick(rng, &[1.0, 7.0, 1000.0]),
    };
    [] Watts = |rng, _| Watts(any(rng, 0));
    [] String = |rng, _| if rng.bool() { pick(rng, &AWKWARD).into() } else { several::<char, _>(rng, 1) };
    [] Key = |rng, _| if rng.bool() { rng.i64(0..4).into() } else { any::<String>(rng, 0).into() };
    [] Value = |rng, depth| match rng.u8(..7) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => any::<i64>(rng, 0).into(),
        3 => any::<f64>(rng, 0).into(),
        4 => any::<String>(rng, 0).into(),
        5 => Value::List(any(rng, depth)),
        _ => Value::Map(any(rng, depth)),
    };
    [T: Random] Option<T> = |rng, depth| (depth > 0 && rng.bool()).then(|| any(rng, depth - 1));
    [T: Random] Box<T> = |rng, depth| Box::new(any(rng, depth));
    [T: Random, const N: usize] [T; N] = |rng, depth| std::array::from_fn(|_| any(rng, depth));
    [A: Random, B: Random] (A, B) = |rng, depth| (any(rng, depth), any(rng, depth));
    [T: Random] Vec<T> = |rng, depth| several::<T, _>(rng, depth);
    [T: Random] VecDeque<T> = |rng, depth| several::<T, _>(rng, depth);
    [T: Random + Ord] BTreeSet<T> = |rng, depth| several::<T, _>(rng, depth);
    [T: Random + Hash + Eq] HashSet<T> = |rng, depth| several::<T, _>(rng, depth);
    [K: Random + Ord, V: Random] BTreeMap<K, V> = |rng, depth| several::<(K, V), _>(rng, depth);
    [K: Random + Hash + Eq, V: Random] HashMap<K, V> = |rng, depth| several::<(K, V), _>(rng, depth);
}
