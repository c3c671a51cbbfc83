//! Where two objects, or the scripts of two games, differ.

use std::collections::HashMap;

use anno_core::Path;
use anno_lua::__private::object_text;
use anno_sandbox::__private::heap::{Kind, Part};

use super::State;
use super::graph::{Graph, Link};
use super::matching::Follower;
use super::routes::Routes;

pub(super) struct Difference {
    /// The key, or the part of a variable. It is in the numbers of the first side that has it.
    pub(super) link: Link,
    side: usize,
    /// What each side has there, as a message shows it.
    pub(super) values: [String; 2],
}

/// The differences between two tables under keys that are no objects, or between two variables.
pub(super) fn differences(
    sides: [(Graph<'_>, u32); 2],
    is_same: impl Fn(Part, Part) -> bool,
) -> Vec<Difference> {
    let (mut places, mut order) = (HashMap::new(), Vec::new());
    for (side, (graph, object)) in sides.into_iter().enumerate() {
        let record = graph.record(object);
        let entries = record
            .entries()
            .filter(|(key, _)| key.object().is_none())
            .map(|(key, value)| (Link::Under(key), value));
        let own = match record.kind {
            Kind::Table => Some((Link::Metatable, record.part(0))),
            Kind::Variable => Some((Link::Part(0), record.part(0))),
            _ => None,
        };
        for (link, value) in entries.chain(own) {
            let text = if let Link::Under(key) = link { graph.image.text(key) } else { None };
            // Within one image a string's number is enough, and saves hashing it.
            let key = text.filter(|_| !std::ptr::eq(sides[0].0.image, sides[1].0.image)).ok_or(link);
            let place = *places.entry(key).or_insert(order.len());
            if place == order.len() {
                order.push((link, side, [Part::Nil; 2]));
            }
            order[place].2[side] = value;
        }
    }
    let differing = order.into_iter().filter(|(.., [ours, theirs])| !is_same(*ours, *theirs));
    differing
        .map(|(link, side, values)| Difference {
            link,
            side,
            values: [0, 1].map(|at| sides[at].0.shown(values[at])),
        })
        .collect()
}

pub(crate) fn between(ours: impl std::fmt::Display, theirs: impl std::fmt::Display) -> String {
    format!("it is {ours} in the game that played on, and {theirs} in the restored one")
}

/// The mod and the path at which two states first differ, and a line that says how. It looks in `storage` first.
pub(crate) fn first_difference(states: [&State<'_>; 2]) -> Option<(Option<String>, Path, String)> {
    let (our_image, their_image) = (states[0].image()?, states[1].image()?);
    let graphs @ [ours, theirs] = [Graph::now(&our_image), Graph::now(&their_image)];
    let (routes, mut follower) = (Routes::from_storage(ours), Follower::new(&our_image, theirs));
    let mut counterparts = HashMap::from([(0, 0)]);
    for &object in &routes.order {
        let followed =
            routes.hop(object).and_then(|hop| follower.follow(*counterparts.get(&hop.holder)?, hop.link));
        let Some(other) = followed else { continue };
        counterparts.insert(object, other);
        let text = |state: &State<'_>, number| Some(object_text(state.notes.handles.get(&number)?.object()?));
        if let Some((our, their)) =
            text(states[0], object).zip(text(states[1], other)).filter(|(a, b)| a != b)
        {
            return Some((
                routes.mod_of(object).map(String::from),
                routes.path_of(object),
                between(our, their),
            ));
        }
        let is_same = |our: Part, their: Part| match our.object().zip(their.object()) {
            Some(_) => ours.shown(our) == theirs.shown(their),
            None => follower.translate(our) == Some(their),
        };
        if let Some(Difference { link, side, values: [our, their] }) =
            differences([(ours, object), (theirs, other)], is_same).into_iter().next()
        {
            let mut path = routes.path_of(object);
            graphs[side].extend(&mut path, link);
            return Some((routes.mod_of(object).map(String::from), path, between(our, their)));
        }
    }
    let [our_mods, their_mods] = states.map(|state| &state.notes.mods);
    let (name, our) = our_mods.iter().find(|(name, our)| their_mods.get(*name) != Some(our))?;
    let (path, line) = match their_mods.get(name).is_some_and(|their| their.random != our.random) {
        true => (Path::from_iter(["math".into(), "random".into()]), "the two have drawn different numbers"),
        false => (Path::default(), "the mod is switched off in only one of the two"),
    };
    Some((Some(name.clone()), path, line.into()))
}
