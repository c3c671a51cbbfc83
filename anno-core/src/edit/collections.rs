//! Changing the entries of a list, a map or a free-form value.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{boxed::Box, vec::Vec};
use core::any::Any;

use super::editor::{Action, Editor};
use super::place::{absent, is_set, position};
use super::undo::Undo;
use crate::erased::{Collection, Dynamic, View, ViewMut};
use crate::log::Draft;
use crate::read::{Reader, name_mismatch, set_variant_of_key, target_of_key};
use crate::shape::{Kind, Mode};
use crate::value::Key;
use crate::{AnyRef, ProblemKind, Segment, Value};

impl Editor<'_> {
    /// Changes each entry that the input names. If one fails, all are reverted.
    pub(super) fn merge_entries(
        self,
        reader: &mut Reader<'_>,
        map: &mut dyn Dynamic,
        mode: Mode,
    ) -> Option<Undo> {
        let (mut undos, mut keys) = (Vec::new(), BTreeSet::new());
        let ok = reader.entries(map.shape(), &mut |reader, open| {
            let key = reader.step(open);
            let action = match self.action {
                Action::SetEach if reader.take_none(Mode::PLAIN) => Action::Clear,
                Action::SetEach => Action::Set,
                other => other,
            };
            undos.push(Self { action, keep: true, ..self }.entry(reader, map, &[key.segment()], mode)?);
            Some(keys.insert(key))
        });
        if ok {
            return Some(Undo::Many(undos));
        }
        Undo::Many(undos).revert(map);
        None
    }

    /// Changes the entry `path[0]`. As in Lua, its keys decide whether a [`Value`] is a list or a map.
    pub(super) fn entry_of_any(
        self,
        reader: &mut Reader<'_>,
        container: &mut dyn Dynamic,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let (value, entries) = match (path, container.downcast_mut::<Value>()) {
            (&[key], Some(value)) if let Some(entries) = self.entries_if_reshaped(value, key) => {
                (value, entries)
            }
            _ => return self.entry(reader, container, path, mode),
        };
        let mut changed = Value::Map(entries);
        self.entry(reader, &mut changed, path, mode)?;
        let as_list = changed.to_sequence().map(|items| Value::List(items.into_owned()));
        let old = core::mem::replace(value, as_list.unwrap_or(changed));
        Some(Undo::Whole(Box::new(Some(old))))
    }

    /// A copy of the value's entries, if a change at `key` may turn a list into a map or back.
    fn entries_if_reshaped(self, value: &Value, key: Segment<'_>) -> Option<BTreeMap<Key, Value>> {
        // Only a caller that counts lists from 1, as Lua does, gives a list's item the key that it has in a map.
        let is_script = self.first_index == 1;
        match (value, self.action) {
            (Value::List(items), Action::Set | Action::Patch | Action::Clear) => {
                let stays_a_list = position(key, self.first_index).is_some_and(|at| match self.action {
                    Action::Clear => at + 1 >= items.len(),
                    _ => at <= items.len(),
                });
                let may_change = is_script || (items.is_empty() && matches!(key, Segment::Name(_)));
                (may_change && !stays_a_list)
                    .then(|| (1_i64..).map(Key::from).zip(items.iter().cloned()).collect())
            }
            (Value::Map(entries), action)
                if is_script && (action == Action::Clear || matches!(key, Segment::Index(_))) =>
            {
                let places = 1..=entries.len() as i64 + 1;
                let mut others = entries.keys().filter(|other| other.segment() != key);
                others.all(|key| key.as_int().is_some_and(|at| places.contains(&at))).then(|| entries.clone())
            }
            _ => None,
        }
    }

    /// Changes the entry `path[0]` of a list or a map.
    fn entry(
        self,
        reader: &mut Reader<'_>,
        container: &mut dyn Dynamic,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let (Kind::Prototypes(of), Segment::Name(name)) = (container.shape().kind(), path[0]) else {
            return self.unnamed_entry(reader, container, path, mode);
        };
        let undo = self.keeping(true).unnamed_entry(reader, container, path, mode)?;
        let View::Map(prototypes) = container.__erased() else { return Some(undo) };
        let Some(draft) = prototypes.lookup(path[0]).and_then(|new| name_mismatch(name, new, of.get()))
        else {
            return Some(undo);
        };
        reader.state.log.push(draft);
        undo.revert(container);
        None
    }

    /// As [`entry`](Self::entry), without checking that a prototype's `name` field agrees with its key.
    fn unnamed_entry(
        self,
        reader: &mut Reader<'_>,
        container: &mut dyn Dynamic,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let (typed, rest, shape) = (path[0], &path[1..], container.shape());
        let key = match (container.__erased(), position(typed, self.first_index), self.action) {
            (View::List(list), Some(at), Action::Insert) if rest.is_empty() && at <= list.count() => {
                return insert(reader, list.count(), container, at, mode);
            }
            (View::List(list), Some(at), Action::Remove) if rest.is_empty() && at < list.count() => {
                return remove(reader, list.count(), container, at);
            }
            (View::List(_), None, _) => return refuse(reader, absent(container, typed)),
            (_, _, Action::Insert | Action::Remove) if rest.is_empty() => {
                return refuse(reader, absent(container, typed));
            }
            (View::List(list), Some(at), _) if !rest.is_empty() && at < list.count() && is_set(shape) => {
                let message = "an item of a set cannot change where it is; assign the whole set";
                return refuse(reader, Draft::new(ProblemKind::Invalid, message));
            }
            (View::List(_), Some(at), _) => Segment::position(at),
            _ => typed,
        };
        let removes = self.action == Action::Clear && rest.is_empty();
        let old_variant = removes.then(|| variant_of_key(container, key)).flatten();
        let ViewMut::Collection(collection) = container.__erased_mut() else { return None };
        if let Some(item) = collection.get_mut(key).filter(|_| !removes) {
            return Some(self.apply(reader, item, rest, mode)?.within(|undo| Undo::Item(key.into(), undo)));
        }
        if !rest.is_empty() {
            return refuse(reader, absent(container, typed));
        }
        let item = if removes { None } else { Some(collection.read_item(reader, mode)?) };
        if let (Kind::Map(map), Segment::Name(name), false) = (shape.kind(), key, removes)
            && let Kind::Ref(target) = map.key().kind()
            && let Err(draft) = reader.link_to_catalog(&mut AnyRef::new(name.into(), target.get()))
        {
            return reader.refuse(*draft);
        }
        if let (Kind::Map(map), Segment::Name(name), false) = (shape.kind(), key, removes)
            && let Some(target) = reader.target_in_catalog(map.key(), name)
        {
            let target = target.map_err(|draft| reader.refuse::<()>(draft)).ok()?;
            return put(reader, collection, key, item)
                .inspect(|_| set_variant_of_key(collection, name, target));
        }
        let undo = put(reader, collection, key, item)?;
        Some(if let Some(variant) = old_variant { Undo::Many(alloc::vec![variant, undo]) } else { undo })
    }
}

