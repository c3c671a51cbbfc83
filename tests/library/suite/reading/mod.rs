//! The reading and writing rules, each in Lua and in JSON, alone and inside parents and variants.

mod files;
mod flattened_enums;
mod free_form;
mod json_syntax;
mod keys;
mod library_types;
mod limits;
mod references;
mod reports;
mod scalars;
mod shapes;
mod tables;
mod unions;
mod wide_types;
mod writing;

use std::fmt::Debug;

use anno::lua::mlua::{self, Lua};
use anno::{Loaded, Options, Path, Problem, Record, Reflect, Report};

/// Whether this Lua tells `2` from `2.0`, and holds 64-bit integers.
const LUA_HAS_INTEGERS: bool = cfg!(any(feature = "lua54", feature = "lua55"));

trait Subject: Reflect + PartialEq + Debug {}

impl<T: Reflect + PartialEq + Debug> Subject for T {}

#[derive(Clone, Debug)]
enum Input {
    /// An expression, in which `NULL` is mlua's null.
    Lua(String),
    Json(String),
}

fn lua(source: &str) -> Input {
    Input::Lua(source.into())
}

/// Statements that end in a `return`.
fn script(source: &str) -> Input {
    Input::Lua(format!("(function() {source} end)()"))
}

fn json(source: &str) -> Input {
    Input::Json(source.into())
}

impl Input {
    fn read_with<T: Reflect>(&self, options: &Options) -> Result<Loaded<T>, Report> {
        match self {
            Self::Json(text) => anno::json::from_str_with(text, options),
            Self::Lua(source) => {
                let lua = Lua::new();
                lua.globals().set("NULL", mlua::Value::NULL).unwrap();
                let value = lua.load(format!("return {source}")).eval().unwrap();
                anno::lua::from_value_with(&lua, &value, options)
            }
        }
    }

    fn read<T: Reflect>(&self) -> Result<T, Report> {
        self.read_with(&Options::new()).map(|loaded| loaded.value)
    }

    /// The errors of input that must have some.
    #[track_caller]
    fn report<T: Reflect>(&self, options: &Options) -> Report {
        self.read_with::<T>(options).err().unwrap_or_else(|| panic!("{self:?} was accepted"))
    }

    /// This input as the value of `key`.
    fn under(&self, key: &str) -> Self {
        match self {
            Self::Lua(source) => Self::Lua(format!("{{{key} = {source}}}")),
            Self::Json(text) => Self::Json(format!("{{\"{key}\": {text}}}")),
        }
    }

