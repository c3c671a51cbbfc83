//! The components that mods add, which a `rest` field of [`components!`](crate::components!) takes.

use anno_core::__private::edit::inspect;
use anno_core::dynamic::Dynamic;
use anno_core::{Reflect, Segment};

use crate::engine::{Stores, cloned};

/// An entity's components that have no Rust type of their own, in the map type of the `rest` field.
///
/// To scripts, the checksum and snapshots, each entry is a component like any other. An entity that has
/// never had one lacks this component.
///
/// ```
/// use anno::Value;
/// use anno::ecs::{Blueprint, ModComponents};
/// use std::collections::BTreeMap;
/// # #[derive(anno::Reflect, Clone)] struct Health { points: u32 }
///
/// anno::ecs::components! {
///     struct Components {
///         health: Health,
///         #[anno(rest)]
///         more: BTreeMap<String, Value>,
///     }
/// }
///
/// let wizard: Components = anno::json::from_str(r#"{"health": {}, "mana": 5}"#)?;
/// let mut world = hecs::World::new();
/// let wizard = Blueprint::new(&wizard).spawn(&mut world);
/// assert_eq!(world.get::<&ModComponents<BTreeMap<String, Value>>>(wizard)?.0["mana"], Value::Int(5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(anno_derive::Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "bevy", derive(bevy_ecs::component::Component))]
#[anno(crate = anno_core, transparent)]
pub struct ModComponents<M>(pub M);

/// Shows `see` each entry's name and value.
pub(crate) fn each_entry(map: &dyn Dynamic, see: &mut dyn FnMut(&str, &dyn Dynamic)) {
    let each = inspect(map, &[], 0, |map| {
        for key in map.keys() {
            map.child(key.segment(), |entry| see(key.as_str(), entry.value())).ok();
        }
    });
    each.expect("a value has a root");
}

pub(crate) fn has_entry(map: &dyn Dynamic, name: &str) -> bool {
    inspect(map, &[], 0, |map| map.child(Segment::Name(name), |_| ()) == Ok(Some(()))).unwrap_or(false)
}

pub(crate) fn has_entries(map: &dyn Dynamic) -> bool {
    inspect(map, &[], 0, |map| !map.keys().is_empty()).unwrap_or(false)
}

/// Adds the map to a blueprint's components, unless it is empty.
pub fn gather<W: Stores<ModComponents<M>>, M: Reflect + Clone>(map: &M, gathered: &mut W::Gathered) {
    if has_entries(map) {
        W::__gather(gathered, &ModComponents(map.clone()));
    }
}

/// Inserts a blueprint's components, and keeps those entries of the entity's map that the blueprint lacks.
pub fn insert<W, M>(world: &mut W, entity: W::Entity, components: &W::Prepared) -> bool
where
    W: Stores<ModComponents<M>>,
    M: Reflect + Clone + IntoIterator + Extend<M::Item>,
{
    let old = cloned::<W, ModComponents<M>>(world, entity);
    let exists = world.__insert(entity, components);
    world.__write(entity, |ModComponents::<M>(map)| {
        if let Some(ModComponents(old)) = old {
            let new = std::mem::replace(map, old);
            map.extend(new);
        }
        // If the blueprint has entries, inserting it has counted as a change already.
        false
    });
    exists
}
