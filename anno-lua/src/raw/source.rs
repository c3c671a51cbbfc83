//! Presents Lua values to the reading driver.
//!
//! A table's entries are moved onto Lua's stack in batches, and noted as tokens. A table that inherits, or that is too
//! long to sort on the stack, is first copied into a list: its snapshot.
//!
//! A user's validator may call into Lua between any two calls here, and change or collect tables. So
//! whatever is in use stays anchored on the stack, and `lua_next` only runs in batches that start
//! from nil or from a key that has just been seen to exist.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ffi::c_int;

use anno_core::__private::AnyEntity;
use anno_core::__private::object::AnyObject;
use anno_core::__private::read::{Direct, FieldsJob, ItemsJob, TableKind};
use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::shape::Shape;
use anno_core::{Problem, ProblemKind};
use mlua::ffi;

use super::stack::{Entry, ROOT, Stack, USERDATA};

/// Where an open table's entries come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Walk {
    /// They are all on the stack.
    Whole,
    /// Some are on the stack, and another batch follows.
    Partial,
    /// They are in a snapshot, just above the frame's base.
    Snapshot,
}

struct Frame {
    /// The entry whose value is this table.
    table: usize,
    /// The top of the stack before the table was opened.
    base: c_int,
    /// Where this table's part of [`LuaSource::entries`] begins. The last frame's runs to the end.
    first: usize,
    next: usize,
    walk: Walk,
}

/// What is known about the views in an input, which the reader cannot look into.
#[derive(Default)]
pub(crate) struct ViewNotes {
    /// Set by a read that has met a userdata, so that a copy without views is worth making.
    pub(crate) met_userdata: Cell<bool>,
    /// By the address of its copy, each prototype's name.
    pub(crate) names: BTreeMap<usize, String>,
    /// By its address, each entity.
    pub(crate) entities: BTreeMap<usize, AnyEntity>,
    /// By the address of a table's copy, the types of the objects that were its keys.
    pub(crate) key_types: BTreeMap<usize, Vec<&'static Shape>>,
    /// By its address, why a view has not been copied.
    pub(crate) faults: BTreeMap<usize, Problem>,
}

pub(super) struct LuaSource<'a> {
    stack: Stack,
    views: &'a ViewNotes,
    /// The root, then the current batch or the snapshot of each open table. Each is dropped with its stack slots.
    entries: Vec<Entry>,
    current: usize,
    frames: Vec<Frame>,
    /// The innermost frame's next entry. That frame's own `next` is set only when another opens inside it.
    next: usize,
    /// The entries from `next` up to this one are on the stack with their values.
    ready: usize,
    /// Set for the slow second attempt after a limit, which also names a table that holds itself.
    sorts_everything: bool,
    fault: Option<Problem>,
}

impl<'a> LuaSource<'a> {
    /// # Safety
    /// As for [`Stack::new`].
    pub(super) unsafe fn new(state: *mut ffi::lua_State, views: &'a ViewNotes) -> Self {
        // SAFETY: the caller vouches for the stack, and the root stays on it.
        let (stack, value) = unsafe {
            let stack = Stack::new(state);
            let value = stack.token(ROOT, false);
            (stack, value)
        };
        let mut entries = Vec::with_capacity(16);
        entries.push(Entry { key: Token::Null, value, at: ROOT });
        Self {
            stack,
            views,
            entries,
            current: 0,
            frames: Vec::new(),
            next: 1,
            ready: 0,
            sorts_everything: false,
            fault: None,
        }
    }

    pub(super) fn work(&self) -> usize {
        self.stack.work()
    }

    fn address(&self, entry: usize) -> usize {
        // SAFETY: this is asked only of the current value and of open tables, which are on the stack.
        unsafe { self.stack.address(self.entries[entry].at) }
    }

