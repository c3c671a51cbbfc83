//! Reading test values from Lua expressions.

use std::fmt::Debug;

use anno::lua::mlua::Lua;
use anno::{Options, Reflect, Report, checksum, dynamic::Dynamic};

pub fn read_with<T: Reflect>(script: &str, options: &Options) -> Result<T, Report> {
    let lua = Lua::new();
    let value = lua.load(format!("return {script}")).eval().unwrap();
    anno::lua::from_value_with(&lua, &value, options).map(|loaded| loaded.value)
}

/// Reads a value, and checks that it and its checksum survive both formats.
#[track_caller]
pub fn read<T: Reflect + PartialEq + Debug>(script: &str) -> T {
    let (value, lua): (T, _) = (read_with(script, &Options::new()).unwrap(), Lua::new());
    let through_lua = anno::lua::from_value(&lua, &anno::lua::to_value(&lua, &value).unwrap()).unwrap();
    let copies: [T; 2] = [through_lua, anno::json::from_str(&json(&value)).unwrap()];
    for copy in copies {
        assert_eq!(copy, value);
        assert_eq!(checksum::of(&copy as &dyn Dynamic), checksum::of(&value));
        assert_eq!(anno::diff(&copy, &value), []);
    }
    value
}

pub fn json<T: Reflect>(value: &T) -> String {
    anno::json::to_string(value).unwrap()
}

pub fn lines(report: &Report) -> Vec<String> {
    report.problems().iter().map(ToString::to_string).collect()
}

#[track_caller]
pub fn errors<T: Reflect + Debug>(script: &str) -> Vec<String> {
    lines(&read_with::<T>(script, &Options::new()).unwrap_err())
}

/// The paths at which reading fails.
#[track_caller]
pub fn faults<T: Reflect + Debug>(script: &str) -> Vec<String> {
    let report = read_with::<T>(script, &Options::new()).unwrap_err();
    report.problems().iter().map(|problem| problem.path().to_string()).collect()
}
