//! Each built-in backend passes the conformance suite, and the suite catches those that should not.

use std::collections::BTreeSet;

use anno::conformance::{Backend, cases, check};
use anno::lua::mlua::{self, Lua};
use anno::{Loaded, Options, Reflect, Report, Value};

struct InLua(Lua);

impl Backend for InLua {
    type Data = mlua::Value;
    const FIRST_INDEX: i64 = 1;

    fn write<T: Reflect>(&self, value: &T) -> Result<mlua::Value, Report> {
        anno::lua::to_value(&self.0, value)
    }

    fn read<T: Reflect>(&self, data: &mlua::Value, options: &Options) -> Result<Loaded<T>, Report> {
        anno::lua::from_value_with(&self.0, data, options)
    }
}

/// JSON, with a change to the text between writing and reading.
struct InJson(fn(String) -> String);

impl Backend for InJson {
    type Data = String;

    fn write<T: Reflect>(&self, value: &T) -> Result<String, Report> {
        anno::json::to_string_pretty(value).map(self.0)
    }

    fn read<T: Reflect>(&self, data: &String, options: &Options) -> Result<Loaded<T>, Report> {
        anno::json::from_str_with(data, options)
    }
}

struct InValue;

impl Backend for InValue {
    type Data = Value;

    fn write<T: Reflect>(&self, value: &T) -> Result<Value, Report> {
        anno::value::to_value(value)
    }

    fn read<T: Reflect>(&self, data: &Value, options: &Options) -> Result<Loaded<T>, Report> {
        anno::value::from_value_with(data, options)
    }
}

#[test]
fn lua_conforms() {
    check(&InLua(Lua::new())).unwrap();
}

#[test]
fn json_conforms() {
    check(&InJson(|json| json)).unwrap();
}

#[test]
fn json_with_comments_and_crlf_conforms() {
    check(&InJson(|json| format!("\u{feff}/* a */ {}// c", json.replace('\n', " // b\r\n")))).unwrap();
}

#[test]
fn value_conforms() {
    check(&InValue).unwrap();
}

#[test]
fn a_backend_that_loses_a_digit_fails() {
    let failures = check(&InJson(|json| json.replace("90.28571428571429", "90.2857142857143"))).unwrap_err();
    assert_eq!(failures.names().collect::<Vec<_>>(), ["a float keeps its last bit"]);
}

#[test]
fn a_backend_that_accepts_bad_input_fails() {
    let failures = check(&InJson(|json| json.replace("125kw", "125kW"))).unwrap_err();
    assert_eq!(failures.names().collect::<Vec<_>>(), ["a unit in the wrong case"]);
}

#[test]
fn a_tool_can_walk_the_cases() {
    let cases = cases();
    assert_eq!(cases.iter().map(|case| case.name()).collect::<BTreeSet<_>>().len(), cases.len());
    let case = cases.iter().find(|case| case.name() == "a deep path").unwrap();
    assert_eq!((case.shape().name(), case.is_good()), ("Node", false));
    assert_eq!(case.input().to_string(), r#"{"kids": [{}, {"next": {"kids": 1}}]}"#);
    assert_eq!(case.problems()[0].0.to_string(), "kids[1].next.kids");
}
