//! Presents Lua values to the reading driver, using only calls that cannot raise.
//!
//! A user's validator may call into Lua between any two calls here, and change or collect tables. So
//! whatever is in use stays anchored on the stack, and `lua_next` only runs in bursts that start
//! from nil or from a key that has just been seen to exist.

use std::cmp::Ordering;
use std::ffi::c_int;

use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::{Problem, ProblemKind};
use mlua::ffi;

use super::snapshot::{CHAIN_IS_TOO_LONG, INDEX_IS_NO_TABLE, LONGEST_CHAIN, push_base};
use crate::tape::HAS_INTEGERS;

// What `run_on_stack` puts on the stack.
const ROOT: c_int = 1;
const INDEX_KEY: c_int = 2;
const SNAPSHOT: c_int = 3;

/// The most entries that one burst leaves on the stack. LuaJIT and Luau allow 8,000 slots in all.
const BURST: c_int = 32;

/// How an open table's entries are found.
#[derive(Clone, Copy)]
enum Walk {
    /// Keys and values lie in pairs on the stack, from `next` to below `end`. With `more`, the last
    /// key is also at `end`, to go on from.
    Burst { next: c_int, end: c_int, more: bool },
    /// The pairs on the stack, whose keys are 1, 2, 3 and so on.
    ShortSequence,
    /// The pairs on the stack, in the order of [`LuaSource::sorted`].
    SortedBurst,
    /// The keys are exactly 1 to the length.
    Sequence,
    /// The pairs of a snapshot just above `base`, in the order of [`LuaSource::sorted`].
    Snapshot,
}

struct Frame {
    table: c_int,
    /// The top of the stack before the table was opened.
    base: c_int,
    walk: Walk,
    /// Where this table's part of [`LuaSource::sorted`] begins.
    first_sorted: usize,
}

/// A key as far as it decides order, and the number of its pair.
#[derive(Clone, Copy)]
struct SortEntry {
    /// The string is anchored by the burst or snapshot for as long as the entry exists.
    key: Token<'static>,
    /// The first bytes of a string, which settle most comparisons without following a pointer.
    prefix: (u64, u64),
    pair: usize,
}

pub(super) struct LuaSource {
    state: *mut ffi::lua_State,
    /// The stack index of the current value.
    current: c_int,
    /// The top of the stack, as this source has left it.
    top: c_int,
    /// The stack has room up to this index.
    room: c_int,
    frames: Vec<Frame>,
    sorted: Vec<SortEntry>,
    /// Set for the slow second attempt after a limit, which also names a table that holds itself.
    careful: bool,
    fault: Option<Problem>,
}

