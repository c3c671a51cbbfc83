//! `with` through containers.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::Ipv4Addr;
use std::sync::Arc;

use anno::{Prototypes, Ref, StandIn, Text};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::*;

/// Stands for a type from another crate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ticks(u32);

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
#[anno(transparent)]
struct Seconds(i32);

impl StandIn<Ticks> for Seconds {
    fn from_real(real: &Ticks) -> Self {
        Self(real.0 as i32 / 60)
    }

    fn into_real(self) -> Result<Ticks, String> {
        // Every time past a minute is a minute, so that two keys can turn out to be one.
        u32::try_from(self.0.min(60) * 60).map(Ticks).map_err(|_| "time runs forwards".into())
    }
}

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    #[default]
    Left,
}

type ByName = HashMap<String, Ticks>;

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Timers {
    #[anno(with = BTreeMap<Side, Vec<Seconds>>)]
    map: BTreeMap<Side, Vec<Ticks>>,
    #[anno(with = HashMap<String, Seconds>)]
    alias: ByName,
    #[anno(with = IndexMap<Text<Ipv4Addr>, Side>)]
    keys: IndexMap<Ipv4Addr, Side>,
    #[anno(with = BTreeSet<Seconds>)]
    set: BTreeSet<Ticks>,
    #[anno(with = [Seconds; 2])]
    array: [Ticks; 2],
    #[anno(with = Option<Box<(Side, Seconds)>>)]
    pair: Option<Box<(Side, Ticks)>>,
    #[anno(with = (Arc<Seconds>, Box<[Seconds]>, VecDeque<Seconds>, SmallVec<[(Side, Seconds); 1]>))]
    #[expect(clippy::type_complexity)]
    others: (Arc<Ticks>, Box<[Ticks]>, VecDeque<Ticks>, SmallVec<[(Side, Ticks); 1]>),
}

const TIMERS: &str = concat!(
    r#"{"map":{"Left":[1]},"alias":{"a":2},"keys":{"192.0.2.1":"Left"},"set":[3],"array":[4,5],"#,
    r#""pair":["Left",6],"others":[7,[8],[9],[["Left",10]]]}"#
);

#[test]
fn a_stand_in_is_seen_through_each_container() {
    let timers: Timers = json::from_str(TIMERS).unwrap();
    assert_eq!(
        (timers.map[&Side::Left][0], timers.alias["a"], timers.array[1]),
        (Ticks(60), Ticks(120), Ticks(300))
    );
    assert_eq!(timers.pair, Some(Box::new((Side::Left, Ticks(360)))));
    let plain = (
        BTreeMap::from([(Side::Left, vec![1])]),
        BTreeMap::from([(String::from("a"), 2)]),
        BTreeMap::from([(String::from("192.0.2.1"), Side::Left)]),
        (vec![3], [4, 5], Some((Side::Left, 6))),
        (7, vec![8], vec![9], vec![(Side::Left, 10)]),
    );
    counts_as(timers.clone(), plain);
    is_written(timers, TIMERS);
}

#[test]
fn a_refusal_inside_fails_the_field() {
    assert_eq!(refusal::<Timers>(r#"{"array": [1, -1]}"#), "array: time runs forwards");
    assert_eq!(
        refusal::<Timers>(r#"{"set": [61, 62]}"#),
        "set: two of these mean the same, so one would be lost"
    );
    assert_eq!(
        refusal::<Timers>(r#"{"map": {"Left": [true]}}"#),
        "map.Left[0]: expected an integer, found true"
    );
}

#[test]
fn views_and_patches_reach_inside() {
    let original: Timers = json::from_str(TIMERS).unwrap();
    let (mut viewed, mut patched) = (original.clone(), original.clone());
    run(&mut viewed, "v.map.Left[1] = v.alias.a; v.pair[2] = 20").unwrap();
    assert!(run(&mut viewed, "v.array[1] = -1").is_err());
    json::patch(&mut patched, r#"{"map": {"Left": [2]}, "pair": ["Left", 20]}"#).unwrap();
    assert_eq!(differences(&original, &viewed), ["map.Left[0]: 1 -> 2", "pair[1]: 6 -> 20"]);
    assert_eq!(viewed, patched);
}

#[test]
fn a_reference_beside_a_stand_in_is_linked() {
    #[derive(Reflect, Debug)]
    struct Item {
        #[anno(with = BTreeMap<Ref<Item>, Seconds>)]
        spoils_into: BTreeMap<Ref<Item>, Ticks>,
    }
    let read = |text| json::from_str_with::<Prototypes<Item>>(text, &Options::new().link(true));
    let items = read(r#"{"egg": {"spoils_into": {"egg": 1}}}"#).unwrap().value;
    assert!(items["egg"].spoils_into.keys().all(|key| key.is_linked()));
    assert!(
        read(r#"{"egg": {"spoils_into": {"eg": 1}}}"#)
            .unwrap_err()
            .to_string()
            .contains("did you mean \"egg\"")
    );
}
