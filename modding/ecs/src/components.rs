//! One reflected component with its type erased, so that the rest of the crate is compiled once for all of them.

use std::any::TypeId;

use anno_core::__private::edit::{Place, inspect};
use anno_core::annotation::ChecksumOmit;
use anno_core::dynamic::Dynamic;
use anno_core::shape::{Field, Shape};
use anno_core::{Reflect, Segment};
use anno_lua::__private::{Assignment, Probe};

use crate::column::{Column, Refill};
use crate::component_hashes::ComponentHashes;
use crate::engine::{Engine, Stores, can_hold_a_handle, erased};
use crate::entity_list::EntityList;
use crate::mod_components::each_entry;

type See<'a> = &'a mut dyn FnMut(&dyn Dynamic);
type Change<'a> = &'a mut dyn FnMut(&mut dyn Dynamic) -> bool;
type SeeEach<'a, W> = &'a mut dyn FnMut(<W as Engine>::Entity, &dyn Dynamic);

/// The [`Stores`] of one component type, with that type erased.
pub struct Slot<W: Engine> {
    id: TypeId,
    pub(crate) read: fn(&W, W::Entity, See<'_>) -> bool,
    pub(crate) probe: fn(&mut W, W::Entity, &mut Probe<'_>),
    pub(crate) assign: fn(&mut W, W::Entity, &mut Assignment<'_>),
    has: fn(&W, W::Entity) -> bool,
    pub(crate) write: fn(&mut W, W::Entity, Change<'_>) -> bool,
    pub(crate) remove: fn(&mut W, W::Entity),
    pub(crate) each: fn(&W, SeeEach<'_, W>),
    each_disabled: fn(&W, SeeEach<'_, W>),
    pub(crate) hash_each: fn(&W, &mut ComponentHashes),
    pub(crate) register: fn(&mut W),
    pub(crate) fill: fn(&mut Column, &W, Option<&EntityList>),
    pub(crate) put_back: fn(&Column, &mut W, &mut Refill<'_, W>),
}

impl<W: Engine> Slot<W> {
    /// The slot of the component `C`.
    pub const fn of<C: Reflect + Clone>() -> Self
    where
        W: Stores<C>,
    {
        Self {
            id: TypeId::of::<C>(),
            read: W::__read,
            probe: |world, entity, probe| {
                if !world.__peek(entity, |component| probe.look(component)) {
                    probe.find_no_component();
                }
            },
            assign: |world, entity, assignment| {
                _ = world.__write(entity, |component| assignment.apply(component))
            },
            has: W::__has,
            write: |world, entity, change| world.__write(entity, |component| change(component)),
            remove: W::__remove,
            each: |world, see| world.__each(|entity, component| see(entity, component)),
            each_disabled: |world, see| world.__each_disabled(|entity, component| see(entity, component)),
            hash_each: |world, parts| {
                world.__each(
                    #[inline(always)]
                    |entity, component| parts.add(erased::<W>(entity), component),
                );
                world.__each_disabled(|entity, component| parts.add_erased(erased::<W>(entity), component));
            },
            register: W::__register,
            fill: Column::fill::<W, C>,
            put_back: Column::put_back::<W, C>,
        }
    }
}

/// A component type with its name.
pub(crate) struct Component<W: Engine> {
    pub(crate) field: &'static Field,
    pub(crate) slot: &'static Slot<W>,
}

impl<W: Engine> Clone for Component<W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W: Engine> Copy for Component<W> {}

impl<W: Engine> Component<W> {
    pub(crate) fn name(self) -> &'static str {
        self.field.key()
    }

    pub(crate) fn is_counted(self) -> bool {
        self.field.get::<ChecksumOmit>().is_none()
    }

    /// Whether this is the map of the components that mods add.
    pub(crate) fn is_rest(self) -> bool {
        self.field.is_rest()
    }

    /// Visits this component with its name, or each one in the map, on enabled and disabled entities.
    pub(crate) fn each_named(self, world: &W, mut see: impl FnMut(W::Entity, &str, &dyn Dynamic)) {
        let see: SeeEach<'_, W> = &mut |entity, value| {
            if self.is_rest() {
                each_entry(value, &mut |name, entry| see(entity, name, entry));
            } else {
                see(entity, self.name(), value);
            }
        };
        (self.slot.each)(world, see);
        (self.slot.each_disabled)(world, see);
    }

    pub(crate) fn can_hold_a_handle(self) -> bool {
        can_hold_a_handle(self.field.shape())
    }

    /// Whether a set of components has this one. The map of those that mods add is always there.
    pub(crate) fn is_in(self, set: &dyn Dynamic) -> bool {
        // A place looks through `Some`, so it has the field's own type only if that is `None`.
        let is_some = |place: &Place<'_>| place.value().shape().id() != self.field.shape().id();
        self.is_rest() || inspect(set, &[Segment::Name(self.name())], 0, is_some).unwrap_or(true)
    }

    pub(crate) fn is_on(self, world: &W, entity: W::Entity) -> bool {
        (self.slot.has)(world, entity)
    }
}

/// The name under which being disabled counts, like a label. No field of `components!` can have it.
pub(crate) const DISABLED: &str = "(disabled)";

pub(crate) fn type_ids<W: Engine>(components: &[Component<W>]) -> Vec<TypeId> {
    components.iter().map(|component| component.slot.id).collect()
}

/// Takes all these components off an entity.
pub(crate) fn strip<W: Engine>(components: &[Component<W>], world: &mut W, entity: W::Entity) {
    world.__remove_together(entity, &type_ids(components));
    for component in components {
        if component.is_on(world, entity) {
            (component.slot.remove)(world, entity);
        }
    }
}

/// Gives each slot the field of `set` that declares it.
pub(crate) fn pair_up<W: Engine>(set: &Shape, slots: &'static [Slot<W>]) -> Vec<Component<W>> {
    let fields = set.fields().map_or(&[][..], |fields| fields.declared());
    assert!(
        fields.len() == slots.len(),
        "`{}` has a component that is `skip`; leave it out instead",
        set.name()
    );
    let mut types: Vec<_> = slots.iter().zip(fields).map(|(slot, field)| (slot.id, field.key())).collect();
    types.sort_unstable();
    for [(first_type, first), (second_type, second)] in types.array_windows() {
        assert!(
            first_type != second_type,
            "the components `{first}` and `{second}` have one type, which an entity holds only once; wrap one in a newtype"
        );
    }
    fields.iter().zip(slots).map(|(field, slot)| Component { field, slot }).collect()
}
