//! `Reflect` for maps. They are visited in the key order of the module `order`, whatever their own order is.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::any::Any;

use crate::__private::Lenient;
use crate::erased::{
    Changes, Collection, Dynamic, EachMut, Entries, Map, View, ViewMut, read_boxed, unboxed,
};
use crate::order::{has_native_order, sort_entries, sorted};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{Reader, find_key};
use crate::shape::{Kind, MapShape, Mode, Shape, ShapeRef};
use crate::visit::Visitor;
use crate::{Reflect, Report, Segment};

macro_rules! map {
    ($ty:ty, $name:literal, [$($bounds:tt)*] $(, $hasher:ident)?; is_sorted: $is_sorted:literal, has_own_order: $has_own_order:literal, $remove:ident) => {
        impl<K: Reflect + $($bounds)*, T: Reflect, $($hasher: core::hash::BuildHasher + Default + 'static)?> Reflect for $ty {
            const SHAPE: &'static Shape =
                &Shape::new::<Self>($name, Kind::Map(MapShape { key: ShapeRef::of::<K>(), value: ShapeRef::of::<T>() }));

            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                let mut map = Self::default();
                reader.map(Self::SHAPE, mode, |key, value| map.insert(key, value).is_none()).then_some(map)
            }

            #[cfg(feature = "packed")]
            fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
                let (len, plan) = unpacker.enter(op, true, size_of::<(K, T)>())?;
                let mut map = Self::default();
                for _ in 0..len {
                    map.insert(K::__unpack(unpacker, plan.key)?, T::__unpack(unpacker, plan.item)?);
                }
                unpacker.leave();
                (map.len() == len).then_some(map)
            }

            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                if const { $is_sorted && has_native_order::<K>() }
                    || ($has_own_order && visitor.__wants_own_order())
                {
                    visitor.map(Self::SHAPE, self.iter());
                } else {
                    visitor.map(Self::SHAPE, sorted(self.iter(), |entry| entry.0).into_iter());
                }
            }

            fn __view(&self) -> View<'_> {
                View::Map(self)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::Collection(self)
            }
        }

        impl<K: Reflect + $($bounds)*, T: Reflect, $($hasher: core::hash::BuildHasher)?> Map for $ty {
            fn lookup(&self, key: Segment<'_>) -> Option<&dyn Dynamic> {
                self.get(&find_key(key, |key: &K| self.contains_key(key)).ok()?).map(|value| value as _)
            }

            fn entries(&self) -> Vec<(&dyn Dynamic, &dyn Dynamic)> {
                let mut entries = Vec::with_capacity(self.len());
                for (key, value) in self {
                    entries.push((key as _, value as _));
                }
                sort_entries(&mut entries);
                entries
            }

            fn in_own_order(&self) -> Vec<&dyn Dynamic> {
                if $has_own_order { self.keys().map(|key| key as _).collect() } else { Vec::new() }
            }
        }

        impl<K: Reflect + $($bounds)*, T: Reflect, $($hasher: core::hash::BuildHasher + Default)?> Collection for $ty {
            fn get_mut(&mut self, key: Segment<'_>) -> Option<&mut dyn Dynamic> {
                let key = find_key(key, |key: &K| self.contains_key(key)).ok()?;
                <$ty>::get_mut(self, &key).map(|value| value as _)
            }

            fn changes(&mut self) -> Changes<'_> {
                Changes::Own(self)
            }
        }

        impl<K: Reflect + $($bounds)*, T: Reflect, $($hasher: core::hash::BuildHasher + Default)?> Entries for $ty {
            fn each_mut(&mut self, visit: EachMut<'_>) {
                for (key, value) in self.iter_mut() {
                    visit(Some(key), 0, value);
                }
            }

            fn each_key_mut(&mut self, visit: &mut dyn FnMut(&mut dyn Dynamic)) {
                for (mut key, value) in core::mem::take(self) {
                    visit(&mut key);
                    self.insert(key, value);
                }
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
                read_boxed::<T>(reader, mode)
            }

            fn put(&mut self, key: Segment<'_>, item: Option<Box<dyn Any>>) -> Result<Option<Box<dyn Any>>, Report> {
                let key = find_key(key, |key: &K| self.contains_key(key))?;
                let old = if let Some(item) = item { self.insert(key, unboxed(item)) } else { self.$remove(&key) };
                Ok(if let Some(old) = old { Some(Box::new(old)) } else { None })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K, T: Lenient, $($hasher)?> Lenient for $ty {}
    };
}

map!(BTreeMap<K, T>, "BTreeMap", [Ord]; is_sorted: true, has_own_order: false, remove);
#[cfg(feature = "std")]
map!(std::collections::HashMap<K, T, S>, "HashMap", [Eq + core::hash::Hash], S; is_sorted: false, has_own_order: false, remove);
#[cfg(feature = "indexmap")]
map!(indexmap::IndexMap<K, T, S>, "IndexMap", [Eq + core::hash::Hash], S; is_sorted: false, has_own_order: true, shift_remove);