    /// The token for the current value, which no type reads.
    #[cold]
    fn foreign(&self, what: &'static str) -> Token<'_> {
        if self.__object().is_some() {
            return Token::Other("an object");
        }
        self.note(what);
        self.views.faults.get(&self.address(self.current)).map_or(Token::Other(what), Token::Broken)
    }

    fn note(&self, what: &str) {
        self.views.met_userdata.update(|met| met || what == USERDATA);
    }

    /// Whether the current table is one of those that are open.
    #[cold]
    fn holds_itself(&self) -> bool {
        self.frames.iter().any(|outer| self.address(outer.table) == self.address(self.current))
    }

    /// Finishes opening a table whose first batch is not all of it, or not in the order wanted. Gives its
    /// length, if that is known.
    #[inline(never)]
    fn arrange(&mut self, frame: usize, order: Order, more: Option<bool>) -> Result<Option<usize>, &Problem> {
        let Frame { table, base, first, .. } = self.frames[frame];
        let (table, batch) = (self.entries[table].at, &mut self.entries[first..]);
        let arranged = match more {
            Some(false) => {
                batch.sort_unstable_by(|a, b| compare_keys(a.key, b.key));
                Ok((Walk::Whole, Some(batch.len())))
            }
            Some(true) if order == Order::Any => Ok((Walk::Partial, None)),
            Some(true)
                if is_sequence(batch)
                    && let Some(len) = self.restart_sequence(table, base, first) =>
            {
                Ok((Walk::Partial, Some(len)))
            }
            _ => self.snapshot(table, base, first).map(|len| (Walk::Snapshot, Some(len))),
        };
        match arranged {
            Ok((walk, len)) => {
                self.frames[frame].walk = walk;
                self.resume(first, walk);
                Ok(len)
            }
            Err(problem) => {
                self.rewind(frame);
                Err(self.fault.insert(problem))
            }
        }
    }

    /// Gives the length, if the table goes on as 1, 2, 3 to its end, and then takes its first batch again.
    fn restart_sequence(&mut self, table: c_int, base: c_int, first: usize) -> Option<usize> {
        // SAFETY: `open` has checked the table and made room, and its batch is on top. Either this or
        // the snapshot that follows drops that batch.
        unsafe {
            let len = self.stack.sequence_len(table)?;
            self.drop_above(base, first);
            self.stack.first_batch(table, &mut self.entries);
            Some(len)
        }
    }

    #[cold]
    fn limit(&mut self, message: &str) -> &Problem {
        self.fault.insert(Problem::new(ProblemKind::Limit, message))
    }

    fn snapshot(&mut self, table: c_int, base: c_int, first: usize) -> Result<usize, Problem> {
        self.drop_above(base, first);
        // SAFETY: `open` has checked the table and made room.
        let entries = unsafe { self.stack.snapshot(table) }?;
        let mut order: Vec<_> = entries.iter().map(|entry| (prefix(entry.key), entry)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| compare_keys(a.1.key, b.1.key)));
        self.entries.extend(order.into_iter().map(|(_, entry)| *entry));
        Ok(entries.len())
    }

    #[inline]
    fn drop_above(&mut self, base: c_int, first: usize) {
        self.entries.truncate(first);
        self.stack.truncate(base);
    }

    /// Goes on at the entry `next` of the innermost table, whose entries are the last.
    #[inline(always)]
    fn resume(&mut self, next: usize, walk: Walk) {
        (self.next, self.ready) = (next, if walk == Walk::Snapshot { 0 } else { self.entries.len() });
    }

