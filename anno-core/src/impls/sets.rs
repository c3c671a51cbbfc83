//! `Reflect` for sets. Backends see a set as a list in key order, in which a repeated item is an error.

use alloc::{boxed::Box, collections::BTreeSet, vec::Vec};
use core::any::Any;

use super::lists::list_shape;
use crate::__private::{self, Lenient};
use crate::erased::{Changes, Collection, Dynamic, EachMut, Entries, List, Set, View, ViewMut, read_boxed};
use crate::log::Draft;
use crate::order::{SortKey, has_native_order, sorted};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{ListBuilder, Reader};
use crate::shape::{Mode, Shape};
use crate::visit::Visitor;
use crate::{ProblemKind, Reflect};

macro_rules! set {
    ($ty:ty, $name:literal, [$($bounds:tt)*] $(, $hasher:ident)?; is_sorted: $is_sorted:literal, has_own_order: $has_own_order:literal) => {
        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher + Default + 'static)?> Reflect for $ty {
            const SHAPE: &'static Shape = &list_shape::<Self, T>($name, None, true);

            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                let mut set = Self::default();
                reader.list(Self::SHAPE, mode, &mut set).then_some(set)
            }

            #[cfg(feature = "packed")]
            fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
                let items = Vec::<T>::__unpack(unpacker, op)?;
                let len = items.len();
                Some(Self::from_iter(items)).filter(|set| set.len() == len)
            }

            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                if const { $is_sorted && has_native_order::<T>() }
                    || ($has_own_order && visitor.__wants_own_order())
                {
                    visitor.list(Self::SHAPE, self.iter());
                } else {
                    visitor.list(Self::SHAPE, sorted(self.iter(), |item| *item).into_iter());
                }
            }

            fn __view(&self) -> View<'_> {
                View::List(self)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::Collection(self)
            }
        }

        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher + 'static)?> ListBuilder for $ty {
            fn restart(&mut self, _: usize) {
                self.clear();
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
                let Some(item) = T::__read(reader, mode) else { return false };
                if !self.insert(item) {
                    reader.state.log.push(Draft::new(ProblemKind::Repeated, "this item is already in the set"));
                    return false;
                }
                reader.state.spend_memory(size_of::<T>())
            }
        }

        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher)?> List for $ty {
            fn count(&self) -> usize {
                self.len()
            }

            fn item(&self, index: usize) -> Option<&dyn Dynamic> {
                self.sorted().get(index).copied()
            }

            fn as_set(&self) -> Option<&dyn Set> {
                Some(self)
            }
        }

        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher)?> Set for $ty {
            fn sorted(&self) -> Vec<&dyn Dynamic> {
                sorted(self.iter().map(|item| item as &dyn Dynamic), |item| *item)
            }

            fn in_own_order(&self) -> Vec<&dyn Dynamic> {
                if $has_own_order { self.iter().map(|item| item as _).collect() } else { Vec::new() }
            }

            fn find(&self, copy: &crate::Value) -> Option<&dyn Dynamic> {
                self.get(&crate::value::from_value::<T>(copy).ok()?).map(|item| item as _)
            }
        }

        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher + Default)?> Collection for $ty {
            fn changes(&mut self) -> Changes<'_> {
                Changes::Own(self)
            }
        }

        impl<T: Reflect + $($bounds)*, $($hasher: core::hash::BuildHasher + Default)?> Entries for $ty {
            fn each_mut(&mut self, visit: EachMut<'_>) {
                let mut items: Vec<T> = core::mem::take(self).into_iter().collect();
                visit_in_order(items.iter_mut().map(|item| item as _).collect(), visit);
                self.extend(items);
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
                read_boxed::<T>(reader, mode)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, $($hasher)?> __private::VariableList for $ty {}
        #[diagnostic::do_not_recommend]
        impl<T: Lenient, $($hasher)?> Lenient for $ty {}
    };
}

/// Positions in paths must not come from a hash table's order.
fn visit_in_order(mut items: Vec<&mut dyn Dynamic>, visit: EachMut<'_>) {
    items.sort_by(|a, b| SortKey::of(*a).cmp(&SortKey::of(*b)));
    for (position, item) in items.into_iter().enumerate() {
        visit(None, position, item);
    }
}

set!(BTreeSet<T>, "BTreeSet", [Ord]; is_sorted: true, has_own_order: false);
#[cfg(feature = "std")]
set!(std::collections::HashSet<T, S>, "HashSet", [Eq + core::hash::Hash], S; is_sorted: false, has_own_order: false);
#[cfg(feature = "indexmap")]
set!(indexmap::IndexSet<T, S>, "IndexSet", [Eq + core::hash::Hash], S; is_sorted: false, has_own_order: true);
