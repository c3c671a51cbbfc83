//! `string.find`, `match`, `gmatch` and `gsub`, paid for by the step.
//!
//! Our matcher answers the common calls. Any other is tried with it first, only to pay, and then goes to
//! Lua's function, which takes the same steps and has the messages about arguments.

use std::sync::Arc;

use anno_core::read::Token;
use anno_lua::metering::{self, Answer, Cursor, Matcher, Piece};
use anno_lua::mlua::{self, Lua, Value};

use super::costs::replace;
use super::patterns::{Found, Search, Stop};
use crate::guard::Guard;

const STEPS_IN_A_UNIT: u64 = 2;

/// With a longer text, `gsub` would too often find that its result has no room, and have to start again.
const LONGEST_SUBSTITUTED: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Find,
    Match,
    Gmatch,
    Gsub,
}

#[derive(Clone)]
struct Searcher {
    function: Function,
    guard: Arc<Guard>,
}

pub(super) fn replace_all(lua: &Lua, guard: &Arc<Guard>) -> mlua::Result<()> {
    use Function::{Find, Gmatch, Gsub, Match};
    for (name, function) in [("find", Find), ("match", Match), ("gmatch", Gmatch), ("gsub", Gsub)] {
        let searcher = Searcher { function, guard: guard.clone() };
        let trying = searcher.clone();
        let check = lua.create_function(move |lua, arguments| trying.try_out(lua, arguments))?;
        replace(lua, "string", name, |original| metering::answered(lua, original, check, searcher))?;
    }
    Ok(())
}

/// Where a search starts, from a position that counts from 1, or back from the end.
#[inline]
fn cursor_at(position: Option<i64>, text: &[u8]) -> Cursor {
    let position = position.unwrap_or(1);
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    let at = if position < 0 { text.len().saturating_sub(distance) } else { distance.saturating_sub(1) };
    Cursor { at, last_end: None }
}

impl Searcher {
    #[inline]
    fn is_plain(&self, pattern: &[u8], says_plain: bool) -> bool {
        let is_special =
            |byte: &u8| matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-');
        self.function == Function::Find && (says_plain || !pattern.iter().any(is_special))
    }

