//! A struct's own tag, a default variant, a tag beside its content, and numbered variants.

use std::collections::BTreeMap;

use anno::ProblemKind::{Invalid, Missing, UnknownKey, UnknownName, WrongType};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename = "item")]
struct ItemProduct {
    amount: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Product {
    #[anno(default)]
    Item(ItemProduct),
    Fluid {
        litres: u8,
    },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "do", content = "with", rename_all = "snake_case")]
enum Command {
    Stop,
    Wait(u8),
    Follow(Option<String>),
    Move(i8, i8),
    Attack { target: String },
}

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(numbered)]
enum Direction {
    Back = -1,
    North,
    East = 4,
}

pub(super) fn cases(s: &mut impl Suite) {
    let item = || ItemProduct { amount: 2 };
    s.writes("a struct's own tag", v!({amount: 2, type: "item"}), item());
    s.reads("a struct without its own tag", v!({amount: 2}), item());
    s.refuses::<ItemProduct>("a struct with another's tag", v!({type: "fluid"}), &[("type", Invalid)]);
    s.writes("a tagged struct in its enum", v!({amount: 2, type: "item"}), Product::Item(item()));

    s.reads("the default variant", v!({amount: 2}), Product::Item(item()));
    s.reads("the default variant from nothing", v!([]), Product::Item(ItemProduct { amount: 0 }));
    s.writes(
        "a variant that is not the default",
        v!({litres: 2, type: "fluid"}),
        Product::Fluid { litres: 2 },
    );
    s.refuses::<Product>("a wrong tag is not the default", v!({type: "fliud"}), &[("type", UnknownName)]);
    s.refuses::<Product>("another variant without its tag", v!({litres: 2}), &[("litres", UnknownKey)]);

    s.writes("an adjacent tag alone", v!({do: "stop"}), Command::Stop);
    s.writes("a value beside its tag", v!({do: "wait", with: 3}), Command::Wait(3));
    s.writes("a tuple beside its tag", v!({do: "move", with: [1, (-1)]}), Command::Move(1, -1));
    s.writes(
        "fields beside their tag",
        v!({do: "attack", with: {target: "a"}}),
        Command::Attack { target: "a".into() },
    );
    s.reads("an optional content", v!({do: "follow"}), Command::Follow(None));
    s.refuses::<Command>("a tag without its content", v!({do: "wait"}), &[("with", Missing)]);
    s.refuses::<Command>("a content without its tag", v!({with: 3}), &[("do", Missing)]);
    s.refuses::<Command>("a content for a unit variant", v!({do: "stop", with: 3}), &[("with", UnknownKey)]);
    let problems = &[("target", UnknownKey), ("with[1]", WrongType)];
    s.refuses::<Command>(
        "a bad content and a third key",
        v!({do: "move", target: 1, with: [1, "x"]}),
        problems,
    );

    s.writes("numbered variants", v!([(-1), 0, 4]), vec![Direction::Back, Direction::North, Direction::East]);
    s.reads("a whole float for a numbered variant", v!(4.0), Direction::East);
    s.keeps("a numbered variant as a key", BTreeMap::from([(Direction::Back, 1_u8), (Direction::East, 2)]));
    s.refuses::<Direction>("a number that no variant has", v!(3), &[("", Invalid)]);
    s.refuses::<Direction>("a name for a numbered variant", v!("East"), &[("", WrongType)]);
}
