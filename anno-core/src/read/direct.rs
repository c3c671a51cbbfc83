//! The fast path for reading structs and lists, which is compiled once for each source.
//!
//! Through `dyn Source`, each entry takes three indirect calls. The loops here have the source's methods inlined, and
//! put most scalars straight into their slots. They hold no rules: at the first entry that is unusual or logs a
//! problem, they hand the open table to the general loop in `fields` or `list`. They are not generic over the type
//! that is read.

use super::fields::Progress;
use super::list::ListBuilder;
use super::slots::fill;
use super::table::{OpenTable, TableKind};
use super::{Cursor, FieldContext, Mode, Order, Reader, Slot, Source, State, Target, Token};
use crate::shape::{Field, Fields, FoundField, Kind, Shape};

/// A source that uses this fast path. It must also override `Source::__fields` and `Source::__items`.
///
/// Each method is a fast path for a method of [`Source`]. It may decline for any reason, and must then have changed
/// nothing.
pub trait Direct: Source + Sized {
    /// Whether keys tend to come in declared order, so that [`take_key`](Self::take_key) is worth trying.
    const IS_TEXT: bool;

    /// [`Source::value`], if the current value is a table.
    fn table(&mut self) -> Option<TableKind>;

    /// [`Source::value`], if the current value is a scalar and `take` accepts it.
    fn take_scalar(&mut self, take: impl FnMut(&Token<'_>) -> bool) -> bool;

    /// [`Source::entry`], if the next key is that of `field`, which is [plain](Field::plain_key).
    fn take_key(&mut self, _cursor: &mut Cursor, _field: &Field) -> bool {
        false
    }

    /// [`Source::entry`], if the next key is a string that `find` knows. The table is no [`TableKind::List`].
    fn take_name<R>(&mut self, cursor: &mut Cursor, find: impl FnOnce(&[u8]) -> Option<R>) -> Option<R>;

    /// [`Source::entry`], if the next key is `index`. The table is no [`TableKind::Map`].
    fn take_index(&mut self, cursor: &mut Cursor, index: i64) -> bool;

    /// [`Source::entry`], if no entry is left.
    fn take_end(&mut self, kind: TableKind) -> bool;
}

/// Enters the current table, unless it is of the `unwanted` kind or that would give a problem.
#[cfg_attr(not(debug_assertions), inline(always))]
fn enter(
    source: &mut impl Direct,
    state: &mut State,
    unwanted: TableKind,
    order: Order,
) -> Option<OpenTable> {
    let mut open = OpenTable::new(source.table().filter(|&kind| kind != unwanted && state.can_descend())?);
    source.open(&mut open.cursor, order).ok()?;
    open.begin(state);
    Some(open)
}

/// Passes the current value to `put`, if it is a scalar and its text fits the memory limit.
// In a debug build, inlining would add its stack to that of every level of the input.
#[cfg_attr(not(debug_assertions), inline(always))]
fn put_scalar(source: &mut impl Direct, state: &mut State, mut put: impl FnMut(&Token<'_>) -> bool) -> bool {
    source.take_scalar(
        #[inline(always)]
        |token| match token.as_bytes() {
            Some(text) => state.has_memory(text.len()) && put(token) && state.spend_memory(text.len()),
            None => put(token),
        },
    )
}

/// A request to read the current value as a struct's fields.
pub struct FieldsJob<'a, 'b> {
    pub(super) state: &'a mut State,
    pub(super) fields: &'static Fields,
    pub(super) context: &'a FieldContext,
    pub(super) slots: &'a mut [&'b mut dyn Slot],
}

impl FieldsJob<'_, '_> {
    /// Reads the fields, and gives whether that succeeded. Gives `None`, with nothing read, to decline.
    #[inline(always)]
    pub fn run<S: Direct>(&mut self, source: &mut S) -> Option<bool> {
        let (state, fields, slots) = (&mut *self.state, self.fields, &mut *self.slots);
        let before = state.log.mark();
        let mut open = enter(source, state, TableKind::List, Order::Any)?;
        let mode = fields.shared_mode(self.context.mode);
        // A bit for each slot that has a value.
        let (mut seen, mut required, mut ok) = (0_u64, 0, true);
        'entries: {
            let mut in_order = fields.plain_start().iter().zip(slots.iter_mut());
            while S::IS_TEXT
                && let Some((field, slot)) = in_order.next()
                && state.has_values_left()
                && source.take_key(&mut open.cursor, field)
            {
                open.count_entry(state);
                (seen, required) = (seen << 1 | 1, required + usize::from(field.is_required()));
                if !(field.check.is_none() && put_scalar(source, state, |token| slot.put(token))) {
                    let target = Target { field, mode: field.mode.with(mode), fields, slot: 0 };
                    ok = slot.fill(&mut Reader::new(source, state), &target);
                    if !ok || state.log.len() != before.len {
                        break 'entries;
                    }
                }
            }
            let is_whole = |required| {
                required >= fields.required && !(fields.has_overrides | fields.has_rest | fields.has_enums)
            };
            if S::IS_TEXT && is_whole(required) && source.take_end(open.kind) {
                state.depth -= 1;
                return Some(true);
            }
            while state.has_values_left()
                && let Some(FoundField { field, slot, lenient }) = source.take_name(
                    &mut open.cursor,
                    #[inline(always)]
                    |name| fields.find(name).filter(|found| found.slot < 64 && seen & 1 << found.slot == 0),
                )
            {
                open.count_entry(state);
                (seen, required) = (seen | 1 << slot, required + usize::from(field.is_required()));
                let own = slots.get_mut(slot).filter(|_| field.check.is_none());
                if !own.is_some_and(|own| put_scalar(source, state, |token| own.put(token))) {
                    let target =
                        Target { field, mode: field.mode.with(mode).lenient_if(lenient), fields, slot };
                    ok = fill(slots, false, &mut Reader::new(source, state), &target);
                    if !ok || state.log.len() != before.len {
                        break 'entries;
                    }
                }
            }
            if is_whole(required) && source.take_end(open.kind) {
                state.depth -= 1;
                return Some(true);
            }
        }
        let progress = Progress { open, before, seen, required, ok };
        Some(Reader::new(source, state).remaining_fields(fields, *self.context, progress, slots))
    }
}

/// A request to read the current value as a list's items.
pub struct ItemsJob<'a> {
    pub(super) state: &'a mut State,
    pub(super) shape: &'static Shape,
    pub(super) mode: Mode,
    pub(super) list: &'a mut dyn ListBuilder,
}

