//! Views under pressure. Their userdata hold pointers, and their metamethods are C functions.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anno::dynamic::Dynamic;
use anno::lua::mlua::{self, AnyUserData, Error, IntoLua, Lua};
use anno::lua::view::{Owner, View};

use super::{assert_no_leak, expected, meddle, meddling};

/// Runs the test's meddling whenever it lends its value.
struct Meddler(Vec<Vec<String>>);

impl Owner for Meddler {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> mlua::Result<()> {
        meddle();
        see(&self.0);
        Ok(())
    }
}

fn words() -> View {
    View::new(Meddler(vec![vec!["one".into(), "two".repeat(200)]]))
}

#[test]
fn a_part_keeps_its_owner_alive_and_then_frees_it() {
    let (lua, parts) = (Lua::new(), Arc::new(expected()));
    let keep = lua.load("sizes = (...)['part-24'].sizes").into_function().unwrap();
    keep.call::<()>(View::shared(parts.clone())).unwrap();
    let collect = || (0..8).for_each(|_| lua.gc_collect().unwrap());
    collect();
    assert_eq!((lua.load("sizes[40]").eval::<u16>().unwrap(), Arc::strong_count(&parts)), (40, 2));
    lua.load("sizes = nil").exec().unwrap();
    collect();
    assert_eq!(Arc::strong_count(&parts), 1);
}

#[test]
fn a_script_fails_cleanly_at_every_memory_limit() {
    let script = "local parts = ... local part = parts['part-24']
        part.sizes[#part.sizes + 1] = part.prices.p2 part.mass = 5 parts['part-1'] = part
        return part.label .. #parts['part-1'].sizes";
    let (mut failures, mut is_done, mut room) = (0, false, 1);
    let parts = Rc::new(RefCell::new(expected()));
    while !is_done {
        assert_no_leak(|| {
            let (lua, text) = (Lua::new(), anno::json::to_string(&*parts.borrow()).unwrap());
            let parts =
                Rc::new(RefCell::new(anno::json::from_str::<anno::Prototypes<super::Part>>(&text).unwrap()));
            let script = lua.load(script).into_function().unwrap();
            lua.gc_collect().unwrap();
            lua.set_memory_limit(lua.used_memory() + room).unwrap();
            match script.call::<String>(View::mutable(&parts)) {
                Ok(text) => is_done = text.ends_with("41"),
                Err(error) => {
                    let error = error.to_string();
                    assert!(error.contains("memory") || error.contains("no room"), "{error}");
                    failures += 1;
                }
            }
            lua.set_memory_limit(0).unwrap();
            script.call::<String>(View::mutable(&parts)).unwrap();
        });
        room += 211 + room / 16;
    }
    assert!(failures > 10, "only {failures} limits were too low");
}

#[test]
fn an_owner_may_panic_or_collect_during_an_access() {
    assert_no_leak(|| {
        let lua = Lua::new();
        lua.globals().set("words", words()).unwrap();
        let script = "coroutine.wrap(function() return words[1][1] .. #words[1][2] .. #words end)()";
        let panic = || std::panic::resume_unwind(Box::new("from the owner"));
        let panicked = meddling(panic, || lua.load(script).eval::<String>()).unwrap_err();
        assert_eq!(panicked.downcast_ref(), Some(&"from the owner"));
        let state = lua.clone();
        let text = meddling(move || state.gc_collect().unwrap(), || lua.load(script).eval::<String>());
        assert_eq!(text.unwrap().unwrap(), "one6001");
    });
}

#[test]
#[cfg(any(feature = "lua54", feature = "lua55"))]
fn a_view_that_a_finalizer_has_revived_is_an_error() {
    let lua = Lua::new();
    let revive = "local part = (...)[1] setmetatable({}, {__gc = function() revived = part end})";
    lua.load(revive).call::<()>(words()).unwrap();
    (0..3).for_each(|_| lua.gc_collect().unwrap());
    for script in ["return revived[1]", "return #revived", "revived[1] = 'x'", "return revived()"] {
        let error = lua.load(script).exec().unwrap_err().to_string();
        assert!(error.contains("has been collected"), "{error}");
    }
}

#[test]
fn safe_code_cannot_reach_what_a_view_relies_on() {
    let lua = Lua::new();
    let view: AnyUserData = lua.unpack(words().into_lua(&lua).unwrap()).unwrap();
    assert!(view.metatable().is_err() && view.set_user_value(1).is_err() && view.destroy().is_err());
    assert!(!lua.load("getmetatable(...)").call::<bool>(&view).unwrap());

    // The game's code can get hold of the metamethod that is calling it.
    let (state, stolen) = (lua.clone(), Rc::new(RefCell::new(None)));
    let thief = stolen.clone();
    let steal = move || *thief.borrow_mut() = state.inspect_stack(0, |frame| frame.function());
    meddling(steal, || lua.load("return (...)[1]").call::<()>(&view)).unwrap().unwrap();
    let index = stolen.take().unwrap();
    assert!(index.call::<View>((&view, 1)).is_ok());
    let other = lua.create_any_userdata([usize::MAX; 16]).unwrap();
    for refused in
        [index.call::<()>(()), index.call((other, 1)), index.call((lua.globals(), 1)), index.call(&view)]
    {
        assert!(matches!(refused, Err(Error::CallbackError { .. })), "{refused:?}");
    }
}

#[test]
#[cfg(not(feature = "luau"))]
fn the_function_that_lists_a_table_checks_what_a_hook_gives_it() {
    use anno::lua::mlua::{HookTriggers, VmState};

    let (lua, stolen) = (Lua::new(), Rc::new(RefCell::new(Vec::new())));
    let heir = lua.load("setmetatable({a = 1}, {__index = {b = 2}})").eval().unwrap();
    let thief = stolen.clone();
    let steal = move |_: &Lua, call: &anno::lua::mlua::debug::Debug<'_>| {
        thief.borrow_mut().push(call.function());
        Ok(VmState::Continue)
    };
    lua.set_hook(HookTriggers::ON_CALLS, steal).unwrap();
    anno::lua::from_value::<anno::Value>(&lua, &heir).unwrap();
    lua.remove_hook();
    // LuaJIT calls no hook for a C function.
    if let Some(list) = stolen.take().pop() {
        assert!(list.call::<()>((1, "__index")).is_err() && list.call::<()>(()).is_err());
        assert_eq!(list.call::<(anno::lua::mlua::Table, u8)>(&heir).unwrap().1, 1);
    } else {
        assert_eq!(lua.load("jit ~= nil").eval::<bool>().ok(), Some(true));
    }
}
