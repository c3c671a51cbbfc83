//! Lists, arrays, tuples, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anno::Options;
use anno::ProblemKind::{Invalid, Missing, Repeated, UnknownKey, WrongType};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq, Default)]
struct Path {
    #[anno(single_or_list)]
    layers: Vec<String>,
    #[anno(single_or_list)]
    points: Vec<(i8, i8)>,
    #[anno(single_or_list)]
    steps: Vec<Step>,
    #[anno(sparse)]
    slots: Vec<u8>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Step {
    mask: u8,
}

pub(super) fn cases(s: &mut impl Suite) {
    s.writes("a list", v!([1, 2, 3]), vec![1_u8, 2, 3]);
    s.writes("an empty list", v!([]), Vec::<u8>::new());
    s.reads("an empty map for a list", v!({}), Vec::<u8>::new());
    s.writes(
        "lists in lists",
        v!([[], [[1]], [[], []]]),
        vec![vec![], vec![vec![1_u8]], vec![vec![], vec![]]],
    );
    s.writes("nulls in a list", v!([null, 1, null]), vec![None, Some(1_u8), None]);
    s.keeps("a long list", (0..1000).collect::<Vec<u16>>());
    s.refuses::<Vec<u8>>("one scalar for a list", v!(1), &[("", WrongType)]);
    s.refuses::<Vec<Step>>("one table for a list", v!({mask: 1}), &[("", WrongType)]);
    let items = &[("[1]", WrongType), ("[2]", WrongType), ("[4]", Invalid)];
    s.refuses::<Vec<u8>>("every bad item", v!([1, "a", [[2], {b: 3}], 4, 300]), items);

    s.writes("an array", v!([1, 2]), [1_u8, 2]);
    s.refuses::<[u8; 2]>("a short array", v!([1]), &[("", Invalid)]);
    s.refuses::<[u8; 2]>("a long array", v!([1, 2, 3]), &[("", Invalid)]);
    s.writes("a tuple", v!([1, "a"]), (1_u8, String::from("a")));
    s.refuses::<(i8, i8)>("a short tuple", v!([1]), &[("[1]", Missing)]);
    s.refuses::<(i8, i8)>("a long tuple", v!([1, 2, 3]), &[("[2]", UnknownKey)]);
    s.reads("a set", v!([2, 1]), BTreeSet::from([1_u8, 2]));
    s.refuses::<BTreeSet<u8>>("a repeat in a set", v!([1, 2, 1]), &[("[2]", Repeated)]);

    let named = |entries: &[(&str, u8)]| -> HashMap<String, u8> {
        entries.iter().map(|&(key, value)| (key.into(), value)).collect()
    };
    s.writes("a map", v!({a: 1, b: 2}), named(&[("a", 1), ("b", 2)]));
    s.writes("an empty map", v!({}), named(&[]));
    s.reads("an empty list for a map", v!([]), named(&[]));
    let keys = [("", 0), ("1", 1), ("// x", 2), ("$schema", 3), ("é\"\n", 4), ("__index", 5)];
    s.keeps("awkward keys", named(&keys));
    s.keeps("a large map", (0..200).map(|n| (format!("key {n}"), n)).collect::<HashMap<String, u8>>());
    s.refuses::<HashMap<String, u8>>("a bad value in a map", v!({a: 1, b: "x"}), &[("b", WrongType)]);
    s.refuses::<HashMap<String, u8>>("a scalar for a map", v!("a"), &[("", WrongType)]);
    s.keeps("integer keys", BTreeMap::from([(2_i16, true), (5, false)]));
    s.reports::<BTreeMap<i16, bool>>(
        "a free-form value's integer keys",
        Options::new(),
        v!({2_i64: true}),
        &[],
    );
    s.keeps("integer keys that look like a list's", BTreeMap::from([(1_i16, true), (2, false)]));
    s.keeps("integer keys below one", BTreeMap::from([(-1_i16, true), (0, false)]));
    s.refuses::<BTreeMap<i16, bool>>("a word for an integer key", v!({a: true}), &[("a", WrongType)]);
    s.cannot_write("a list as a key", [BTreeMap::from([([1_u8], true)])], "[0]");

    let ground = || Path { layers: vec!["ground".into()], ..Path::default() };
    s.reads("one scalar for single_or_list", v!({layers: "ground"}), ground());
    s.writes(
        "single_or_list is a list",
        v!({layers: ["ground"], points: [], steps: [], slots: []}),
        ground(),
    );
    s.reads("an empty table for single_or_list", v!({steps: {}}), Path::default());
    let point = || Path { points: vec![(1, 2)], ..Path::default() };
    s.reads("one point for single_or_list", v!({points: [1, 2]}), point());
    s.reads("a list of one point for single_or_list", v!({points: [[1, 2]]}), point());
    let step = Path { steps: vec![Step { mask: 1 }], ..Path::default() };
    s.reads("one table for single_or_list", v!({steps: {mask: 1}}), step);
    s.refuses::<Path>("a bad single item", v!({steps: {mask: "solid"}}), &[("steps.mask", WrongType)]);
    let input = v!({steps: [{mask: 1}, {mask: "solid"}]});
    s.refuses::<Path>("a bad listed item", input, &[("steps[1].mask", WrongType)]);
    s.reads(
        "holes in a sparse list",
        v!({slots: [1, null, 3]}),
        Path { slots: vec![1, 3], ..Path::default() },
    );
}
