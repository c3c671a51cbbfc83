//! The list of a game's reflected components.

use std::any::TypeId;

use anno_checksum::Checksum;
use anno_core::Reflect;
use anno_core::annotation::ChecksumOmit;
use anno_core::dynamic::Dynamic;
use anno_core::shape::{Field, Shape};

use crate::{Engine, Snapshot, Stores};

/// Declares a game's reflected components by name, as a struct that has an `Option` of each.
///
/// The struct is `Reflect`, `Clone`, `Default` and a [`ComponentSet`]. Put it in a prototype, and
/// Lua lists an entity's components with the usual reports and editor definitions. A label is a
/// struct with no fields, written `{}`. Attributes and doc comments pass through, so
/// `checksum(omit)` leaves a whole component out of the world's checksum.
///
/// ```
/// # use anno::Reflect;
/// # #[derive(Reflect, Clone)] struct Position { x: f32, y: f32 }
/// # #[derive(Reflect, Clone)] struct Sprite { file: String }
/// # #[derive(Reflect, Clone)] struct Player;
/// anno::ecs::components! {
///     /// What an entity can be made of.
///     struct Components {
///         position: Position,
///         #[anno(checksum(omit))]
///         sprite: Sprite,
///         /// Follows the keyboard.
///         player: Player,
///     }
/// }
///
/// let hero: Components = anno::json::from_str(r#"{"position": {"x": 1}, "player": {}}"#)?;
/// assert!(hero.player.is_some() && hero.sprite.is_none());
/// # Ok::<(), anno::Report>(())
/// ```
#[macro_export]
macro_rules! components {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$($parameter:ident),+>)? {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $component:ty),* $(,)?
        }
    ) => {
        #[derive($crate::__private::Reflect, ::core::clone::Clone)]
        #[anno(crate = $crate::__private::core)]
        $(#[$attribute])*
        $visibility struct $name $(<$($parameter),+>)? {
            $($(#[$field_attribute])* $field_visibility $field: ::core::option::Option<$component>,)*
        }

        impl $(<$($parameter),+>)? ::core::default::Default for $name $(<$($parameter),+>)? {
            fn default() -> Self {
                Self { $($field: ::core::option::Option::None,)* }
            }
        }

        impl<__World, $($($parameter),+)?> $crate::ComponentSet<__World> for $name $(<$($parameter),+>)?
        where
            $($($parameter: $crate::__private::core::Reflect + ::core::clone::Clone,)+)?
            __World: $crate::Engine $(+ $crate::Stores<$component>)*,
        {
            const __SLOTS: &'static [$crate::__private::Slot<__World>] =
                &[$($crate::__private::Slot::of::<$component>()),*];

            fn __gather(&self, gathered: &mut <__World as $crate::Engine>::Gathered) {
                $(if let ::core::option::Option::Some(component) = &self.$field {
                    <__World as $crate::Stores<$component>>::__gather(gathered, component);
                })*
            }
        }
    };
}

/// A struct from [`components!`] whose components the world `W` can hold.
///
/// Its functions see only those components, and only the entities that have one that counts.
/// An entity that Bevy has disabled counts like any other.
pub trait ComponentSet<W: Engine>: Reflect + Clone + Default {
    /// The checksum of every entity's components, apart from what is `checksum(omit)`.
    ///
    /// It depends neither on storage order nor on the entities' handles, so a client may have
    /// entities of its own for effects. Components count by name, so two sets may differ in order.
    fn checksum(world: &W) -> Checksum {
        crate::checksum::of_world(&registered::<W, Self>(), world)
    }

    /// A record of all that the [checksum](Self::checksum) counts, to compare with a peer's.
    fn snapshot(world: &W) -> Snapshot {
        Snapshot::of(&registered::<W, Self>(), world)
    }

    #[doc(hidden)]
    const __SLOTS: &'static [Slot<W>];

    #[doc(hidden)]
    fn __gather(&self, gathered: &mut W::Gathered);
}

type See<'a> = &'a mut dyn FnMut(&dyn Dynamic);
type Change<'a> = &'a mut dyn FnMut(&mut dyn Dynamic) -> bool;
type SeeEach<'a, W> = &'a mut dyn FnMut(<W as Engine>::Entity, &dyn Dynamic);

/// The [`Stores`] of one component type, with that type erased.
pub struct Slot<W: Engine> {
    id: TypeId,
    pub(crate) read: fn(&W, W::Entity, See<'_>) -> bool,
    pub(crate) peek: fn(&mut W, W::Entity, See<'_>) -> bool,
    has: fn(&W, W::Entity) -> bool,
    pub(crate) write: fn(&mut W, W::Entity, Change<'_>) -> bool,
    pub(crate) remove: fn(&mut W, W::Entity),
    pub(crate) each: fn(&W, SeeEach<'_, W>),
    each_disabled: fn(&W, SeeEach<'_, W>),
}

impl<W: Engine> Slot<W> {
    /// The slot of the component `C`.
    pub const fn of<C: Reflect>() -> Self
    where
        W: Stores<C>,
    {
        Self {
            id: TypeId::of::<C>(),
            read: W::__read,
            peek: W::__peek,
            has: W::__has,
            write: W::__write,
            remove: W::__remove,
            each: W::__each,
            each_disabled: W::__each_disabled,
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

    /// Visits each entity that has this component, whether or not it is disabled.
    pub(crate) fn each_in_state(self, world: &W, see: SeeEach<'_, W>) {
        (self.slot.each)(world, see);
        (self.slot.each_disabled)(world, see);
    }

    pub(crate) fn is_on(self, world: &W, entity: W::Entity) -> bool {
        (self.slot.has)(world, entity)
    }
}

/// The components of `C` in their declared order. Panics if `C` is declared in a way that cannot work.
pub(crate) fn registered<W: Engine, C: ComponentSet<W>>() -> Vec<Component<W>> {
    pair_up(C::SHAPE, C::__SLOTS)
}

fn pair_up<W: Engine>(set: &Shape, slots: &'static [Slot<W>]) -> Vec<Component<W>> {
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