    #[inline(never)]
    fn fetch_current(&mut self, list: c_int) -> Option<Token<'_>> {
        if let Some(coming) = self.entries.get(self.current + 1) {
            coming.prefetch();
        }
        let entry = &mut self.entries[self.current];
        // SAFETY: the snapshot of the innermost table is at `list`, with a batch's room above it.
        entry.value = unsafe { self.stack.fetch(list, entry.at, false) };
        entry.at = list + 1;
        Some(entry.key)
    }

    #[inline]
    fn leave(&mut self) {
        if let Some(Frame { table, base, first, .. }) = self.frames.pop() {
            self.current = table;
            self.drop_above(base, first);
            let (next, walk) = self.frames.last().map_or((1, Walk::Whole), |outer| (outer.next, outer.walk));
            self.resume(next, walk);
        }
    }

    /// Moves to the next entry, if it is on the stack with its value and `accept` takes its key.
    #[inline(always)]
    fn take_entry<R>(
        &mut self,
        cursor: &mut Cursor,
        accept: impl FnOnce(&Token<'_>) -> Option<R>,
    ) -> Option<R> {
        let next = self.next;
        let accepted = accept(&self.entries.get(next).filter(|_| next < self.ready)?.key)?;
        (self.current, cursor.entry, self.next) = (next, next, next + 1);
        Some(accepted)
    }

    /// Moves the next batch onto the stack.
    #[inline(never)]
    fn refill(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let frame = self.frames.last_mut()?;
        self.entries.truncate(frame.first);
        // SAFETY: this is the innermost table, so its batch is on top.
        let more =
            unsafe { self.stack.next_batch(self.entries[frame.table].at, frame.base, &mut self.entries) };
        frame.walk = if more == Some(true) { Walk::Partial } else { Walk::Whole };
        (self.next, self.ready) = (frame.first, self.entries.len());
        if more.is_some() {
            return self.entry(cursor);
        }
        let problem = Problem::new(ProblemKind::Invalid, "this table changed while it was being read");
        Some(Token::Broken(self.fault.insert(problem)))
    }
}

