//! For every sort of type, a view agrees with the plain table, and takes each of its parts back.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anno::lua::mlua::Lua;
use anno::lua::view::View;
use anno::{Reflect, StandIn, Value, dynamic};

use crate::script::json;

const WALK: &str = "
    local function same(a, b)
        if type(a) ~= 'table' then return a == b end
        for key, value in pairs(a) do if not same(value, b[key]) then return false end end
        return type(b) ~= 'userdata' or same(b(), a)
    end
    local function walk(plain, view, path)
        for key, value in pairs(plain) do
            local at = path .. '.' .. key
            assert(same(value, view[key]), at .. ' differs')
            assert(rawequal(view[key], view[key]) or type(view[key]) == 'table', at .. ' is not one value')
            local ok, reason = pcall(function() view[key] = value end)
            -- A set and a tag change only with the table that they are in.
            assert(ok or tostring(reason):find('whole'), at .. ': ' .. tostring(reason))
            if type(view[key]) == 'userdata' then walk(value, view[key], at) end
        end
    end
    local plain, view = ...
    assert(same(plain, view))
    walk(plain, view, '')";

#[track_caller]
fn agrees<T: Reflect>(text: &str) {
    let (lua, value) = (Lua::new(), Rc::new(RefCell::new(anno::json::from_str::<T>(text).unwrap())));
    let (before, plain) = (json(&*value.borrow()), anno::lua::to_value(&lua, &*value.borrow()).unwrap());
    lua.load(WALK).call::<()>((&plain, View::mutable(&value))).unwrap_or_else(|error| panic!("{error}"));

    let value = &mut *value.borrow_mut();
    anno::lua::patch(&lua, value, &plain).unwrap();
    anno::json::patch(value, &before).unwrap();
    let Value::Map(fields) = anno::value::to_value(value).unwrap() else { panic!("not a struct") };
    for (key, part) in fields {
        assert_eq!(dynamic::get::<Value>(value, key.as_str()).unwrap(), part);
        dynamic::set(value, key.as_str(), &part).unwrap();
    }
    assert_eq!(json(value), before);
}

#[derive(Reflect, Default, PartialEq, Eq, PartialOrd, Ord)]
#[anno(positional)]
struct Cell {
    x: i8,
    y: i8,
}

#[test]
fn released_shapes() {
    #[derive(Reflect)]
    enum Order {
        Wait,
        Go(Cell),
        Say(u8, String),
    }

    #[derive(Reflect)]
    #[anno(untagged)]
    enum Either {
        One(u8),
        Many(Vec<Cell>),
    }

    #[derive(Reflect)]
    struct All {
        orders: Vec<Order>,
        either: Vec<Either>,
        pair: (char, Option<Box<Cell>>),
        cells: BTreeSet<Cell>,
        by_flag: BTreeMap<bool, [f32; 2]>,
        wide: (i64, u64),
        any: Value,
    }

    agrees::<All>(
        r#"{"orders": ["Wait", {"Go": [1, 2]}, {"Say": [1, "é"]}], "either": [1, [{"x": 3}]], "pair": ["a", {}],
        "cells": [[2, 1], [1, 2]], "by_flag": {"true": [0.1, -0.0]}, "wide": [-5000000000, 9007199254740991],
        "any": {"a": [1, {"b": true}]}}"#,
    );
}

#[test]
fn tags_free_keys_and_stand_ins() {
    #[derive(Reflect)]
    #[anno(tag = "do", content = "with")]
    enum Adjacent {
        Stop,
        Wait(u8),
        Go { to: Cell },
    }

    #[derive(Reflect)]
    #[anno(numbered)]
    enum Facing {
        North,
        South = 8,
    }

    #[derive(Reflect)]
    #[anno(stand_in = Cell)]
    struct Packed(i8, i8);

    impl StandIn<Packed> for Cell {
        fn from_real(real: &Packed) -> Self {
            Self { x: real.0, y: real.1 }
        }

        fn into_real(self) -> Result<Packed, String> {
            Ok(Packed(self.x, self.y))
        }
    }

    #[derive(Reflect, Default)]
    #[anno(tag = "type", rename = "open")]
    struct Open {
        #[anno(len = 1..=3)]
        name: String,
        #[anno(rest)]
        more: BTreeMap<String, Cell>,
    }

    #[derive(Reflect)]
    struct All {
        adjacent: Vec<Adjacent>,
        facing: Vec<Facing>,
        packed: Vec<Packed>,
        open: Open,
    }

    agrees::<All>(
        r#"{"adjacent": [{"do": "Stop"}, {"do": "Wait", "with": 2}, {"do": "Go", "with": {"to": [1, 2]}}],
        "facing": [0, 8], "packed": [[3, 4]], "open": {"type": "open", "name": "abc", "free": [5, 6]}}"#,
    );
}

#[test]
fn the_standard_librarys_types() {
    use std::num::{NonZeroU8, Wrapping};
    use std::ops::{Range, RangeInclusive};

    #[derive(Reflect)]
    struct All {
        delays: Vec<std::time::Duration>,
        file: std::path::PathBuf,
        count: Option<NonZeroU8>,
        spans: Option<(Range<u8>, RangeInclusive<f32>)>,
        tick: Wrapping<u8>,
        outcomes: Vec<Result<Cell, String>>,
        #[anno(with = Option<anno::Text<std::net::Ipv4Addr>>)]
        host: Option<std::net::Ipv4Addr>,
    }

    agrees::<All>(
        r#"{"delays": ["1.5s", "250ms"], "file": "a/b.png", "count": 3, "tick": 255, "host": "192.0.2.1",
        "spans": [{"start": 1, "end": 4}, {"start": 0.1, "end": 0.7}], "outcomes": [{"Ok": [1, 2]}, {"Err": "no"}]}"#,
    );

    let (lua, count) = (Lua::new(), Rc::new(RefCell::new((NonZeroU8::MIN, Wrapping(0_u8)))));
    for refused in ["(...)[1] = 0", "(...)[2] = 256"] {
        assert!(lua.load(refused).call::<()>(View::mutable(&count)).is_err(), "{refused}");
    }
}