    /// This table, with the tag of [`Tagged`] after its other keys.
    fn tagged(&self) -> Self {
        match self {
            Self::Lua(source) => script(&format!("local t = {source}; t.variant = 'Only'; return t")),
            Self::Json(text) => {
                let open = text.strip_suffix('}').unwrap();
                Self::Json(format!("{open}{}\"variant\": \"Only\"}}", if open == "{" { "" } else { ", " }))
            }
        }
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Holder<T> {
    #[anno(required)]
    held: T,
}

#[derive(Reflect, Debug, PartialEq)]
struct Child<P> {
    #[anno(flatten)]
    parent: P,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "variant")]
enum Tagged<P: Record> {
    Only(Child<Child<P>>),
}

#[derive(Reflect, Debug, PartialEq)]
enum Named<T> {
    Only(T),
}

/// The first variant is tried, and is never the closest.
#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
enum Untagged<T> {
    Other(Named<bool>),
    Only(Holder<T>),
}

/// Each problem as a modder reads it, less its position and the first `outer` steps of its path.
fn lines_within(report: &Report, outer: usize) -> Vec<String> {
    let line = |problem: &Problem| {
        let path: Path = problem.path().segments().skip(outer).collect();
        let bare = Problem::new(problem.kind(), problem.message()).with_suggestion(problem.suggestion());
        Report::from(bare).under(&path).to_string()
    };
    report.problems().iter().map(line).collect()
}

fn lines(report: &Report) -> Vec<String> {
    lines_within(report, 0)
}

/// Writing `value` to Lua, JSON and `Value` and reading it back keeps it and its checksum.
#[track_caller]
fn survives<T: Subject>(value: &T) {
    let lua = Lua::new();
    let copies: [T; 3] = [
        anno::lua::from_value(&lua, &anno::lua::to_value(&lua, value).unwrap()).unwrap(),
        anno::json::from_str(&anno::json::to_string(value).unwrap()).unwrap(),
        anno::value::from_value(&anno::value::to_value(value).unwrap()).unwrap(),
    ];
    for copy in &copies {
        assert_eq!((copy, anno::checksum::of(copy)), (value, anno::checksum::of(value)));
    }
}

/// What `input` reads as: alone, in a field, in a parent under a tag, and in each other sort of variant.
fn everywhere<T: Reflect>(input: &Input) -> [Result<T, Vec<String>>; 5] {
    let (held, within) = (input.under("held"), |outer| move |report| lines_within(&report, outer));
    [
        input.read().map_err(within(0)),
        held.read().map(|Holder { held }| held).map_err(within(1)),
        (held.tagged().read::<Tagged<Holder<T>>>())
            .map(|Tagged::Only(child)| child.parent.parent.held)
            .map_err(within(1)),
        input.under("Only").read().map(|Named::Only(value)| value).map_err(within(1)),
        held.read().map_err(within(1)).map(|union| match union {
            Untagged::Only(Holder { held }) => held,
            Untagged::Other(_) => panic!("{held:?} has no such key"),
        }),
    ]
}

/// What a struct's fields read as when it is flattened twice, without and with a tag beside them.
fn as_parent<T: Record>(input: &Input) -> [Result<T, Vec<String>>; 2] {
    let tagged = input.tagged().read().map(|Tagged::Only(child)| child);
    [input.read::<Child<Child<T>>>(), tagged]
        .map(|read| read.map(|child| child.parent.parent).map_err(|report| lines(&report)))
}

/// Every input reads as `expected` everywhere, with its checksum, and `expected` survives each format.
#[track_caller]
fn reads<T: Subject>(inputs: &[Input], expected: T) {
    for input in inputs {
        for read in everywhere::<T>(input) {
            assert_eq!(read.as_ref(), Ok(&expected), "from {input:?}");
            assert_eq!(anno::checksum::of(&read.unwrap()), anno::checksum::of(&expected));
        }
    }
    survives(&expected);
}

/// Every input has exactly these problems everywhere.
#[track_caller]
fn refuses<T: Subject>(inputs: &[Input], expected: &[&str]) {
    for input in inputs {
        for read in everywhere::<T>(input) {
            assert_eq!(read.expect_err(&format!("{input:?} was accepted")), expected, "from {input:?}");
        }
    }
}

/// [`reads`], and also as a flattened parent.
#[track_caller]
fn fields_read<T: Subject + Record>(inputs: &[Input], expected: T) {
    for input in inputs {
        for read in as_parent::<T>(input) {
            assert_eq!(read.as_ref(), Ok(&expected), "as a parent, from {input:?}");
        }
    }
    reads(inputs, expected);
}

/// [`refuses`], and also as a flattened parent.
#[track_caller]
fn fields_refuse<T: Subject + Record>(inputs: &[Input], expected: &[&str]) {
    refuses::<T>(inputs, expected);
    for input in inputs {
        for read in as_parent::<T>(input) {
            assert_eq!(read.unwrap_err(), expected, "as a parent, from {input:?}");
        }
    }
}

/// Runs a test on a stack of this many MiB, whatever the test runner's own threads have.
fn on_stack(mebibytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(mebibytes << 20).spawn(test).unwrap().join().unwrap();
}

/// `open`, `levels` times, then `middle` and as many `close`.
fn nest(levels: usize, open: &str, middle: &str, close: &str) -> String {
    [open.repeat(levels), middle.into(), close.repeat(levels)].concat()
}