// In a debug build, inlining would add the stack of these to that of every level of the input.
impl Direct for LuaSource<'_> {
    const IS_TEXT: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn table(&mut self) -> Option<TableKind> {
        matches!(self.entries[self.current].value, Token::Table).then_some(TableKind::Table)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_scalar(&mut self, mut take: impl FnMut(&Token<'_>) -> bool) -> bool {
        match &self.entries[self.current].value {
            token @ (Token::Int(_) | Token::Float(_) | Token::Bool(_)) => take(token),
            Token::Bytes(bytes) if bytes.is_ascii() => {
                // SAFETY: ASCII is UTF-8.
                take(&Token::Str(unsafe { str::from_utf8_unchecked(bytes) }))
            }
            _ => false,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_name<R>(&mut self, cursor: &mut Cursor, find: impl FnOnce(&[u8]) -> Option<R>) -> Option<R> {
        self.take_entry(
            cursor,
            #[inline(always)]
            |key| if let Token::Bytes(name) = key { find(name) } else { None },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_index(&mut self, cursor: &mut Cursor, index: i64) -> bool {
        self.take_entry(cursor, |key| matches!(key, Token::Int(key) if *key == index).then_some(())).is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_end(&mut self, _: TableKind) -> bool {
        let is_end = |frame: &Frame| self.next >= self.entries.len() && frame.walk != Walk::Partial;
        let is_end = self.frames.last().is_some_and(is_end);
        if is_end {
            self.leave();
        }
        is_end
    }
}

impl Source for LuaSource<'_> {
    fn value(&mut self) -> Token<'_> {
        match &self.entries[self.current].value {
            Token::Other(what) => self.foreign(what),
            token => *token,
        }
    }

    #[inline(always)]
    fn open(&mut self, cursor: &mut Cursor, order: Order) -> Result<(), &Problem> {
        let Entry { value: Token::Table, at, .. } = self.entries[self.current] else {
            panic!("the driver opens only tables");
        };
        if self.sorts_everything && self.holds_itself() {
            return Err(self.limit("this table holds itself, so its nesting has no end"));
        }
        if !self.stack.make_room() {
            return Err(self.limit("Lua's stack has no room for a table this deep"));
        }
        let (base, first) = (self.stack.top(), self.entries.len());
        cursor.start = self.frames.len();
        if let Some(outer) = self.frames.last_mut() {
            outer.next = self.next;
        }
        self.frames.push(Frame { table: self.current, base, first, next: first, walk: Walk::Whole });
        // SAFETY: the current value is a table on the stack, and there is room.
        let more = unsafe { self.stack.first_batch(at, &mut self.entries) };
        let (order, batch) =
            (if self.sorts_everything { Order::Sorted } else { order }, &self.entries[first..]);
        if more != Some(false) || (order == Order::Sorted && !is_sequence(batch)) {
            return self.arrange(cursor.start, order, more).map(|len| cursor.len = len);
        }
        cursor.len = Some(batch.len());
        self.resume(first, Walk::Whole);
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let frame = self.frames.last()?;
        if self.next >= self.entries.len() {
            if frame.walk == Walk::Partial {
                return self.refill(cursor);
            }
            self.leave();
            return None;
        }
        (self.current, cursor.entry, self.next) = (self.next, self.next, self.next + 1);
        if frame.walk == Walk::Snapshot {
            let list = frame.base + 1;
            return self.fetch_current(list);
        }
        Some(self.entries[self.current].key)
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        let key = self.entries[cursor.entry].key;
        if let Token::Other(what) = key {
            self.note(what);
        }
        key
    }

    fn mark(&self) -> usize {
        self.frames.len()
    }

    #[inline]
    fn rewind(&mut self, mark: usize) {
        if mark < self.frames.len() {
            self.frames.truncate(mark + 1);
            self.leave();
        }
    }

    fn take_null(&mut self) -> bool {
        matches!(self.entries[self.current].value, Token::Null)
    }

    fn has_integer_keys(&self) -> bool {
        true
    }

    fn is_tree(&self) -> bool {
        true
    }

    fn identity(&self) -> usize {
        self.address(self.current)
    }

    fn first_index(&self) -> i64 {
        1
    }

    fn table_name(&self) -> Option<&str> {
        self.views.names.get(&self.address(self.current)).map(String::as_str)
    }

    fn __entity(&self) -> Option<AnyEntity> {
        self.views.entities.get(&self.address(self.current)).copied()
    }

    fn __object(&self) -> Option<AnyObject> {
        let Entry { value: Token::Other(USERDATA), at, .. } = self.entries[self.current] else { return None };
        // SAFETY: the current value is on the stack.
        unsafe { self.stack.object(at) }
    }

    fn __types_of_keys(&self) -> &[&'static Shape] {
        let types = self.frames.last().and_then(|frame| self.views.key_types.get(&self.address(frame.table)));
        types.map_or(&[], Vec::as_slice)
    }

    fn sort_everything(&mut self) -> bool {
        !std::mem::replace(&mut self.sorts_everything, true)
    }

    fn __fields(&mut self, job: &mut FieldsJob<'_, '_>) -> Option<bool> {
        job.run(self)
    }

    fn __items(&mut self, job: &mut ItemsJob<'_>) -> Option<bool> {
        job.run(self)
    }
}

#[inline]
fn is_sequence(batch: &[Entry]) -> bool {
    batch.iter().zip(1..).all(|(entry, n)| matches!(entry.key, Token::Int(key) if key == n))
}

/// The first bytes of a key, which settle most comparisons without following a pointer.
fn prefix(key: Token<'_>) -> (u64, u64) {
    let mut bytes = [if matches!(key, Token::Int(_) | Token::Bytes(_)) { 0 } else { u8::MAX }; 16];
    if let Token::Bytes(text) = key {
        bytes.iter_mut().zip(text).for_each(|(to, from)| *to = *from);
    }
    let prefix = u128::from_be_bytes(bytes);
    ((prefix >> 64) as u64, prefix as u64)
}

/// Keys that are neither integers nor strings tie, unless they print differently in a path.
#[inline]
fn compare_keys(a: Token<'_>, b: Token<'_>) -> Ordering {
    let rank = |key| match key {
        Token::Int(_) => (0, ""),
        Token::Bytes(_) => (1, ""),
        Token::Float(_) => (2, ""),
        Token::Bool(value) => (3 + u8::from(value), ""),
        Token::Other(what) => (5, what),
        _ => (6, ""),
    };
    match (a, b) {
        (Token::Bytes(a), Token::Bytes(b)) => a.cmp(b),
        (Token::Int(a), Token::Int(b)) => a.cmp(&b),
        (Token::Float(a), Token::Float(b)) => a.total_cmp(&b),
        _ => rank(a).cmp(&rank(b)),
    }
}