impl ItemsJob<'_> {
    /// Reads the items, and gives whether that succeeded. Gives `None`, with nothing read, to decline.
    #[inline(always)]
    pub fn run<S: Direct>(&mut self, source: &mut S) -> Option<bool> {
        let (state, list) = (&mut *self.state, &mut *self.list);
        let Kind::List(shape) = self.shape.kind() else { return None };
        let mut open = enter(source, state, TableKind::Map, Order::Sorted)?;
        let (most, mut next, mut ok) =
            (shape.fixed_len().unwrap_or(usize::MAX), open.kind.first_index(), true);
        'entries: {
            while open.cursor.seen < most
                && state.has_values_left()
                && source.take_index(&mut open.cursor, next)
            {
                if open.cursor.seen == 0 && open.room() > 0 {
                    list.restart(open.room());
                }
                open.count_entry(state);
                next += 1;
                let mut bytes = None;
                let is_put = put_scalar(
                    source,
                    state,
                    #[inline(always)]
                    |token| {
                        bytes = list.put_item(token);
                        bytes.is_some()
                    },
                );
                ok = match is_put {
                    true => state.spend_memory(bytes.unwrap_or(0)),
                    false => list.read_item(&mut Reader::new(source, state), self.mode.for_items()),
                };
                if !ok || state.log.len() != open.first_problem {
                    break 'entries;
                }
            }
            if shape.fixed_len().is_none_or(|len| len == open.cursor.seen) && source.take_end(open.kind) {
                state.depth -= 1;
                return Some(true);
            }
        }
        Some(Reader::new(source, state).remaining_items(self.shape, self.mode, open, list) && ok)
    }
}