impl LuaSource {
    /// # Safety
    /// The stack must be as `run_on_stack` sets it up, and stay this source's until it is dropped.
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        let (frames, sorted) = (Vec::new(), Vec::new());
        Self {
            state,
            current: ROOT,
            top: SNAPSHOT,
            room: SNAPSHOT,
            frames,
            sorted,
            careful: false,
            fault: None,
        }
    }

    /// The key at `index`, which is nearly always a string.
    #[inline(always)]
    fn key_token<'a>(&self, index: c_int) -> Token<'a> {
        // SAFETY: as in `token`.
        unsafe {
            if ffi::lua_type(self.state, index) != ffi::LUA_TSTRING {
                return self.unusual_key(index);
            }
            let mut len = 0;
            let bytes = ffi::lua_tolstring(self.state, index, &raw mut len);
            Token::Bytes(std::slice::from_raw_parts(bytes.cast(), len))
        }
    }

    #[inline(never)]
    fn unusual_key<'a>(&self, index: c_int) -> Token<'a> {
        self.token(index, true)
    }

    /// The value at `index`, which is in use by this source. A string is valid while it stays there.
    #[inline(always)]
    fn token<'a>(&self, index: c_int, is_key: bool) -> Token<'a> {
        let state = self.state;
        // SAFETY: `index` is on the stack, and each accessor matches the type just found, so nothing
        // converts or allocates. Callers bind a string to a borrow of `self`, or to its anchor's life.
        unsafe {
            match ffi::lua_type(state, index) {
                ffi::LUA_TSTRING => {
                    let mut len = 0;
                    let bytes = ffi::lua_tolstring(state, index, &raw mut len);
                    Token::Bytes(std::slice::from_raw_parts(bytes.cast(), len))
                }
                #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
                ffi::LUA_TNUMBER if HAS_INTEGERS && ffi::lua_isinteger(state, index) != 0 => {
                    Token::Int(ffi::lua_tointegerx(state, index, std::ptr::null_mut()).into())
                }
                ffi::LUA_TNUMBER => number(ffi::lua_tonumberx(state, index, std::ptr::null_mut()), is_key),
                ffi::LUA_TTABLE => Token::Table,
                ffi::LUA_TBOOLEAN => Token::Bool(ffi::lua_toboolean(state, index) != 0),
                ffi::LUA_TNIL => Token::Null,
                ffi::LUA_TLIGHTUSERDATA if ffi::lua_touserdata(state, index).is_null() => Token::Null,
                ffi::LUA_TFUNCTION => Token::Other("a function"),
                ffi::LUA_TTHREAD => Token::Other("a coroutine"),
                ffi::LUA_TUSERDATA | ffi::LUA_TLIGHTUSERDATA => Token::Other("a userdata"),
                _ => Token::Other("a value that is not plain data"),
            }
        }
    }

    /// Whether the key at stack index `key` is the integer `index`.
    #[inline(always)]
    fn is_index(&self, key: c_int, index: usize) -> bool {
        // SAFETY: `key` is on the stack, and is converted only if it is a number.
        unsafe {
            ffi::lua_type(self.state, key) == ffi::LUA_TNUMBER
                && ffi::lua_tonumberx(self.state, key, std::ptr::null_mut()) == index as f64
        }
    }

    #[inline]
    fn set_top(&mut self, top: c_int) {
        // SAFETY: `top` is within the room that was checked, and no slot here is marked to be closed.
        unsafe { ffi::lua_settop(self.state, top) };
        self.top = top;
    }

    fn pointer(&self, index: c_int) -> usize {
        // SAFETY: `index` is on the stack.
        unsafe { ffi::lua_topointer(self.state, index) }.addr()
    }

    /// Pushes up to [`BURST`] pairs, going on from the key or nil at the top.
    ///
    /// # Safety
    /// That key must exist in the table at `table`, and there must be room for a burst.
    #[inline]
    unsafe fn burst(&mut self, table: c_int, next: c_int) -> Walk {
        let (mut end, mut more) = (next, true);
        // SAFETY: nothing else runs between these calls, so each key is still in the table.
        unsafe {
            while more && end < next + 2 * BURST {
                more = ffi::lua_next(self.state, table) != 0;
                if more {
                    ffi::lua_pushvalue(self.state, -2);
                    end += 2;
                }
            }
        }
        self.top = end - c_int::from(!more);
        Walk::Burst { next, end, more }
    }

    /// Decides how to walk the current table, and gives its length if that is known.
    #[inline]
    fn begin(&mut self, order: Order) -> Result<(Walk, Option<usize>), Problem> {
        let (state, table, base) = (self.state, self.current, self.top);
        // SAFETY: the driver opens only what was announced as a table. `lua_checkstack` reports failure
        // instead of raising, and nothing is pushed beyond what it has granted.
        let walk = unsafe {
            if base + 2 * BURST + 4 > self.room {
                if ffi::lua_checkstack(state, 2 * BURST + 4) == 0 {
                    return Err(Problem::new(
                        ProblemKind::Limit,
                        "Lua's stack has no room for a table this deep",
                    ));
                }
                self.room = base + 2 * BURST + 4;
            }
            if push_base(state, table, INDEX_KEY) != ffi::LUA_TNIL {
                return self.snapshot(base);
            }
            // The nil from `push_base` starts the walk.
            self.burst(table, base + 1)
        };
        let Walk::Burst { next, end, more } = walk else { return Ok((walk, None)) };
        let len = ((end - next) / 2) as usize;
        if order == Order::Any && !self.careful {
            return Ok((walk, (!more).then_some(len)));
        }
        let in_sequence = (0..len).all(|pair| self.is_index(next + 2 * pair as c_int, pair + 1));
        if more {
            return match in_sequence.then(|| self.sequence_len(table, len)).flatten() {
                Some(len) => Ok((Walk::Sequence, Some(len))),
                None => self.snapshot(base),
            };
        }
        if in_sequence {
            return Ok((Walk::ShortSequence, Some(len)));
        }
        self.sort(len, |source, pair| source.token(next + 2 * pair as c_int, true));
        Ok((Walk::SortedBurst, Some(len)))
    }

    /// Walks on from a burst of `seen` items. Gives the length if the keys are 1, 2, 3 to the end.
    fn sequence_len(&mut self, table: c_int, mut seen: usize) -> Option<usize> {
        // SAFETY: the burst has just left its last key on top, and nothing else runs in between.
        unsafe {
            while ffi::lua_next(self.state, table) != 0 {
                ffi::lua_pop(self.state, 1);
                seen += 1;
                if !self.is_index(-1, seen) {
                    return None;
                }
            }
        }
        Some(seen)
    }

    #[inline(never)]
    fn snapshot(&mut self, base: c_int) -> Result<(Walk, Option<usize>), Problem> {
        let state = self.state;
        self.set_top(base);
        // SAFETY: there is room for a burst, and `snapshot` gets its two arguments under `pcall`.
        let outcome = unsafe {
            for index in [SNAPSHOT, self.current, INDEX_KEY] {
                ffi::lua_pushvalue(state, index);
            }
            match ffi::lua_pcall(state, 2, 2, 0) {
                ffi::LUA_OK => ffi::lua_tonumberx(state, -1, std::ptr::null_mut()),
                ffi::LUA_ERRMEM => return Err(super::out_of_memory()),
                _ => {
                    return Err(Problem::new(
                        ProblemKind::Limit,
                        "Lua was interrupted while this table was being read",
                    ));
                }
            }
        };
        if outcome == INDEX_IS_NO_TABLE {
            let message = "this table's `__index` is not a table, so its inherited keys cannot be listed";
            return Err(Problem::new(ProblemKind::Invalid, message));
        }
        if outcome == CHAIN_IS_TOO_LONG {
            let message = format!(
                "this table's `__index` chain is circular, or longer than the limit of {LONGEST_CHAIN}"
            );
            return Err(Problem::new(ProblemKind::Limit, message));
        }
        self.sort(outcome as usize, |source, pair| {
            source.fetch(base + 1, [2 * pair + 1]);
            source.token(base + 2, true)
        });
        Ok((Walk::Snapshot, Some(outcome as usize)))
    }

    /// Replaces whatever is above the table at `list` with these items of it.
    #[inline]
    fn fetch<const N: usize>(&mut self, list: c_int, items: [usize; N]) {
        self.fetch_above(list, list, items);
    }

    #[inline]
    fn fetch_above<const N: usize>(&mut self, top: c_int, list: c_int, items: [usize; N]) {
        self.set_top(top);
        for item in items {
            // SAFETY: `list` is a table, there is room for a burst, and a raw get cannot raise.
            unsafe { ffi::lua_rawgeti(self.state, list, item as ffi::lua_Integer) };
            self.top += 1;
        }
    }

    fn sort(&mut self, len: usize, key: impl Fn(&mut Self, usize) -> Token<'static>) {
        let first = self.sorted.len();
        self.sorted.reserve(len);
        for pair in 0..len {
            let key = key(self, pair);
            self.sorted.push(SortEntry { key, prefix: prefix(key), pair });
        }
        self.sorted[first..]
            .sort_unstable_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| compare_keys(a.key, b.key)));
    }

    /// Starts the next burst, unless a user's function has removed the key to go on from.
    #[inline(never)]
    fn resume(&mut self, table: c_int, base: c_int) -> Option<Walk> {
        // SAFETY: the last key is on top, with room above it. The burst starts only if it still exists.
        unsafe {
            ffi::lua_replace(self.state, base + 1);
            self.set_top(base + 1);
            ffi::lua_pushvalue(self.state, -1);
            let exists = ffi::lua_rawget(self.state, table) != ffi::LUA_TNIL;
            self.set_top(base + 1);
            exists.then(|| self.burst(table, base + 1))
        }
    }

    #[inline(never)]
    fn slow_entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let &Frame { table, base, walk, first_sorted } = &self.frames[cursor.start];
        let pair = || self.sorted[first_sorted + cursor.seen].pair;
        self.current = match walk {
            Walk::Burst { more: true, .. } => {
                let Some(walk) = self.resume(table, base) else {
                    let problem =
                        Problem::new(ProblemKind::Invalid, "this table changed while it was being read");
                    return Some(Token::Broken(self.fault.insert(problem)));
                };
                self.frames[cursor.start].walk = walk;
                return self.entry(cursor);
            }
            Walk::Burst { .. } | Walk::ShortSequence => return self.leave(cursor),
            _ if cursor.len == Some(cursor.seen) => return self.leave(cursor),
            Walk::SortedBurst => base + 2 + 2 * pair() as c_int,
            Walk::Snapshot => {
                let pair = pair();
                self.fetch(base + 1, [2 * pair + 1, 2 * pair + 2]);
                base + 3
            }
            Walk::Sequence => {
                self.fetch_above(base, table, [cursor.seen + 1]);
                self.current = base + 1;
                return Some(Token::Int(cursor.seen as i64 + 1));
            }
        };
        cursor.entry = self.current as usize - 1;
        Some(self.token(self.current - 1, true))
    }

    #[inline(never)]
    fn leave(&mut self, cursor: &Cursor) -> Option<Token<'_>> {
        self.rewind(cursor.start);
        None
    }
}

