//! What `meter.lua` and `costs.lua` need from Rust.

use std::sync::Arc;

use anno_core::read::Token;
use anno_lua::metering;
use anno_lua::mlua::{self, Function, Lua, LuaString, Table, Value};

use super::patterns::{Search, Stop};
use crate::guard::Guard;
use crate::marks::marked;

/// A matcher's step is cheaper than an instruction, but is taken twice.
const STEPS_IN_A_UNIT: u64 = 2;

pub(super) fn add_to(host: &Table, lua: &Lua, guard: &Arc<Guard>) -> mlua::Result<()> {
    let asked = guard.clone();
    host.set("next_portion", lua.create_function(move |_, debt: u64| Ok(asked.next_portion(debt)))?)?;
    host.set("first_portion", guard.first_portion())?;
    host.set("has_budget", guard.limits.work.is_some())?;
    host.set(
        "marked",
        lua.create_function(|lua, source: LuaString| lua.create_string(marked(&source.as_bytes())))?,
    )?;
    let join = |lua: &Lua, (script, meter): (Function, Function)| {
        metering::share_first_upvalue(lua, &script, &meter)
    };
    host.set("share_counter", lua.create_function(join)?)?;
    host.set("precede", lua.create_function(precede)?)?;

    let searches = lua.create_table()?;
    for name in ["find", "match", "gmatch", "gsub"] {
        let (for_any, for_scalars) = (guard.clone(), guard.clone());
        let general = lua.create_function(move |lua, arguments| check_any(lua, &for_any, name, arguments))?;
        let quick = move |arguments: &[Token<'_>]| check_scalars(&for_scalars, name, arguments);
        searches.set(name, metering::quick_check(lua, quick, general)?)?;
    }
    host.set("searches", searches)
}

/// Puts `check` in front of one of Lua's own functions, which keeps its name and its messages.
fn precede(lua: &Lua, (library, name, check): (String, String, Function)) -> mlua::Result<()> {
    let functions: Table = lua.globals().get(&*library)?;
    let checked = metering::preceded(lua, functions.get(&*name)?, check)?;
    lua.named_registry_value::<Table>("_LOADED")?.get::<Table>(library)?.set(&*name, &checked)?;
    functions.set(name, checked)
}

/// The arguments of `string[name]` that decide what it searches.
struct SearchCall<'a> {
    name: &'a str,
    text: &'a [u8],
    pattern: &'a [u8],
    /// Where the search starts, or for `gsub` the most replacements.
    number: Option<i64>,
    says_plain: bool,
}

/// Gives `false` to leave the call to [`check_any`], which also raises the error at a limit.
fn check_scalars(guard: &Guard, name: &str, arguments: &[Token<'_>]) -> bool {
    let [Token::Bytes(text), Token::Bytes(pattern), later @ ..] = arguments else { return false };
    let number = match later.get(usize::from(name == "gsub")) {
        None | Some(Token::Null) => None,
        Some(&Token::Int(number)) => Some(number),
        Some(_) => return false,
    };
    let says_plain = !matches!(later.get(1), None | Some(Token::Null | Token::Bool(false)));
    pay_for_search(guard, &SearchCall { name, text, pattern, number, says_plain })
}

/// Arguments that Lua will refuse are left for it to refuse.
fn check_any(
    lua: &Lua,
    guard: &Guard,
    name: &str,
    arguments: (Value, Value, Value, Value),
) -> mlua::Result<()> {
    let (text, pattern, third, fourth) = arguments;
    let (Some(text), Some(pattern)) = (lua.coerce_string(text)?, lua.coerce_string(pattern)?) else {
        return Ok(());
    };
    let (text, pattern) = (&text.as_bytes(), &pattern.as_bytes());
    let says_plain = !matches!(fourth, Value::Nil | Value::Boolean(false));
    let number = lua.coerce_integer(if name == "gsub" { fourth } else { third })?;
    let may_go_on = pay_for_search(guard, &SearchCall { name, text, pattern, number, says_plain });
    if may_go_on { Ok(()) } else { Err(mlua::Error::runtime("a limit has been reached")) }
}

/// Tries the search, and says whether the run may go on.
fn pay_for_search(
    guard: &Guard,
    &SearchCall { name, text, pattern, number, says_plain }: &SearchCall<'_>,
) -> bool {
    let is_plain = name == "find" && (says_plain || !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte)));
    let (start, most) = match name {
        "gsub" => (1, number.map_or(u64::MAX, |most| most.try_into().unwrap_or(0))),
        _ => (number.unwrap_or(1), if name == "gmatch" { u64::MAX } else { 1 }),
    };
    let distance = usize::try_from(start.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if start < 0 { text.len().saturating_sub(distance) } else { distance.saturating_sub(1) };

    let pay = |steps| guard.spend(steps / STEPS_IN_A_UNIT);
    let mut search = Search::new(text, pattern, &pay);
    let stop = if is_plain {
        search.plain(start).err()
    } else {
        search.matches(start, most, name != "gmatch").err()
    };
    // Looking at the clock costs more than a short search.
    let unpaid = search.steps + pattern.len() as u64;
    stop != Some(Stop::Refused) && ((guard.limits.work.is_none() && unpaid < 1000) || pay(unpaid))
}
