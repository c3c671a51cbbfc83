//! Follows references that may land in any of several kinds of prototypes.

use alloc::vec::Vec;
use core::{fmt, marker::PhantomData, ops::Index};

use super::directory::dangling;
use super::guard::found;
use super::{PrototypeKind, Ref, kinds};
use crate::erased::Dynamic;
use crate::{Reflect, Report};

/// Follows a [`Ref<T>`] that may land in any of several kinds, and gives the `T` that they share.
///
/// The family of `T` is every `Prototypes<T>` and, if `T` has `#[anno(family)]`, every kind that
/// flattens it. Finding them walks the data once, so keep the `Family` while you follow many references.
///
/// ```
/// use anno::{Family, Prototypes, Ref, Reflect};
///
/// #[derive(Reflect)]
/// #[anno(family)]
/// struct Item {
///     stack_size: u32,
/// }
///
/// #[derive(Reflect)]
/// struct Ammo {
///     #[anno(flatten)]
///     item: Item,
///     damage: u32,
/// }
///
/// #[derive(Reflect)]
/// struct Data {
///     item: Prototypes<Item>,
///     ammo: Prototypes<Ammo>,
///     starter_kit: Vec<Ref<Item>>,
/// }
///
/// let json = r#"{"ammo": {"shell": {"stack_size": 20}}, "starter_kit": ["shell"]}"#;
/// let mut data: Data = anno::json::from_str(json)?;
/// anno::link(&mut data)?;
/// let items = Family::<Item>::of(&data);
/// assert_eq!(items[&data.starter_kit[0]].stack_size, 20);
/// assert_eq!(items.kind_of(&data.starter_kit[0]), Some("ammo"));
/// # Ok::<(), anno::Report>(())
/// ```
pub struct Family<'a, T> {
    members: Vec<PrototypeKind<'a>>,
    shared: PhantomData<&'a T>,
}

impl<'a, T: Reflect> Family<'a, T> {
    /// Finds the kinds of `T`'s family in `data`.
    pub fn of(data: &'a dyn Dynamic) -> Self {
        let mut members = kinds(data);
        members.retain(|kind| kind.shape().families().iter().any(|family| family.id() == T::SHAPE.id()));
        Self { members, shared: PhantomData }
    }

    fn locate(&self, reference: &Ref<T>) -> Option<(&PrototypeKind<'a>, usize)> {
        let reference = &reference.any;
        let mut members = self.members.iter();
        (members.clone().find_map(|kind| Some((kind, reference.linked_in(kind.names)?))))
            .or_else(|| members.find_map(|kind| Some((kind, reference.search_in(kind.names, kind.shape())?))))
    }

    /// Follows a reference. Fails if no kind of the family has the name, where indexing would panic.
    pub fn try_get(&self, reference: &Ref<T>) -> Result<&'a T, Report> {
        let prototype = self.locate(reference).and_then(|(kind, index)| kind.values.item(index));
        prototype.and_then(shared_part).ok_or_else(|| {
            let kinds = self.members.iter().map(|kind| kind.name().into()).collect();
            let names = self.members.iter().flat_map(|kind| kind.names.iter().cloned()).collect();
            dangling(reference.name(), &[T::SHAPE], kinds, names).into()
        })
    }

    /// The shared part of the prototype with this name.
    pub fn get(&self, name: &str) -> Option<&'a T> {
        let (kind, index) = self.locate(&Ref::new(name))?;
        shared_part(kind.values.item(index)?)
    }

    /// The name of the kind that a reference lands in.
    pub fn kind_of(&self, reference: &Ref<T>) -> Option<&str> {
        self.locate(reference).map(|(kind, _)| kind.name())
    }

    /// Each name with its shared part, kind by kind.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &'a T)> {
        let all = self.members.iter().flat_map(PrototypeKind::iter);
        all.filter_map(|(name, prototype)| Some((name, shared_part(prototype)?)))
    }
}

/// The `T` that `prototype` is, or that it flattens.
fn shared_part<T: Reflect>(prototype: &dyn Dynamic) -> Option<&T> {
    prototype.downcast_ref().or_else(|| prototype.unboxed().downcast_ref()).or_else(|| {
        let compound = prototype.compound()?;
        let mut parents =
            compound.fields().declared().iter().enumerate().filter(|(_, field)| field.flattened().is_some());
        parents.find_map(|(index, _)| shared_part(compound.part(index)?.into_plain()?))
    })
}

/// Panics with the name if there is no such prototype.
impl<T: Reflect> Index<&Ref<T>> for Family<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, reference: &Ref<T>) -> &T {
        found(self.try_get(reference))
    }
}

impl<T> fmt::Debug for Family<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.members).finish()
    }
}
