//! A world's state as plain data that names no Rust type, so that two peers can find where they differ.

mod desync;

use std::collections::BTreeMap;

use anno_checksum::__private::{PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::__private::edit::{Form, Place, inspect};
use anno_core::{Path, Segment};
use anno_derive::Reflect;
pub use desync::Desync;

use crate::Engine;
use crate::checksum::WorldHashes;
use crate::components::{Component, DISABLED};
use crate::engine::erased;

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
struct EntityState {
    id: String,
    components: BTreeMap<String, ComponentState>,
}

#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[anno(crate = anno_core)]
struct ComponentState {
    checksum: String,
    /// Each scalar by its path. They are text because a NaN, a likely cause, must travel too.
    fields: BTreeMap<String, String>,
    /// Each entity's handle by its path, if there are any.
    targets: Option<BTreeMap<String, Target>>,
}

/// The entity that a handle leads to.
#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[anno(crate = anno_core)]
struct Target {
    id: String,
    /// Two hashes. The first is of the target's own components. The second covers the holder of the handle, the
    /// target, and every entity that either is linked to.
    hashes: [u64; 2],
}

impl Snapshot {
    pub(crate) fn of<W: Engine>(components: &[Component<W>], world: &W) -> Self {
        let mut entities = BTreeMap::<_, BTreeMap<_, _>>::new();
        let (mut hasher, hashes) = (PartHasher::default(), WorldHashes::of(components, world));
        for component in components.iter().filter(|component| component.is_counted()) {
            component.each_named(world, |entity, name, value| {
                let (mut found, entity) = (Scalars::default(), erased::<W>(entity));
                inspect(value, &[], 0, |place| found.add(place, &[])).expect("a value has a root");
                let target = |(path, to): (String, AnyEntity)| {
                    let hashes =
                        [hashes.content_of(to), mix([hashes.linked_of(entity), hashes.linked_of(to)])];
                    (path, Target { id: to.to_string(), hashes })
                };
                let targets: BTreeMap<_, _> = found.entities.into_iter().map(target).collect();
                let state = ComponentState {
                    checksum: Checksum::from(hasher.hash(value).0).to_string(),
                    fields: found.fields,
                    targets: (!targets.is_empty()).then_some(targets),
                };
                entities.entry((entity.0 as u32, entity.0)).or_default().insert(name.into(), state);
            });
        }
        for AnyEntity(number) in world.__disabled().into_iter().map(erased::<W>) {
            let checksum = Checksum::from(hasher.hash(&()).0).to_string();
            let label = ComponentState { checksum, fields: BTreeMap::new(), targets: None };
            entities.entry((number as u32, number)).and_modify(|all| _ = all.insert(DISABLED.into(), label));
        }
        let state = |((_, number), components)| EntityState { id: AnyEntity(number).to_string(), components };
        let entities = entities.into_iter().map(state);
        Self { entities: entities.collect() }
    }

    /// Each place where two worlds differ. It is empty exactly when their checksums are equal.
    ///
    /// Entities that are equal pair off first, whatever their handles. The rest pair by handle where
    /// the worlds' handles agree, and otherwise by their components and order. Where handles lead is compared
    /// only if all else is equal.
    pub fn diff(&self, other: &Self) -> Vec<Desync> {
        desync::between(&self.entities, &other.entities)
    }
}

/// What one component holds, by path.
#[derive(Default)]
struct Scalars {
    fields: BTreeMap<String, String>,
    entities: Vec<(String, AnyEntity)>,
}

impl Scalars {
    fn add(&mut self, place: &Place<'_>, path: &[Segment<'_>]) {
        let shown_path = || Path::from_iter(path.iter().copied()).to_string();
        let text = match place.form() {
            Form::List(_) | Form::Table => {
                for key in place.counted_keys() {
                    let path = [path, &[key.segment()]].concat();
                    place.child(key.segment(), |child| self.add(child, &path)).ok();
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
            _ if let Some(entity) = place.value().downcast_ref::<AnyEntity>() => {
                self.entities.push((shown_path(), *entity));
                "(an entity)".into()
            }
            _ => place.to_value().map_or_else(|report| format!("({report})"), |value| value.to_string()),
        };
        self.fields.insert(shown_path(), text);
    }
}
