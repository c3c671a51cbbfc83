//! The Lua stack of one read, through calls that cannot raise.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use anno_core::__private::object::AnyObject;
use anno_core::read::Token;
use anno_core::{Problem, ProblemKind};
use mlua::ffi;

use super::snapshot::{CHAIN_IS_TOO_LONG, INDEX_IS_NO_TABLE, LONGEST_CHAIN, push_base};
use crate::tape::HAS_INTEGERS;
use crate::work::{BYTES_IN_A_UNIT, PRICE_OF_VALUE};

// What `run_on_stack` puts on the stack.
pub(super) const ROOT: c_int = 1;
const INDEX_KEY: c_int = 2;
const SNAPSHOT: c_int = 3;

/// The most entries that one batch leaves on the stack. LuaJIT and Luau allow 8,000 slots in all.
const BATCH: c_int = 32;
const BATCH_ROOM: c_int = 2 * BATCH + 4;

/// How a message names a userdata.
pub(super) const USERDATA: &str = "a userdata";

/// A key and its value. A string in either is valid only while the stack, or a snapshot on it, holds it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) key: Token<'static>,
    /// In a snapshot, until it is fetched, this is the value's address.
    pub(super) value: Token<'static>,
    /// The value's index: on the stack, or in a snapshot until it is fetched.
    pub(super) at: c_int,
}

impl Entry {
    /// Prefetches an entry of a snapshot, while the one before is being read. Sorted by key, the
    /// entries lie all over the heap.
    #[inline]
    pub(super) fn prefetch(&self) {
        if let Token::Bytes(name) = self.key {
            prefetch(name.as_ptr().addr(), 1);
        }
        if let Token::Int(address) = self.value {
            // The tables and strings that a constructor made tend to follow its own table.
            prefetch(address as usize, 32);
        }
    }
}

/// Every `unsafe` method needs its indices to be on the stack, with any `table` a table, and
/// [`make_room`](Self::make_room) to have succeeded for the table that is being read.
pub(super) struct Stack {
    state: *mut ffi::lua_State,
    /// The top, as these methods have left it.
    top: c_int,
    /// There is room up to this index.
    room: c_int,
    /// The work so far, in bytes of strings. Each value counts as a fixed number of bytes.
    bytes_read: usize,
}

