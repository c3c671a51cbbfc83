//! What options change: warnings, limits and linking.

use anno::ProblemKind::{Dangling, Limit, Repeated, UnknownKey, WrongType};
use anno::{Options, Prototypes, Ref, UnknownKeys, Value};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<Item>,
    fluid: Prototypes<Fluid>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    melts_into: Option<Ref<Fluid>>,
    weight: u8,
}

#[derive(Reflect, Debug, PartialEq)]
struct Fluid {
    #[anno(name, required)]
    id: String,
}

pub(super) fn cases(s: &mut impl Suite) {
    let warn = Options::new().unknown_keys(UnknownKeys::Warn);
    s.reports::<Item>("an unknown key as a warning", warn, v!({wieght: [1]}), &[("wieght", UnknownKey)]);

    let input = || v!({a: [["text"]]});
    let limit = Options::new;
    s.reports::<Value>("nesting at its limit", limit().max_depth(3), input(), &[]);
    s.reports::<Value>("nesting past its limit", limit().max_depth(2), input(), &[("a[0]", Limit)]);
    s.reports::<Value>("values at their limit", limit().max_values(3), input(), &[]);
    s.reports::<Value>("values past their limit", limit().max_values(2), input(), &[("a[0]", Limit)]);
    s.reports::<String>("memory at its limit", limit().max_memory(4), v!("text"), &[]);
    s.reports::<String>("memory past its limit", limit().max_memory(3), v!("text"), &[("", Limit)]);
    let first = &[("[0]", WrongType)];
    s.reports::<Vec<u8>>("more problems than are kept", limit().max_problems(1), v!(["a", "b"]), first);
    s.keeps("the deepest nesting", (0..100).fold(v!(1), |inner, _| v!([inner])));

    let link = || Options::new().link(true);
    let input = v!({item: {ice: {melts_into: "water"}}, fluid: [{id: "water"}]});
    s.reports::<Data>("a reference that links", link(), input, &[]);
    let input = v!({item: {ice: {melts_into: "watr", weight: "x"}}, fluid: {water: {id: "water"}}});
    let problems = &[("item.ice.melts_into", Dangling), ("item.ice.weight", WrongType)];
    s.reports::<Data>("a dangling reference beside an error", link(), input, problems);
    let input = v!({fluid: [{id: "water"}, {id: "water"}]});
    s.refuses::<Data>("a repeated name in a list of prototypes", input, &[("fluid[1]", Repeated)]);
    s.refuses::<Item>("a number for a reference", v!({melts_into: 1}), &[("melts_into", WrongType)]);
}