/// How to restore the variant of a removed key, if the keys are an untagged enum of references. The name alone would
/// read back as the first variant.
fn variant_of_key(container: &dyn Dynamic, key: Segment<'_>) -> Option<Undo> {
    match (container.__erased(), container.shape().kind(), key) {
        (View::Map(entries), Kind::Map(map), Segment::Name(name))
            if map.key().reference_targets().len() > 1 =>
        {
            target_of_key(entries, name).map(|target| Undo::KeyVariant(name.into(), target))
        }
        _ => None,
    }
}

/// Reads an item and inserts it at `at`. Items move by swaps and not as copies, so that they keep their `skip`
/// fields.
fn insert(
    reader: &mut Reader<'_>,
    len: usize,
    list: &mut dyn Dynamic,
    at: usize,
    mode: Mode,
) -> Option<Undo> {
    let ViewMut::Collection(list) = list.__erased_mut() else { return None };
    let item = list.read_item(reader, mode)?;
    let added = put(reader, list, Segment::position(len), Some(item))?;
    Some(Undo::Many(alloc::vec![added, swap_all(list, (at..len).rev().map(|index| (index, index + 1)))]))
}

fn remove(reader: &mut Reader<'_>, len: usize, list: &mut dyn Dynamic, at: usize) -> Option<Undo> {
    let ViewMut::Collection(list) = list.__erased_mut() else { return None };
    let moved = swap_all(list, (at..len - 1).map(|index| (index, index + 1)));
    let Some(removed) = put(reader, list, Segment::position(len - 1), None) else {
        moved.revert_items(list);
        return None;
    };
    Some(Undo::Many(alloc::vec![moved, removed]))
}

/// Puts the item from position `order[n]` at position `n`.
pub(super) fn reorder(reader: &mut Reader<'_>, list: &mut dyn Dynamic, order: &[usize]) -> Option<Undo> {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    if !matches!(list.__erased(), View::List(items) if sorted.into_iter().eq(0..items.count())) {
        return refuse(reader, Draft::new(ProblemKind::Invalid, "the new order must have each item once"));
    }
    let ViewMut::Collection(list) = list.__erased_mut() else { return None };
    let (mut order, mut swaps) = (order.to_vec(), Vec::new());
    for start in 0..order.len() {
        let mut place = start;
        while let from = core::mem::replace(&mut order[place], place)
            && from != start
        {
            swaps.push((place, from));
            place = from;
        }
    }
    if !swaps.is_empty() && list.get_mut(Segment::position(0)).is_none() {
        return refuse(reader, Draft::new(ProblemKind::Invalid, "a set keeps an order of its own"));
    }
    Some(swap_all(list, swaps.into_iter()))
}

fn swap_all(list: &mut dyn Collection, swaps: impl Iterator<Item = (usize, usize)>) -> Undo {
    Undo::Swaps(swaps.inspect(|&(a, b)| list.swap_items(a, b)).collect())
}

fn put(
    reader: &mut Reader<'_>,
    collection: &mut dyn Collection,
    key: Segment<'_>,
    item: Option<Box<dyn Any>>,
) -> Option<Undo> {
    match collection.put(key, item) {
        Ok(old) => Some(Undo::Entry(key.into(), old)),
        Err(report) => {
            report.problems().iter().for_each(|problem| reader.state.log.push(problem.clone().into()));
            None
        }
    }
}

fn refuse(reader: &mut Reader<'_>, draft: Draft) -> Option<Undo> {
    reader.state.log.push(draft);
    None
}