impl Stack {
    /// # Safety
    /// The stack must be as `run_on_stack` sets it up, and stay this value's until it is dropped.
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self { state, top: SNAPSHOT, room: SNAPSHOT, bytes_read: 0 }
    }

    /// The work that reading has taken.
    pub(super) fn work(&self) -> usize {
        self.bytes_read / BYTES_IN_A_UNIT
    }

    #[inline(always)]
    fn note_read(&mut self, token: &Token<'_>) {
        self.bytes_read +=
            PRICE_OF_VALUE * BYTES_IN_A_UNIT + if let Token::Bytes(text) = token { text.len() } else { 0 };
    }

    pub(super) fn top(&self) -> c_int {
        self.top
    }

    /// Drops everything above `top`.
    #[inline]
    pub(super) fn truncate(&mut self, top: c_int) {
        self.top = top.clamp(SNAPSHOT, self.top);
        // SAFETY: this only shrinks the stack, and no slot here is marked to be closed.
        unsafe { ffi::lua_settop(self.state, self.top) };
    }

    /// Makes room for one batch above the top.
    #[inline]
    pub(super) fn make_room(&mut self) -> bool {
        // SAFETY: `lua_checkstack` reports failure instead of raising.
        if self.top + BATCH_ROOM > self.room && unsafe { ffi::lua_checkstack(self.state, BATCH_ROOM) } == 0 {
            return false;
        }
        self.room = self.room.max(self.top + BATCH_ROOM);
        true
    }

    /// # Safety
    /// See [`Stack`], and [`Entry`] for the life of a string.
    pub(super) unsafe fn token(&self, index: c_int, is_key: bool) -> Token<'static> {
        // SAFETY: the caller vouches for the index.
        unsafe { token_at(self.state, index, is_key) }
    }

    /// # Safety
    /// See [`Stack`].
    pub(super) unsafe fn address(&self, index: c_int) -> usize {
        // SAFETY: `index` is on the stack.
        unsafe { ffi::lua_topointer(self.state, index) }.addr()
    }

    /// The value at `index`, if it is an object.
    ///
    /// # Safety
    /// See [`Stack`].
    pub(super) unsafe fn object(&self, index: c_int) -> Option<AnyObject> {
        // SAFETY: the caller vouches for the index.
        unsafe { super::object::at(self.state, index) }.map(|object| object.clone())
    }

    /// Pushes the table's first batch and says whether more follow. `None` means that it inherits.
    ///
    /// # Safety
    /// See [`Stack`].
    #[inline]
    pub(super) unsafe fn first_batch(&mut self, table: c_int, entries: &mut Vec<Entry>) -> Option<bool> {
        self.top += 1;
        // SAFETY: with no base table, `push_base` leaves the nil that starts a walk.
        unsafe {
            (push_base(self.state, table, INDEX_KEY) == ffi::LUA_TNIL).then(|| self.batch(table, entries))
        }
    }

    /// Replaces the batch above `base` with the next. `None` means that its last key has been removed.
    ///
    /// # Safety
    /// See [`Stack`]. The last batch must have said that more follow, and be on top.
    pub(super) unsafe fn next_batch(
        &mut self,
        table: c_int,
        base: c_int,
        entries: &mut Vec<Entry>,
    ) -> Option<bool> {
        // SAFETY: the batch starts only if its key still exists.
        unsafe {
            ffi::lua_replace(self.state, base + 1);
            self.truncate(base + 1);
            ffi::lua_pushvalue(self.state, -1);
            let exists = ffi::lua_rawget(self.state, table) != ffi::LUA_TNIL;
            ffi::lua_pop(self.state, 1);
            exists.then(|| self.batch(table, entries))
        }
    }

    /// Leaves keys and values in pairs on the stack. If more follow, the last key is on top once more.
    ///
    /// # Safety
    /// See [`Stack`]. On top must be nil, or a key that exists in the table.
    #[inline(always)]
    unsafe fn batch(&mut self, table: c_int, entries: &mut Vec<Entry>) -> bool {
        entries.reserve(BATCH as usize);
        let (state, last, start) = (self.state, self.top + 2 * BATCH, entries.as_mut_ptr());
        // SAFETY: nothing else runs between these calls, so each key is still in the table. There is
        // room for a whole batch, and each entry is filled before it is counted.
        unsafe {
            let (mut key, mut entry) = (self.top, start.add(entries.len()));
            while key < last && ffi::lua_next(state, table) != 0 {
                ffi::lua_pushvalue(state, key);
                decode(state, key, true, &raw mut (*entry).key);
                decode(state, key + 1, false, &raw mut (*entry).value);
                (&raw mut (*entry).at).write(key + 1);
                self.note_read(&(*entry).value);
                (key, entry) = (key + 2, entry.add(1));
            }
            entries.set_len(entry.offset_from_unsigned(start));
            self.top = key - c_int::from(key < last);
            key == last
        }
    }

    /// Walks on from a first batch whose keys were 1, 2, 3. Gives the length if all the rest are too.
    ///
    /// # Safety
    /// See [`Stack`]. That batch must just have said that more follow, and be truncated away next.
    pub(super) unsafe fn sequence_len(&mut self, table: c_int) -> Option<usize> {
        let mut len = i64::from(BATCH);
        // SAFETY: the batch has left its last key on top, and nothing else runs in between.
        unsafe {
            while ffi::lua_next(self.state, table) != 0 {
                ffi::lua_pop(self.state, 1);
                len += 1;
                if !matches!(self.token(-1, true), Token::Int(key) if key == len) {
                    return None;
                }
            }
        }
        self.top -= 1;
        len.try_into().ok()
    }

    /// Pushes a snapshot of the table, and gives its entries with their values still to fetch.
    ///
    /// # Safety
    /// See [`Stack`].
    pub(super) unsafe fn snapshot(&mut self, table: c_int) -> Result<Vec<Entry>, Problem> {
        let state = self.state;
        // SAFETY: `snapshot` gets its two arguments under `pcall`, and returns a list and a number.
        let outcome = unsafe {
            for index in [SNAPSHOT, table, INDEX_KEY] {
                ffi::lua_pushvalue(state, index);
            }
            let status = ffi::lua_pcall(state, 2, 2, 0);
            self.top += 1;
            match status {
                ffi::LUA_OK => {
                    let outcome = ffi::lua_tonumberx(state, -1, null_mut());
                    ffi::lua_pop(state, 1);
                    outcome
                }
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
        let list = self.top;
        // SAFETY: the list is at `list`, and keeps each key alive. A raw get cannot raise, and there is room.
        let entry = |pair| unsafe {
            let (key, at): (_, c_int) = (self.fetch(list, 2 * pair + 1, true), 2 * pair + 2);
            #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
            ffi::lua_rawgeti(state, list, at.into());
            self.top += 1;
            Entry { key, value: Token::Int(self.address(self.top) as i64), at }
        };
        Ok((0..outcome as c_int).map(entry).collect())
    }

    /// Replaces whatever is above the table at `list` with one item of it.
    ///
    /// # Safety
    /// See [`Stack`].
    #[inline]
    pub(super) unsafe fn fetch(&mut self, list: c_int, item: c_int, is_key: bool) -> Token<'static> {
        self.truncate(list);
        self.top += 1;
        // SAFETY: a raw get cannot raise.
        unsafe {
            #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
            ffi::lua_rawgeti(self.state, list, item.into());
            let token = self.token(self.top, is_key);
            self.note_read(&token);
            token
        }
    }
}

