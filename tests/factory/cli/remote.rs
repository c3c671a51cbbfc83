//! Calls between mods: what they share, and who is blamed.

use crate::support::{Mods, Outcome};

/// `a` offers these functions, and `b` has this `on_init`, from its line 2.
fn play(functions: &str, on_init: &str) -> Outcome {
    Mods::new()
        .with("a", &["base"], "")
        .file("a/control.lua", format!("storage.t = {{n = 1}} remote.add_interface('a', {{\n{functions}}})"))
        .with("b", &["a"], "")
        .file("b/control.lua", format!("script.on_init(function()\n{on_init}\nend)"))
        .run(&["run"])
}

#[test]
fn no_table_passes_from_one_mod_to_another() {
    for (function, take) in [
        ("function(give) give(storage.t) end", "remote.call('a', 'f', function(t) t.n = 2 end)"),
        ("function(all) all.give(storage.t) end", "remote.call('a', 'f', {give = function(t) t.n = 2 end})"),
        ("function() error(storage.t) end", "select(2, pcall(remote.call, 'a', 'f')).n = 2"),
        ("function() return function() return storage.t end end", "remote.call('a', 'f')().n = 2"),
        (
            "function(get) storage.t = get() end",
            "local t = {n = 1} remote.call('a', 'f', function() return t end) t.n = 2",
        ),
        (
            "function(fail) storage.t = select(2, pcall(fail)) end",
            "local t = {n = 1} remote.call('a', 'f', function() error(t) end) t.n = 2",
        ),
        (
            "function() coroutine.yield(storage.t) end",
            "local ok, t = coroutine.resume(coroutine.create(remote.call), 'a', 'f') if ok then t.n = 2 end",
        ),
    ] {
        let functions = format!("f = {function}, peek = function() return storage.t.n end");
        let outcome = play(&functions, &format!("{take} print(remote.call('a', 'peek'))"));
        assert_eq!(outcome.good().printed(), "1", "{function}");
    }
    play("f = print", "remote.call('a', 'f', coroutine.create(print))")
        .bad(&["a coroutine cannot pass", "mod `b`"]);
}

#[test]
fn a_function_keeps_its_identity_between_mods() {
    let functions = "same = function(f, g) return f == g, f end";
    let call = "local is_same, back = remote.call('a', 'same', next, next) print(is_same, back == next)";
    assert_eq!(play(functions, call).good().printed(), "true\ttrue");
}

#[test]
fn a_bug_is_put_down_to_the_mod_that_has_it() {
    let blamed = |outcome: Outcome, name: &str, place: &str| {
        let first =
            outcome.stderr.lines().find(|line| line.contains("-->")).unwrap_or_default().replace('\\', "/");
        assert!(first.contains(place), "{}", outcome.stderr);
        outcome.bad(&[&format!("mod `{name}`")])
    };
    let functions = "f = function() return nil + 1 end, each = function(f) f() end, spin = function() while true do end end";
    for call in ["remote.call('a', 'f')", "return remote.call('a', 'f')", "remote.call('a', 'spin')"] {
        blamed(play(functions, call), "a", "a/control.lua:2").says(&["called from here", call]);
    }
    for caught in
        ["pcall(remote.call, 'a', 'f')", "coroutine.resume(coroutine.create(remote.call), 'a', 'f')"]
    {
        blamed(play(functions, &format!("{caught}\nerror('own')")), "b", "b/control.lua:3");
    }
    blamed(play(functions, "remote.call('a', 'each', function()\nerror('own') end)"), "b", "b/control.lua:3");
    blamed(play(functions, "return remote.call('a', 'g')"), "b", "b/control.lua:2");
    play("f = function() print('one') end", "remote.call('a', 'f') print('two')")
        .says(&["[a] one", "[b] two"]);
}
