//! Where `require` looks.

use crate::support::{Mods, script};

#[test]
fn every_spelling_finds_one_file_that_runs_once() {
    let mods = script(
        "local first = require('lib.a')
         for _, name in ipairs{'lib/a', 'lib/a.lua', './lib/a', 'lib\\\\a', '__m__/lib/a', '__m__.lib.a'} do
           assert(require(name) == first, name)
         end
         print(require('empty'), require('v1.2/b'))",
    );
    let mods = mods
        .file("m/lib/a.lua", "print('ran') return {}")
        .file("m/empty.lua", "")
        .file("m/v1.2/b.lua", "return 2");
    assert_eq!(mods.check().good().printed(), "ran\ntrue\t2");
}

#[test]
fn it_looks_beside_the_file_and_then_at_the_root() {
    let mods =
        script("print(require('sub.plain'), require('sub.tail'), require('sub.lazy')(), require('x'))")
            .file("m/sub/plain.lua", "return require('x') .. ' ' .. require('y')")
            .file("m/sub/tail.lua", "return require('x')")
            .file("m/sub/lazy.lua", "return function() return (select(2, pcall(require, 'x'))) end")
            .file("m/sub/x.lua", "return 'beside'")
            .file("m/x.lua", "return 'root'")
            .file("m/y.lua", "return 'root'");
    assert_eq!(mods.check().good().printed(), "beside root\tbeside\tbeside\troot");
}

#[test]
fn a_file_of_another_mod_requires_from_its_own_mod() {
    let mods = script("print(require('__other__/api'))")
        .file("m/inner.lua", "return 'mine'")
        .with("other", &[], "")
        .file("other/api.lua", "return require('inner')")
        .file("other/inner.lua", "return 'theirs'");
    assert_eq!(mods.check().good().printed(), "theirs");
}

#[test]
fn a_wrong_name_gets_the_right_one() {
    let with = |source| script(source).file("m/lib/Util.lua", "");
    with("\nrequire('lib.util')").check().bad(&[
        "no file `lib/util.lua`",
        "did you mean `lib/Util`?",
        "data.lua:2",
    ]);
    with("require('__bas__/sprites')").check().bad(&["no mod `bas`", "did you mean `base`?"]);
}

#[test]
fn a_circle_of_files_is_an_error() {
    let mods = script("require('a')").file("m/a.lua", "require('b')").file("m/b.lua", "require('a')");
    mods.check().bad(&["__m__/a.lua -> __m__/b.lua -> __m__/a.lua"]);
}

#[test]
fn a_file_that_failed_can_be_required_again() {
    let mods = script("print(pcall(require, 'a')) ready = true print(require('a'))");
    let mods = mods.file("m/a.lua", "if not ready then error('early') end return 1");
    assert_eq!(mods.check().good().printed(), "false\t__m__/a.lua:1: early\n1");
}

#[test]
fn a_stage_script_runs_once_even_if_it_is_required() {
    let mods = script("print('m') require('__n__/data')").file("m/data-updates.lua", "require('data')");
    assert_eq!(mods.with("n", &["m"], "print('n')").check().good().printed(), "m\nn");
}

#[test]
fn a_required_file_that_fails_is_in_its_own_mod() {
    let with = |source, boom| script(source).with("helper", &[], "").file("helper/boom.lua", boom);
    for boom in ["\nerror('bang')", "\nlocal = 1"] {
        let mods = with("require('__helper__.boom')", boom);
        assert_eq!(mods.places(), ["- helper mods/helper/boom.lua:2"]);
        mods.check().bad(&["in mod `helper`", "called from here", "m/data.lua:1"]);
    }
    let misused = with("require('__helper__.boom')(nil)", "return function(size) return size + 1 end");
    assert_eq!(misused.places(), ["- m mods/m/data.lua:1"]);
}

/// What a script prints, which must be the same while data loads and in a `control.lua`.
#[track_caller]
fn printed_in_each_stage(source: &str, files: &[(&str, &str)]) -> String {
    let [data, control] = ["m/data.lua", "m/control.lua"].map(|path| {
        let mods =
            files.iter().fold(script("").file(path, source), |mods, (path, text)| mods.file(path, text));
        mods.run(&["run"]).good().printed()
    });
    assert_eq!(data, control);
    data
}

#[test]
fn package_loaded_knows_a_file_by_each_of_its_names() {
    let source = "print(package.loaded['lib.a']) local a = require 'lib.a'
        print(package.loaded['lib/a'] == a, package.loaded['__m__.lib.a'] == a, rawget(package.loaded, '__m__/lib/a.lua') == a)
        package.loaded['lib.a'] = nil print(require('lib/a').runs, a.runs)";
    let files = [("m/lib/a.lua", "runs = (runs or 0) + 1 return {runs = runs}")];
    assert_eq!(printed_in_each_stage(source, &files), "nil\ntrue\ttrue\ttrue\n2\t1");
}

#[test]
fn a_module_that_enters_itself_can_be_required_in_a_circle() {
    let files = [
        ("m/lib/main.lua", "return require 'x.a'"),
        ("m/lib/x/a.lua", "local M = {} package.loaded[...] = M M.b = require 'b'"),
        ("m/lib/x/b.lua", "return {a = require 'a'}"),
    ];
    assert_eq!(printed_in_each_stage("print(require 'lib.main')", &files), "{b = {a = <cycle: value>}}");
}

#[test]
fn a_name_needs_no_file_and_a_file_comes_before_a_library() {
    let source = "package.loaded.made, package.loaded.mocked = 'made', 'mock'
        package.preload.later = function(name) return name .. '!' end
        package.path = package.path .. ';lib/?.lua'
        print(require 'made', require 'mocked', require 'later', package.loaded.later, require 'table')
        print(require 'debug' == debug, package.loaded._G == _G, package.loaded.socket, package.searchpath, debug.sethook)";
    let files = [("m/mocked.lua", "error()"), ("m/table.lua", "return 'own'")];
    assert_eq!(
        printed_in_each_stage(source, &files),
        "made\tmock\tlater!\tlater!\town\ntrue\ttrue\tnil\tnil\tnil"
    );
}

#[test]
fn each_mod_finds_its_own_file_in_package_loaded() {
    let source = "print(package.loaded.util) require 'util' print(package.loaded.util)";
    let with = |stage: &str| {
        let add = |mods: Mods, name| {
            let mods = mods.with(name, &[], "").file(&format!("{name}/{stage}"), source);
            mods.file(&format!("{name}/util.lua"), format!("return '{name}'"))
        };
        ["a", "b"].into_iter().fold(Mods::new(), add).run(&["run"]).good().printed()
    };
    assert_eq!([with("data.lua"), with("control.lua")], ["nil\na\nnil\nb"; 2]);
}