/// The token for a stack slot. A missing argument is null.
///
/// # Safety
/// `index` must be within the frame's room, and a string is valid only while the slot holds it.
#[inline(always)]
pub(super) unsafe fn token_at(state: *mut ffi::lua_State, index: c_int, is_key: bool) -> Token<'static> {
    let mut token = MaybeUninit::uninit();
    // SAFETY: the caller vouches for the index, and `decode` writes a token.
    unsafe {
        decode(state, index, is_key, token.as_mut_ptr());
        token.assume_init()
    }
}

/// Writes the token for a stack slot. Going straight to memory halves the cost of a batch.
///
/// # Safety
/// `index` must be on the stack, and `out` valid for a write.
#[inline(always)]
pub(super) unsafe fn decode(
    state: *mut ffi::lua_State,
    index: c_int,
    is_key: bool,
    out: *mut Token<'static>,
) {
    // SAFETY: each accessor matches the type just found, so nothing converts or allocates.
    unsafe {
        let kind = ffi::lua_type(state, index);
        if kind == ffi::LUA_TSTRING {
            let mut len = MaybeUninit::uninit();
            let bytes = ffi::lua_tolstring(state, index, len.as_mut_ptr());
            out.write(Token::Bytes(std::slice::from_raw_parts(bytes.cast(), len.assume_init())));
        } else if kind == ffi::LUA_TNUMBER {
            if HAS_INTEGERS && ffi::lua_isinteger(state, index) != 0 {
                #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
                out.write(Token::Int(ffi::lua_tointegerx(state, index, null_mut()).into()));
            } else {
                out.write(number(ffi::lua_tonumberx(state, index, null_mut()), is_key));
            }
        } else if kind == ffi::LUA_TTABLE {
            // It is opened soon, and is rarely in the cache. Its entries tend to follow it.
            prefetch(ffi::lua_topointer(state, index).addr(), 4);
            out.write(Token::Table);
        } else {
            decode_other(state, index, kind, out);
        }
    }
}

/// # Safety
/// As for [`decode`], with `kind` the slot's type.
#[inline(never)]
unsafe fn decode_other(state: *mut ffi::lua_State, index: c_int, kind: c_int, out: *mut Token<'static>) {
    // SAFETY: as in `decode`.
    unsafe {
        out.write(match kind {
            ffi::LUA_TBOOLEAN => Token::Bool(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TLIGHTUSERDATA if ffi::lua_touserdata(state, index).is_null() => Token::Null,
            ffi::LUA_TNIL | ffi::LUA_TNONE => Token::Null,
            other => Token::Other(describe(other)),
        });
    }
}

/// Prefetches this many cache lines, from `address` on.
#[inline(always)]
fn prefetch(address: usize, lines: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..lines {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch is only a hint, valid for any address, and every x86-64 has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address.wrapping_add(64 * line))) };
    }
    let _ = (address, lines);
}

#[cold]
fn describe(lua_type: c_int) -> &'static str {
    match lua_type {
        ffi::LUA_TFUNCTION => "a function",
        ffi::LUA_TTHREAD => "a coroutine",
        ffi::LUA_TUSERDATA | ffi::LUA_TLIGHTUSERDATA => USERDATA,
        _ => "a value that is not plain data",
    }
}

/// Where every number is a float, a whole one is taken as an integer if an `f32` holds it exactly.
/// A key need only be exact as an `f64`.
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
