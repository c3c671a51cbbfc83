//! Children that change their parents' fields, and types that have a stand-in.

use anno::ProblemKind::{Invalid, Missing, WrongType};
use anno::StandIn;
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    #[anno(required, range = 1..=100)]
    stack: u16,
    icon: Option<String>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Tool {
    #[anno(flatten, default(stack = 1), required(icon))]
    item: Item,
}

#[derive(Reflect, Debug, PartialEq)]
struct Coin {
    #[anno(flatten, range(item.stack = 10..=500), default(item.stack = 10, item.icon = Some("coin".into())))]
    tool: Tool,
}

/// A count of tenths, which is written as a number of wholes.
#[derive(Reflect, Debug, PartialEq)]
#[anno(stand_in = Wholes)]
struct Tenths(u32);

#[derive(Reflect)]
#[anno(transparent)]
struct Wholes(u8);

impl StandIn<Tenths> for Wholes {
    fn from_real(real: &Tenths) -> Self {
        Self((real.0 / 10) as u8)
    }

    fn into_real(self) -> Result<Tenths, String> {
        Ok(Tenths(u32::from(self.0) * 10))
    }
}

pub(super) fn cases(s: &mut impl Suite) {
    let tool = |stack, icon: &str| Tool { item: Item { stack, icon: Some(icon.into()) } };
    s.reads("a child's default", v!({icon: "a"}), tool(1, "a"));
    s.writes("a value in place of a child's default", v!({icon: "a", stack: 5}), tool(5, "a"));
    s.refuses::<Tool>("a field that only the child requires", v!({}), &[("icon", Missing)]);
    s.refuses::<Tool>("a range that the child keeps", v!({icon: "a", stack: 101}), &[("stack", Invalid)]);
    s.reads("a grandchild's defaults", v!({}), Coin { tool: tool(10, "coin") });
    s.reads("a child's wider range", v!({stack: 500}), Coin { tool: tool(500, "coin") });
    s.refuses::<Coin>("a child's narrower range", v!({stack: 9}), &[("stack", Invalid)]);

    s.writes("a type's own stand-in", v!([2, 3]), vec![Tenths(20), Tenths(30)]);
    s.refuses::<Vec<Tenths>>("what a stand-in refuses", v!(["2"]), &[("[0]", WrongType)]);
}