impl Source for LuaSource {
    fn value(&mut self) -> Token<'_> {
        self.token(self.current, false)
    }

    fn open(&mut self, order: Order) -> Result<Cursor, &Problem> {
        let (table, base, first_sorted) = (self.current, self.top, self.sorted.len());
        let begun = if self.careful
            && self.frames.iter().any(|outer| self.pointer(outer.table) == self.pointer(table))
        {
            Err(Problem::new(ProblemKind::Limit, "this table holds itself, so its nesting has no end"))
        } else {
            self.begin(order)
        };
        match begun {
            Ok((walk, len)) => {
                self.frames.push(Frame { table, base, walk, first_sorted });
                Ok(Cursor::new(self.frames.len() - 1, len))
            }
            Err(problem) => {
                self.set_top(base);
                Err(self.fault.insert(problem))
            }
        }
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let frame = &mut self.frames[cursor.start];
        match &mut frame.walk {
            Walk::Burst { next, end, .. } if *next < *end => {
                let key = std::mem::replace(next, *next + 2);
                (self.current, cursor.entry) = (key + 1, key as usize);
                Some(self.key_token(key))
            }
            Walk::ShortSequence if cursor.len != Some(cursor.seen) => {
                self.current = frame.base + 2 + 2 * cursor.seen as c_int;
                Some(Token::Int(cursor.seen as i64 + 1))
            }
            Walk::Burst { more: false, .. } | Walk::ShortSequence => self.leave(cursor),
            _ => self.slow_entry(cursor),
        }
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        match self.frames[cursor.start].walk {
            Walk::Sequence | Walk::ShortSequence => Token::Int(cursor.seen as i64),
            _ => self.token(cursor.entry as c_int, true),
        }
    }

    fn mark(&self) -> usize {
        self.frames.len()
    }

    #[inline]
    fn rewind(&mut self, mark: usize) {
        if let Some(&Frame { table, base, first_sorted, .. }) = self.frames.get(mark) {
            self.frames.truncate(mark);
            self.sorted.truncate(first_sorted);
            self.set_top(base);
            self.current = table;
        }
    }

    fn take_null(&mut self) -> bool {
        // SAFETY: the current value is on the stack.
        let kind = unsafe { ffi::lua_type(self.state, self.current) };
        matches!(kind, ffi::LUA_TNIL | ffi::LUA_TLIGHTUSERDATA) && matches!(self.value(), Token::Null)
    }

    fn is_tree(&self) -> bool {
        true
    }

    fn identity(&self) -> usize {
        self.pointer(self.current)
    }

    fn first_index(&self) -> i64 {
        1
    }

    fn sort_everything(&mut self) -> bool {
        !std::mem::replace(&mut self.careful, true)
    }
}

/// Where every number is a float, a whole one is taken as an integer if any type could hold it so.
#[inline]
fn number(value: f64, is_key: bool) -> Token<'static> {
    let largest: i64 = if is_key { (1 << 53) - 1 } else { 1 << 24 };
    let whole = value as i64;
    if !HAS_INTEGERS && whole as f64 == value && (-largest..=largest).contains(&whole) {
        Token::Int(whole)
    } else {
        Token::Float(value)
    }
}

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
