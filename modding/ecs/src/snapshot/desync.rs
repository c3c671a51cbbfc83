//! Where two snapshots differ. Handles may differ between peers, so the entities are first matched into pairs.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use anno_core::__private::words::printable;

use super::{ComponentState, EntityState};

/// One place where two worlds differ, from [`Snapshot::diff`](crate::Snapshot::diff). It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    entities: [Option<String>; 2],
    component: String,
    field: String,
    values: [Option<String>; 2],
}

impl Desync {
    /// The entity's handle in each world that has it, as the engine prints it.
    pub fn entities(&self) -> [Option<&str>; 2] {
        self.entities.each_ref().map(Option::as_deref)
    }

    /// The component's name.
    pub fn component(&self) -> &str {
        &self.component
    }

    /// The path inside the component, with lists counted from 0. It is empty for the whole component.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What each world has there, if anything, as text.
    pub fn values(&self) -> [Option<&str>; 2] {
        self.values.each_ref().map(Option::as_deref)
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entity = match self.entities() {
            [Some(left), Some(right)] if left == right => left.into(),
            [Some(left), Some(right)] => format!("{left} ({right} in the second world)"),
            [Some(left), None] => format!("{left} (only in the first world)"),
            [None, right] => format!("{} (only in the second world)", right.unwrap_or_default()),
        };
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        let [left, right] = self.values().map(|value| value.unwrap_or("(absent)"));
        // A snapshot may come from a peer.
        f.write_str(&printable(format!(
            "entity {entity}: {}{dot}{}: {left} -> {right}",
            self.component, self.field
        )))
    }
}

/// The entities of each world that have no partner yet.
struct Unpaired<'a>(Vec<&'a EntityState>, Vec<&'a EntityState>);

impl<'a> Unpaired<'a> {
    /// Takes out the pairs that agree on `key`, matching those with one key in order.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(&'a EntityState) -> K) -> Vec<[Option<&'a EntityState>; 2]> {
        let mut waiting = BTreeMap::<K, VecDeque<usize>>::new();
        for (position, entity) in self.1.iter().enumerate() {
            waiting.entry(key(entity)).or_default().push_back(position);
        }
        let mut right: Vec<_> = self.1.drain(..).map(Some).collect();
        let mut pairs = Vec::new();
        self.0.retain(|&left| {
            let partner = waiting.get_mut(&key(left)).and_then(VecDeque::pop_front);
            pairs.extend(partner.map(|position| [Some(left), right[position].take()]));
            partner.is_none()
        });
        self.1.extend(right.into_iter().flatten());
        pairs
    }
}

/// A difference in one entity would also show in every entity that has its handle. So the first pass ignores handles.
/// If that finds nothing, the second compares each handle's target, and the third all that the target is linked to.
pub(super) fn between(left: &[EntityState], right: &[EntityState]) -> Vec<Desync> {
    (0..=2).map(|reach| within(reach, left, right)).find(|found| !found.is_empty()).unwrap_or_default()
}

/// One pass, which compares the first `reach` hashes of each handle's target.
fn within<'a>(reach: usize, left: &'a [EntityState], right: &'a [EntityState]) -> Vec<Desync> {
    let names = |entity: &'a EntityState| Vec::from_iter(entity.components.keys());
    let content = |entity: &'a EntityState| {
        let targets = |state: &'a ComponentState| {
            Vec::from_iter(state.targets.iter().flatten().map(|(_, target)| &target.hashes[..reach]))
        };
        Vec::from_iter(entity.components.iter().map(|(name, state)| (name, &state.checksum, targets(state))))
    };
    let mut unpaired = Unpaired(left.iter().collect(), right.iter().collect());
    let in_place = unpaired.pair_by(|entity| (&entity.id, content(entity))).len();
    let moved = unpaired.pair_by(content).len();
    let mut pairs = Vec::new();
    // Equal handles are a good clue only if most equal entities have them too.
    if in_place >= moved {
        pairs.extend(unpaired.pair_by(|entity| (&entity.id, names(entity))));
    }
    pairs.extend(unpaired.pair_by(names));
    pairs.extend(unpaired.pair_by(|entity| &entity.id));
    pairs.extend(unpaired.0.into_iter().map(|left| [Some(left), None]));
    pairs.extend(unpaired.1.into_iter().map(|right| [None, Some(right)]));
    pairs.into_iter().flat_map(|sides| of_entity(reach, sides)).collect()
}

fn of_entity(reach: usize, sides: [Option<&EntityState>; 2]) -> Vec<Desync> {
    let mut found = Vec::new();
    for (component, states) in side_by_side(sides.map(|side| Some(&side?.components))) {
        found.extend(of_component(reach, states).into_iter().map(|(field, values)| Desync {
            entities: sides.map(|side| Some(side?.id.clone())),
            component: component.clone(),
            field,
            values,
        }));
    }
    found
}

fn of_component(reach: usize, sides: [Option<&ComponentState>; 2]) -> Vec<(String, [Option<String>; 2])> {
    let [Some(left), Some(right)] = sides else {
        return vec![(String::new(), sides.map(|side| side.map(|_| "(present)".into())))];
    };
    if left.checksum == right.checksum {
        let targets = side_by_side([left.targets.as_ref(), right.targets.as_ref()]);
        return targets
            .filter(|(_, [left, right])| {
                left.map(|it| &it.hashes[..reach]) != right.map(|it| &it.hashes[..reach])
            })
            .map(|(field, sides)| (field.clone(), sides.map(|side| Some(format!("entity {}", side?.id)))))
            .collect();
    }
    let mut fields: Vec<_> = side_by_side([Some(&left.fields), Some(&right.fields)])
        .filter(|(_, [left, right])| left != right)
        .map(|(field, values)| (field.clone(), values.map(|value| value.cloned())))
        .collect();
    // Fields can read the same and still count differently, as when their types or order differ.
    if fields.is_empty() {
        fields.push((String::new(), [left, right].map(|side| Some(format!("(checksum {})", side.checksum)))));
    }
    fields
}

/// Each key of either map, with its value in both.
fn side_by_side<T>(
    maps: [Option<&BTreeMap<String, T>>; 2],
) -> impl Iterator<Item = (&String, [Option<&T>; 2])> {
    let keys: BTreeSet<_> = maps.into_iter().flatten().flat_map(BTreeMap::keys).collect();
    keys.into_iter().map(move |key| (key, maps.map(|map| map?.get(key))))
}
