//! A world's state as plain data.

use std::collections::BTreeMap;

use anno_core::dynamic::{Form, Place, inspect};
use anno_core::{Path, Segment};
use anno_derive::Reflect;

use crate::components::Component;
use crate::engine::label;
use crate::{Desync, Engine};

/// All that a world's checksum counts, field by field, from [`ComponentSet::snapshot`].
///
/// It names no Rust type, so a server's compares with a client's, and it is `Reflect`, so it can
/// travel as JSON.
///
/// ```
/// use anno::ecs::ComponentSet;
/// # #[derive(anno::Reflect, Clone)] struct Health { points: u32 }
/// # anno::ecs::components! { struct Components { health: Health } }
///
/// let (mut server, mut client) = (hecs::World::new(), hecs::World::new());
/// server.spawn((Health { points: 10 },));
/// client.spawn((Health { points: 9 },));
/// let desyncs = Components::snapshot(&server).diff(&Components::snapshot(&client));
/// assert_eq!(desyncs[0].to_string(), "entity 0v1: health.points: 10 -> 9");
/// ```
///
/// [`ComponentSet::snapshot`]: crate::ComponentSet::snapshot
#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[anno(crate = anno_core)]
pub struct Snapshot {
    /// In the order of their handles.
    #[anno(required)]
    entities: Vec<EntityState>,
}

#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[anno(crate = anno_core)]
pub(crate) struct EntityState {
    pub(crate) id: String,
    pub(crate) components: BTreeMap<String, ComponentState>,
}

#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[anno(crate = anno_core)]
pub(crate) struct ComponentState {
    pub(crate) checksum: String,
    /// Each scalar by its path. They are text because a NaN, a likely cause, must travel too.
    pub(crate) fields: BTreeMap<String, String>,
}

impl Snapshot {
    pub(crate) fn of<W: Engine>(components: &[Component<W>], world: &W) -> Self {
        let mut entities = BTreeMap::<_, BTreeMap<_, _>>::new();
        for component in components.iter().filter(|component| component.is_counted()) {
            component.each_in_state(world, |entity, name, value| {
                let mut fields = BTreeMap::new();
                inspect(value, &[], 0, |place| scalars(place, &[], &mut fields)).expect("a value has a root");
                let state = ComponentState { checksum: anno_checksum::of(value).to_string(), fields };
                entities.entry(W::__id(entity)).or_default().insert(name.into(), state);
            });
        }
        let entities = entities.into_iter().map(|(id, components)| EntityState { id: label(id), components });
        Self { entities: entities.collect() }
    }

    /// Each place where two worlds differ. It is empty exactly when their checksums are equal.
    ///
    /// Entities that are equal pair off first, whatever their handles. The rest pair by handle where
    /// the worlds' handles agree, and otherwise by their components and order.
    pub fn diff(&self, other: &Self) -> Vec<Desync> {
        crate::desync::between(&self.entities, &other.entities)
    }
}

fn scalars(place: &Place<'_>, path: &[Segment<'_>], found: &mut BTreeMap<String, String>) {
    let text = match place.form() {
        Form::List(_) | Form::Table => {
            for key in place.counted_keys() {
                let path = [path, &[key.segment()]].concat();
                place.child(key.segment(), |child| scalars(child, &path, found)).ok();
            }
            return;
        }
        // Adding zero turns -0.0 into 0.0, as the checksum does.
        Form::Float(_) if let Some(narrow) = place.value().downcast_ref::<f32>() => {
            format!("{:?}", narrow + 0.0)
        }
        Form::Float(value) => format!("{:?}", value + 0.0),
        Form::Int(value) => value.to_string(),
        Form::Ref(reference) => format!("{:?}", reference.canonical_name()),
        _ => place.to_value().map_or_else(|report| format!("({report})"), |value| value.to_string()),
    };
    found.insert(Path::from_iter(path.iter().copied()).to_string(), text);
}
