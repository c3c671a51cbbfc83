//! `string.find` and its kin as C functions that a matcher in safe Rust answers.
//!
//! These frames own nothing, so any Lua call in them may raise. The matcher makes none: it writes an
//! [`Answer`], which is pushed once it has returned.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anno_core::read::Token;
use mlua::ffi::{self, lua_State};
use mlua::{Error, Function, Lua, Result};

use super::anchor::{self, Anchor};
use super::glance::string_at;
use super::metering::{is_plain_c_function, run_preceded};
use super::stack::token_at;

/// The first two upvalues are those of [`run_preceded`].
const ANCHOR: c_int = ffi::lua_upvalueindex(3);
/// An iterator's first upvalue. The others keep alive what it points to.
const WALK: c_int = ffi::lua_upvalueindex(1);

/// Two positions and Lua's 32 captures.
const MOST_RESULTS: usize = 34;
const LONGEST_BUILT: usize = 2048;

/// Answers the calls of one of the string library's functions.
pub trait Matcher: Send + Sync + 'static {
    /// `later` are the third and the fourth argument. Gives `false` to leave the call to Lua's function.
    fn answer(&self, text: &[u8], pattern: &[u8], later: &[Token<'_>; 2], answer: &mut Answer) -> bool;

    /// One call of an iterator that [`Answer::iterate`] has asked for.
    fn step(&self, text: &[u8], pattern: &[u8], cursor: &mut Cursor, answer: &mut Answer);
}

/// How far a search has come.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The offset where the next match may start.
    pub at: usize,
    /// Where the last match has ended.
    pub last_end: Option<usize>,
}

/// One result of a search.
#[derive(Clone, Copy)]
pub enum Piece {
    /// Nothing was found.
    Nil,
    /// A position or a count.
    Number(usize),
    /// The text from one offset up to another.
    Text(usize, usize),
    /// What has been [built](Answer::build).
    Built,
}

#[derive(Clone, Copy)]
enum Ending {
    Return,
    Raise,
    Iterate(Cursor),
}

/// What a call gives. It has no destructor.
pub struct Answer {
    pieces: [MaybeUninit<Piece>; MOST_RESULTS],
    piece_count: usize,
    built: [MaybeUninit<u8>; LONGEST_BUILT],
    built_length: usize,
    ending: Ending,
}

impl Answer {
    /// Adds a result. Panics if there are more than a pattern can give.
    #[inline]
    pub fn push(&mut self, piece: Piece) {
        self.pieces[self.piece_count].write(piece);
        self.piece_count += 1;
    }

    /// Adds to a new string, unless that would become too long.
    #[inline]
    pub fn build(&mut self, bytes: &[u8]) -> Option<()> {
        self.built.get_mut(self.built_length..self.built_length + bytes.len())?.write_copy_of_slice(bytes);
        self.built_length += bytes.len();
        Some(())
    }

    /// Raises an error in place of any results, with the caller's line as Lua's own have.
    #[cold]
    pub fn raise(&mut self, message: &str) {
        (self.built_length, self.ending) = (0, Ending::Raise);
        self.build(message.as_bytes());
    }

    /// Gives an iterator, whose calls go to [`Matcher::step`].
    pub fn iterate(&mut self, cursor: Cursor) {
        self.ending = Ending::Iterate(cursor);
    }

    /// Makes an empty answer without touching its buffers.
    #[inline(always)]
    fn in_place(room: &mut MaybeUninit<Self>) -> &mut Self {
        let answer = room.as_mut_ptr();
        // SAFETY: the other fields may stay uninitialized.
        unsafe {
            (&raw mut (*answer).piece_count).write(0);
            (&raw mut (*answer).built_length).write(0);
            (&raw mut (*answer).ending).write(Ending::Return);
            &mut *answer
        }
    }

    /// Pushes the results and gives their number, or raises the error.
    ///
    /// # Safety
    /// `text` must be the string at `text_index`. Four slots must be free, and an error must skip no destructor.
    #[inline(always)]
    unsafe fn give(&self, state: *mut lua_State, text: &[u8], text_index: c_int) -> c_int {
        // SAFETY: the pieces and bytes that are counted have been written, and each piece has a slot.
        unsafe {
            let push = |bytes: &[u8]| _ = ffi::lua_pushlstring(state, bytes.as_ptr().cast(), bytes.len());
            let built = || self.built.get_unchecked(..self.built_length).assume_init_ref();
            if let Ending::Raise = self.ending {
                ffi::luaL_where(state, 1);
                push(built());
                ffi::lua_concat(state, 2);
                ffi::lua_error(state);
            }
            if self.piece_count > 4 {
                ffi::luaL_checkstack(state, self.piece_count as c_int, c"too many captures".as_ptr());
            }
            for piece in self.pieces.get_unchecked(..self.piece_count).assume_init_ref() {
                match *piece {
                    Piece::Nil => ffi::lua_pushnil(state),
                    Piece::Number(number) => ffi::lua_pushinteger(state, number as ffi::lua_Integer),
                    Piece::Text(0, end) if end == text.len() => ffi::lua_pushvalue(state, text_index),
                    Piece::Text(start, end) => push(text.get(start..end).unwrap_or_default()),
                    Piece::Built => push(built()),
                }
            }
        }
        self.piece_count as c_int
    }
}

