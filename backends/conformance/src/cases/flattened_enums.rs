//! Tagged enums whose keys stand among those of a struct.

use anno::ProblemKind::{Missing, UnknownKey, UnknownName, WrongType};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Outline {
    Point,
    Circle { radius: u8 },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "do", content = "with", rename_all = "snake_case")]
enum Touch {
    #[anno(default)]
    Nothing,
    Hurt(u8),
}

#[derive(Reflect, Debug, PartialEq)]
struct Body {
    mass: u8,
    #[anno(flatten)]
    outline: Outline,
    #[anno(flatten)]
    touch: Touch,
    worth: u8,
}

pub(super) fn cases(s: &mut impl Suite) {
    let body = |outline, touch| Body { mass: 1, outline, touch, worth: 2 };
    s.writes(
        "flattened enums",
        v!({do: "hurt", mass: 1, radius: 5, type: "circle", with: 3, worth: 2}),
        body(Outline::Circle { radius: 5 }, Touch::Hurt(3)),
    );
    s.reads(
        "flattened unit and default variants",
        v!({mass: 1, type: "point", worth: 2}),
        body(Outline::Point, Touch::Nothing),
    );
    s.refuses::<Body>("a flattened enum without its tag", v!({mass: 1}), &[("type", Missing)]);
    s.refuses::<Body>("a flattened enum's wrong tag", v!({type: "cirle"}), &[("type", UnknownName)]);
    s.refuses::<Body>(
        "problems in and beside a flattened enum",
        v!({colour: 1, mass: "x", radius: 5, type: "point"}),
        &[("colour", UnknownKey), ("mass", WrongType), ("radius", UnknownKey)],
    );
}