    /// Lends `run` a search, and pays for its steps.
    #[inline(always)]
    fn search<R>(
        &self,
        (text, pattern): (&[u8], &[u8]),
        is_plain: bool,
        run: impl FnOnce(&mut Search<'_>) -> Result<R, Stop>,
    ) -> Result<R, Stop> {
        let pay = |steps| self.guard.spend(steps / STEPS_IN_A_UNIT);
        let mut search = Search::new(text, pattern, self.function != Function::Gmatch && !is_plain, &pay);
        let outcome = run(&mut search);
        // Looking at the clock costs more than a short search.
        let unpaid = search.steps + pattern.len() as u64;
        if (self.guard.limits.work.is_none() && unpaid < 1000) || pay(unpaid) {
            outcome
        } else {
            Err(Stop::Refused)
        }
    }

    /// Pays for a call that Lua's function is about to answer. Arguments that it will refuse are left to it.
    fn try_out(
        &self,
        lua: &Lua,
        (text, pattern, third, fourth): (Value, Value, Value, Value),
    ) -> mlua::Result<()> {
        let (Some(text), Some(pattern)) = (lua.coerce_string(text)?, lua.coerce_string(pattern)?) else {
            return Ok(());
        };
        let (text, pattern) = (&*text.as_bytes(), &*pattern.as_bytes());
        let is_plain = self.is_plain(pattern, !matches!(fourth, Value::Nil | Value::Boolean(false)));
        let (start, most) = match self.function {
            Function::Gsub => (None, lua.coerce_integer(fourth)?),
            Function::Gmatch => (lua.coerce_integer(third)?, None),
            _ => (lua.coerce_integer(third)?, Some(1)),
        };
        let mut cursor = cursor_at(start, text);
        let outcome = self.search((text, pattern), is_plain, |search| {
            for _ in 0..most.unwrap_or(i64::MAX) {
                let found = if is_plain { search.plain(cursor.at) } else { search.next(&mut cursor) };
                if found?.is_none() {
                    break;
                }
            }
            Ok(())
        });
        if let Err(stop @ Stop::Refused) = outcome {
            Err(mlua::Error::runtime(stop.message()))
        } else {
            Ok(())
        }
    }

    /// Gives the results of one match, and says whether there was one.
    #[inline(always)]
    fn give(&self, search: &Search<'_>, found: Found, answer: &mut Answer) -> Result<bool, Stop> {
        let Some((start, end)) = found? else { return Ok(false) };
        if self.function == Function::Find {
            answer.push(Piece::Number(start + 1));
            answer.push(Piece::Number(end));
        } else if search.captures().len() == 0 {
            answer.push(Piece::Text(start, end));
        }
        search.captures().try_for_each(|capture| capture.map(|piece| answer.push(piece))).map(|()| true)
    }
}

impl Matcher for Searcher {
    #[inline]
    fn answer(
        &self,
        text: &[u8],
        pattern: &[u8],
        [third, fourth]: &[Token<'_>; 2],
        answer: &mut Answer,
    ) -> bool {
        let number = match if self.function == Function::Gsub { fourth } else { third } {
            Token::Null => None,
            Token::Int(number) => Some(*number),
            _ => return false,
        };
        let outcome = match (self.function, third) {
            (Function::Gmatch, _) => {
                answer.iterate(cursor_at(number, text));
                Ok(true)
            }
            (Function::Gsub, Token::Bytes(template)) if text.len() <= LONGEST_SUBSTITUTED => {
                self.search((text, pattern), false, |search| {
                    substitute(search, text, template, number, answer)
                })
            }
            (Function::Gsub, _) => Ok(false),
            _ => {
                let is_plain = self.is_plain(pattern, !matches!(fourth, Token::Null | Token::Bool(false)));
                self.search((text, pattern), is_plain, |search| {
                    let mut cursor = cursor_at(number, text);
                    let found = if is_plain { search.plain(cursor.at) } else { search.next(&mut cursor) };
                    if !self.give(search, found, answer)? {
                        answer.push(Piece::Nil);
                    }
                    Ok(true)
                })
            }
        };
        outcome.unwrap_or_else(|stop| {
            answer.raise(&stop.message());
            true
        })
    }

    #[inline]
    fn step(&self, text: &[u8], pattern: &[u8], cursor: &mut Cursor, answer: &mut Answer) {
        let outcome = self.search((text, pattern), false, |search| {
            let found = search.next(cursor);
            self.give(search, found, answer)
        });
        if let Err(stop) = outcome {
            answer.raise(&stop.message());
        }
    }
}

/// `gsub` with a string. Gives `false` for a result that is too long, and for whatever [`expand`] declines.
fn substitute(
    search: &mut Search<'_>,
    text: &[u8],
    template: &[u8],
    most: Option<i64>,
    answer: &mut Answer,
) -> Result<bool, Stop> {
    let (mut cursor, mut copied, mut count) = (cursor_at(None, text), 0, 0);
    while most.is_none_or(|most| (count as i64) < most)
        && let Some((start, end)) = search.next(&mut cursor)?
    {
        // A template may add nothing, however long it is.
        search.steps += template.len() as u64;
        let built = answer.build(&text[copied..start]);
        if built.and_then(|()| expand(template, search, text, (start, end), answer)).is_none() {
            return Ok(false);
        }
        (copied, count) = (end, count + 1);
    }
    let is_built = count == 0 || answer.build(&text[copied..]).is_some();
    answer.push(if count == 0 { Piece::Text(0, text.len()) } else { Piece::Built });
    answer.push(Piece::Number(count));
    Ok(is_built)
}

/// Builds what replaces one match. It declines a wrong template, and one that names a position.
fn expand(
    mut template: &[u8],
    search: &Search<'_>,
    text: &[u8],
    whole: (usize, usize),
    answer: &mut Answer,
) -> Option<()> {
    while let Some(at) = template.iter().position(|&byte| byte == b'%') {
        answer.build(&template[..at])?;
        answer.build(match *template.get(at + 1)? {
            b'%' => b"%",
            b'0' => &text[whole.0..whole.1],
            b'1' if search.captures().len() == 0 => &text[whole.0..whole.1],
            digit @ b'1'..=b'9' => match search.captures().nth(usize::from(digit - b'1'))? {
                Ok(Piece::Text(start, end)) => &text[start..end],
                _ => return None,
            },
            _ => return None,
        })?;
        template = &template[at + 2..];
    }
    answer.build(template)
}
