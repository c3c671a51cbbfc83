//! Untagged enums of references.

use std::collections::BTreeMap;

use anno::__private::edit::{Change, edit};
use anno::read::Token;
use anno::{Catalog, Options, Prototypes, Ref, Reflect, Segment};

use super::{link_errors, load_errors};
use crate::script::{json, read, read_with};

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(untagged)]
enum Signal {
    #[anno(rename = "each")]
    Each,
    Item(Ref<u8>),
    Fluid(FluidName),
    Constant(i32),
}

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(transparent)]
struct FluidName(Ref<f32>);

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<u8>,
    fluid: Prototypes<f32>,
    signals: Vec<Signal>,
    counts: BTreeMap<Signal, u8>,
}

fn script(rest: &str) -> String {
    format!("{{item = {{gear = 1, ice = 2}}, fluid = {{water = 1, ice = 2}}, {rest}}}")
}

fn fluid(name: &str) -> Signal {
    Signal::Fluid(FluidName(Ref::new(name)))
}

fn load<T: Reflect>(rest: &str) -> T {
    read_with(&script(rest), &Options::new().link(true)).unwrap()
}

#[test]
fn linking_takes_the_first_kind_that_has_the_name() {
    let rest = "signals = {'water', 'gear', 'ice', 'each', 5}, counts = {water = 1}";
    let mut data: Data = read(&script(rest));
    let written = json(&data.signals);
    anno::link(&mut data).unwrap();
    let item = |name| Signal::Item(Ref::new(name));
    assert_eq!(data.signals, [fluid("water"), item("gear"), item("ice"), Signal::Each, Signal::Constant(5)]);
    assert_eq!(data.counts[&fluid("water")], 1);
    assert!(matches!(&data.signals[0], Signal::Fluid(name) if name.0.is_linked()));
    assert_eq!((json(&data.signals), load::<Data>(rest)), (written, data));
}

#[test]
fn a_variant_whose_kind_has_the_name_stays() {
    let mut data: Data = load("");
    data.signals.push(fluid("ice"));
    anno::link(&mut data).unwrap();
    assert_eq!(data.signals, [fluid("ice")]);
}

#[test]
fn a_name_in_no_kind_is_one_error_that_names_them_all() {
    let message = r#"no item or fluid is named "watre"; did you mean "water"?"#;
    let script = script("signals = {'water', 'watre'}");
    assert_eq!(link_errors::<Data>(&script), [format!("signals[1]: {message}")]);
    assert_eq!(load_errors::<Data>(&script), [format!("signals[2]: {message}")]);
    let beside_another = load_errors::<Data>(&script.replace("gear = 1", "gear = -1"));
    assert_eq!(beside_another[1..], [format!("signals[2]: {message}")]);
}

#[test]
fn a_catalog_decides_for_what_is_read_later() {
    let mut data: Data = load("signals = {'gear'}");
    let options = Options::new().catalog(Catalog::of(&data));
    let path = [Segment::Name("signals"), Segment::Index(0)];
    edit(&mut data, &path, 0, Change::Set(&mut Token::Str("water")), &options).unwrap();
    assert_eq!(data.signals, [fluid("water")]);
    let report = edit(&mut data, &path, 0, Change::Set(&mut Token::Str("oil")), &options).unwrap_err();
    assert_eq!(report.to_string(), r#"signals[0]: no item or fluid is named "oil""#);
}

#[test]
fn validators_see_the_variant_that_was_taken() {
    #[derive(Reflect, Debug)]
    #[anno(validate = no_fluids)]
    struct Dry {
        #[anno(flatten)]
        data: Data,
    }
    fn no_fluids(dry: &Dry) -> Result<(), &'static str> {
        if dry.data.signals.iter().any(|it| matches!(it, Signal::Fluid(_))) { Err("wet") } else { Ok(()) }
    }
    #[derive(Reflect, Debug)]
    #[anno(validate = |it: &Followed| weight(&it.data))]
    struct Followed {
        #[anno(flatten)]
        data: Data,
    }
    fn weight(data: &Data) -> Result<(), &'static str> {
        let is_heavy = |signal: &Signal| matches!(signal, Signal::Item(item) if data.item[item] > 5);
        if data.signals.iter().any(is_heavy) { Err("heavy") } else { Ok(()) }
    }
    assert_eq!(load_errors::<Dry>(&script("signals = {'water'}")), ["wet"]);
    assert_eq!(load::<Followed>("signals = {'water'}").data.signals, [fluid("water")]);
}
