//! The types of the standard library and of other crates, in every backend, view, patch and diff.

mod containers;
mod foreign;
mod standard;

use std::fmt::Debug;

use anno::dynamic::Dynamic;
use anno::lua::mlua::{self, Lua};
use anno::lua::view::View;
use anno::{Options, Reflect, checksum, json, toml, value};

trait Subject: Reflect + PartialEq + Debug {}

impl<T: Reflect + PartialEq + Debug> Subject for T {}

#[derive(Reflect, Debug, PartialEq)]
struct Holder<T> {
    #[anno(required)]
    it: T,
}

/// `it` is written as `text`, and comes back whole from every format.
#[track_caller]
fn is_written<T: Subject>(it: T, text: &str) {
    assert_eq!(json::to_string(&it).unwrap(), text);
    assert_eq!(json::to_string(&it as &dyn Dynamic).unwrap(), text);

    let (held, lua, mut packed) = (Holder { it }, Lua::new(), Vec::new());
    anno::serde::serialize(&held, &mut rmp_serde::Serializer::new(&mut packed)).unwrap();
    let mut copies: Vec<Holder<T>> = vec![
        json::from_str(&json::to_string(&held).unwrap()).unwrap(),
        anno::lua::from_value(&lua, &anno::lua::to_value(&lua, &held).unwrap()).unwrap(),
        anno::binary::from_slice(&anno::binary::to_vec(&held).unwrap()).unwrap(),
        value::from_value(&value::to_value(&held).unwrap()).unwrap(),
        anno::serde::deserialize(&mut rmp_serde::Deserializer::from_read_ref(&packed)).unwrap(),
    ];
    if !text.contains("null") {
        copies.push(toml::from_str(&toml::to_string(&held).unwrap()).unwrap());
    }
    for copy in &copies {
        assert_eq!((copy, checksum::of(copy)), (&held, checksum::of(&held)));
        assert_eq!(anno::diff(copy, &held), []);
    }
}

/// `it` has the checksum of `plain`, which is made of types whose encoding version 1 has fixed.
#[track_caller]
fn counts_as(it: impl Reflect, plain: impl Reflect) {
    assert_eq!(checksum::of(&it), checksum::of(&plain));
    assert_eq!(checksum::of(&it as &dyn Dynamic), checksum::of(&plain));
}

/// Why the JSON `text` is no `T`, without its position.
#[track_caller]
fn refusal<T: Subject>(text: &str) -> String {
    let report = json::from_str_with::<T>(text, &Options::new()).unwrap_err().to_string();
    report.rsplit_once(" (line").unwrap().0.into()
}

/// Runs `script` with a view of `value` as `v`.
fn run<T: Reflect>(value: &mut T, script: &str) -> mlua::Result<()> {
    let lua = Lua::new();
    lua.scope(|scope| {
        lua.globals().set("v", View::scoped_mut(scope, value))?;
        lua.load(script).exec()
    })
}

/// Each difference as `path: left -> right`.
fn differences<T: Reflect>(left: &T, right: &T) -> Vec<String> {
    let line =
        |it: &anno::Difference| format!("{}: {} -> {}", it.path(), it.left().unwrap(), it.right().unwrap());
    anno::diff(left, right).iter().map(line).collect()
}
