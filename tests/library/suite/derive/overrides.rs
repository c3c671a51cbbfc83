//! A child's changes to its parents' fields, however the two are built.

use anno::Reflect;

use crate::script::{errors, json, read};

fn is_odd(stack: &u16) -> Result<(), &'static str> {
    if stack % 2 == 1 { Ok(()) } else { Err("this must be odd") }
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(rename_all = "kebab-case")]
struct Item {
    #[anno(default = 51, range = 1..=99, validate = is_odd, alias = "stack")]
    stack_size: u16,
    #[anno(rename = "picture")]
    icon: Option<String>,
    tags: Vec<String>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Coin {
    value: u8,
    #[anno(flatten, default(stack_size = 501, icon = Some("coin".into())), range(stack_size = 101..), len(tags = ..2))]
    item: Box<Item>,
}

#[test]
fn a_range_is_replaced_and_the_validator_stays() {
    assert_eq!(read::<Coin>("{stack = 1001}").item.stack_size, 1001);
    assert_eq!(errors::<Coin>("{stack = 99}"), ["stack: expected a number of at least 101, found 99"]);
    assert_eq!(errors::<Coin>("{stack = 102}"), ["stack: this must be odd"]);
    assert_eq!(errors::<Coin>("{tags = {'a', 'b'}}"), ["tags: expected at most 1 item, found 2"]);
    assert_eq!(read::<Item>("{tags = {'a', 'b'}}").stack_size, 51, "the parent is as it was");
}

#[test]
fn none_is_written_where_the_childs_default_is_something() {
    let mut coin: Coin = read("{}");
    assert_eq!(json(&coin), r#"{"value":0,"stack-size":501,"picture":"coin","tags":[]}"#);
    coin.item.icon = None;
    assert_eq!(anno::json::from_str::<Coin>(&json(&coin)).unwrap(), coin);
}

#[test]
fn the_outermost_default_wins() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Base {
        #[anno(required)]
        a: u8,
        b: u8,
        #[anno(with = anno::Flags<Layers>)]
        layers: Layers,
    }
    bitflags::bitflags! {
        #[derive(Debug, PartialEq)]
        struct Layers: u8 { const LAND = 1; }
    }
    impl Default for Base {
        fn default() -> Self {
            Self { a: 1, b: 1, layers: Layers::empty() }
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Middle {
        #[anno(flatten, default(a = 2, layers = Layers::LAND))]
        base: Base,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Whole {
        #[anno(flatten, default(base.b = 4))]
        middle: Middle,
    }
    impl Default for Whole {
        fn default() -> Self {
            Self { middle: Middle { base: Base { a: 3, b: 3, layers: Layers::empty() } } }
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type")]
    enum Either {
        Last {
            #[anno(flatten)]
            other: Item,
            #[anno(flatten, default(middle.base.a))]
            whole: Whole,
        },
    }
    let defaults = |fields: &'static anno::shape::Fields| {
        let flat = fields.flat();
        ["a", "b"].map(|key| flat.iter().find(|it| it.key() == key)?.default_value()?.as_int())
    };

    assert_eq!(read::<Middle>("{}").base, Base { a: 2, b: 1, layers: Layers::LAND });
    assert_eq!(defaults(Middle::SHAPE.fields().unwrap()), [Some(2), Some(1)]);
    assert_eq!(read::<Whole>("{}").middle.base, Base { a: 3, b: 4, layers: Layers::empty() });
    assert_eq!(defaults(Whole::SHAPE.fields().unwrap()), [Some(3), Some(4)]);
    let Either::Last { whole, .. } = read("{type = 'Last', b = 9}");
    assert_eq!(whole.middle.base, Base { a: 0, b: 9, layers: Layers::empty() });
}

#[test]
fn a_generic_parent_and_a_position_take_changes_too() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Pair<T> {
        #[anno(required)]
        first: T,
        #[anno(required)]
        second: T,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(positional)]
    struct Scale {
        #[anno(flatten, default(second = 1.0), range(first = 0.0..))]
        pair: Pair<f32>,
    }
    assert_eq!(read::<Scale>("{2}").pair, Pair { first: 2.0, second: 1.0 });
    assert_eq!(errors::<Scale>("{-2}"), ["[1]: expected a number of at least 0.0, found -2"]);
}