/// As [`preceded`](super::metering::preceded), but `matcher` is asked first if the call has two strings.
pub fn answered<M: Matcher>(lua: &Lua, original: Function, check: Function, matcher: M) -> Result<Function> {
    let matcher = &Arc::new(matcher);
    // SAFETY: this holds only references, and the closure gets the upvalues that `call` expects. The Luas
    // that have a sandbox need no keeper for an anchor.
    let made: Option<Function> = unsafe {
        lua.exec_raw((original, check, mlua::Nil), |state| {
            if is_plain_c_function(state, 1) {
                anchor::push_new(state, matcher, 3);
                ffi::lua_replace(state, 3);
                ffi::lua_pushcclosure(state, call::<M>, 3);
            } else {
                ffi::lua_settop(state, 0);
            }
        })
    }?;
    made.ok_or_else(|| Error::runtime("only a C function with no upvalues can be answered for"))
}

/// Runs the matcher, and makes an error of its panic.
#[inline(always)]
fn ask<M>(anchor: &Anchor<M>, answer: &mut Answer, run: impl FnOnce(&M, &mut Answer) -> bool) -> bool {
    let ran = catch_unwind(AssertUnwindSafe(|| anchor.value().map(|matcher| run(&matcher, answer))));
    ran.ok().flatten().unwrap_or_else(|| {
        answer.raise("the search has failed");
        true
    })
}

/// What an iterator needs, in a userdata.
struct Walk<M> {
    anchor: *const Anchor<M>,
    text: *const [u8],
    pattern: *const [u8],
    cursor: Cursor,
}

unsafe extern "C-unwind" fn call<M: Matcher>(state: *mut lua_State) -> c_int {
    let mut room = MaybeUninit::uninit();
    let answer = Answer::in_place(&mut room);
    // SAFETY: see the module. The upvalues are as `answered` left them, and the stack is as it came when
    // Lua's function takes over. An iterator keeps the anchor and both strings as upvalues.
    unsafe {
        let (Some(text), Some(pattern)) = (string_at(state, 1), string_at(state, 2)) else {
            return run_preceded(state);
        };
        let mut later = [Token::Null, Token::Null];
        if ffi::lua_gettop(state) > 2 {
            later = [token_at(state, 3, false), token_at(state, 4, false)];
            // The token of a light userdata may be null too, and Lua's function treats that as a value.
            if (3..=4).any(|index| ffi::lua_type(state, index) == ffi::LUA_TLIGHTUSERDATA) {
                return run_preceded(state);
            }
        }
        let anchor = ffi::lua_touserdata(state, ANCHOR).cast::<Anchor<M>>();
        if !ask(&*anchor, answer, |matcher, answer| matcher.answer(text, pattern, &later, answer)) {
            return run_preceded(state);
        }
        let Ending::Iterate(cursor) = answer.ending else { return answer.give(state, text, 1) };
        let walk = ffi::lua_newuserdatauv(state, size_of::<Walk<M>>(), 0).cast::<Walk<M>>();
        walk.write(Walk { anchor, text, pattern, cursor });
        for kept in [1, 2, ANCHOR] {
            ffi::lua_pushvalue(state, kept);
        }
        ffi::lua_pushcclosure(state, step::<M>, 4);
        1
    }
}

unsafe extern "C-unwind" fn step<M: Matcher>(state: *mut lua_State) -> c_int {
    let mut room = MaybeUninit::uninit();
    let answer = Answer::in_place(&mut room);
    // SAFETY: see the module. The upvalues are as `call` left them. The matcher gets a copy of the
    // cursor, so nothing in the userdata is borrowed while it runs.
    unsafe {
        let walk = ffi::lua_touserdata(state, WALK).cast::<Walk<M>>();
        let Walk { anchor, text, pattern, mut cursor } = walk.read();
        ask(&*anchor, answer, |matcher, answer| {
            matcher.step(&*text, &*pattern, &mut cursor, answer);
            true
        });
        (*walk).cursor = cursor;
        answer.give(state, &*text, ffi::lua_upvalueindex(2))
    }
}
