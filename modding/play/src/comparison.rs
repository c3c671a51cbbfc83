//! The first place where the states of two games differ.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::__private::edit::diff_counting_from;
use anno_core::api::Api;
use anno_core::{Path, Reflect, Segment, Value};
use anno_mods::Diagnostic;

use super::storage::{Datum, ModState, Object, StateHasher};
use super::{Runtime, of_world};

/// A runtime and its game.
pub(crate) struct Side<'a, E, G: Api>(pub(crate) &'a Runtime<E, G>, pub(crate) &'a G);

/// Where a value differs, if that is a path, and a line that says how.
pub(crate) type Divergence = (Path, String);

fn between(ours: impl std::fmt::Display, theirs: impl std::fmt::Display) -> String {
    format!("it is {ours} in the game that played on, and {theirs} in the restored one")
}

impl<E: Reflect, G: Api + Reflect> Side<'_, E, G> {
    /// One for the game, each mod and the world, as far as they differ.
    pub(crate) fn divergences(&self, twin: &Self) -> Result<Vec<(Option<String>, Divergence)>, Diagnostic> {
        let mut found = Vec::new();
        let states =
            |side: &Self| side.0.controls.as_ref().map_or(Ok(BTreeMap::new()), |it| it.states(&side.0.mods));
        let (ours, theirs) = (states(self)?, states(twin)?);
        for (name, (our, their)) in
            ours.iter().filter_map(|(name, our)| Some((name, (our, theirs.get(name)?))))
        {
            if self.hash(|hasher| hasher.add_mod(name, our))?
                != twin.hash(|hasher| hasher.add_mod(name, their))?
            {
                found.extend(in_storage(our, their).map(|divergence| (Some(name.clone()), divergence)));
            }
        }
        if self.hash(|hasher| hasher.add_value("", self.1))?
            != twin.hash(|hasher| hasher.add_value("", twin.1))?
        {
            found.extend(in_game(self.1, twin.1).map(|divergence| (None, divergence)));
        }
        if let (Some(ours), Some(theirs)) = (self.0.world(), twin.0.world()) {
            let (theirs, ours) = (theirs.snapshot().map_err(of_world)?, ours.snapshot().map_err(of_world)?);
            let lines: Vec<_> = ours.diff(&theirs).iter().map(ToString::to_string).collect();
            found.extend(
                lines.into_iter().take(1).map(|line| (None, (Path::from_iter(["world".into()]), line))),
            );
        }
        Ok(found)
    }

    fn hash(&self, add: impl FnOnce(&mut StateHasher)) -> Result<Checksum, Diagnostic> {
        let mut hasher = StateHasher::default();
        add(&mut hasher);
        self.0.finish_hash(hasher)
    }
}

fn in_game<G: Reflect>(ours: &G, theirs: &G) -> Option<Divergence> {
    let counted =
        diff_counting_from(ours, theirs, 1).into_iter().filter(|difference| !difference.is_omitted());
    // A restored game has other handles, so those are the cause only if nothing else is.
    let is_handle =
        |side: Option<&Value>| side.is_some_and(|it| anno_core::value::from_value::<AnyEntity>(it).is_ok());
    let first =
        counted.min_by_key(|difference| is_handle(difference.left()) && is_handle(difference.right()))?;
    let [ours, theirs] =
        [first.left(), first.right()].map(|side| side.map_or("absent".into(), Value::to_string));
    Some((
        [Segment::Name("game")].into_iter().chain(first.path().segments()).collect(),
        between(ours, theirs),
    ))
}

fn in_storage(ours: &ModState, theirs: &ModState) -> Option<Divergence> {
    let (mut pending, mut seen) = (VecDeque::from([(0, 0)]), HashSet::from([0]));
    while let Some((our_table, their_table)) = pending.pop_front() {
        let sides = [ours.entries_of(our_table), theirs.entries_of(their_table)];
        let sides = sides.map(|entries| {
            let mut sorted = entries.to_vec();
            sorted.sort_by(|a, b| a.0.order(&b.0));
            sorted
        });
        let mut keys: Vec<_> = sides.iter().flatten().map(|(key, _)| key).collect();
        keys.retain(|key| !matches!(key, Datum::Object(_)));
        keys.sort_by(|a, b| a.order(b));
        keys.dedup();
        for key in keys {
            let values = sides
                .each_ref()
                .map(|it| Some(&it[it.binary_search_by(|(other, _)| other.order(key)).ok()?].1));
            let (our, their) = (shown(ours, values[0]), shown(theirs, values[1]));
            match values {
                [Some(Datum::Object(a)), Some(Datum::Object(b))] if our == their => {
                    pending.extend(seen.insert(*a).then_some((*a, *b)));
                }
                // Long strings are cut when they are shown.
                [a, b] if a == b && our == their || our == "nan" && their == "nan" => {}
                _ => {
                    let mut path = ours.routes().path_of(our_table);
                    key.extend(&mut path);
                    return Some((path, between(our, their)));
                }
            }
        }
    }
    let line = match (ours.random == theirs.random, ours.is_off == theirs.is_off) {
        (false, _) => {
            return Some((
                Path::from_iter(["math".into(), "random".into()]),
                "the two have drawn different numbers".into(),
            ));
        }
        (_, false) => "the mod is switched off in only one of the two",
        _ => {
            "the two differ in the entities that they keep, in the order of keys, or in the tables that they share"
        }
    };
    Some((Path::from_iter(["storage".into()]), line.into()))
}

fn shown(state: &ModState, value: Option<&Datum>) -> String {
    let Some(&Datum::Object(object)) = value else { return value.map_or("nil".into(), Datum::shown) };
    match &state.objects[object] {
        Object::Table { .. } => "a table".into(),
        Object::Entity(_) => "an entity".into(),
        Object::Component { path, .. } | Object::Prototypes { path, .. } => format!("a view of `{path}`"),
        Object::Gone => "nil".into(),
    }
}
