//! Validators that follow references, which a mod may have misspelt.

use anno::dynamic::set;
use anno::{Family, Options, ProblemKind, Prototypes, Ref, Reflect};

use super::{link_errors, load_errors};
use crate::script::{errors, read_with};

#[derive(Reflect, Debug, PartialEq)]
struct Tech {
    cost: u32,
    after: Vec<Ref<Tech>>,
}

fn costs_rise(tech: &Prototypes<Tech>) -> Result<(), &'static str> {
    let rises = |later: &Tech| later.after.iter().all(|earlier| tech[earlier].cost <= later.cost);
    if tech.values().all(rises) { Ok(()) } else { Err("a cost falls") }
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(validate = |data: &Data| costs_rise(&data.tech))]
struct Data {
    tech: Prototypes<Tech>,
}

const MISSPELT: &str = "{tech = {axe = {}, saw = {after = {'axe', 'aex'}}}}";
const DANGLING: &str = r#"tech.saw.after[2]: no tech is named "aex"; did you mean "axe"?"#;

#[test]
fn a_followed_reference_that_dangles_is_reported_where_it_stands() {
    assert_eq!(load_errors::<Data>(MISSPELT), [DANGLING]);
    assert_eq!(errors::<Data>(MISSPELT), [DANGLING]);

    let json = r#"{"tech": {"saw": {"after": ["aex"]}}}"#;
    let report = anno::json::from_str::<Data>(json).unwrap_err();
    assert_eq!(report.to_string(), r#"tech.saw.after[0]: no tech is named "aex" (line 1, column 29)"#);
    let report = anno::value::from_value::<Data>(&anno::json::from_str(json).unwrap()).unwrap_err();
    assert_eq!(report.problems()[0].kind(), ProblemKind::Dangling);
}

#[test]
fn so_it_is_for_a_field_a_family_and_a_fixed_name() {
    #[derive(Reflect, Debug)]
    struct OnField {
        #[anno(validate = costs_rise)]
        tech: Prototypes<Tech>,
    }
    #[derive(Reflect, Debug)]
    #[anno(validate = |data: &ByFamily| costs_rise_in(data))]
    struct ByFamily {
        tech: Prototypes<Tech>,
    }
    fn costs_rise_in(data: &ByFamily) -> Result<(), &'static str> {
        let (family, references) = (Family::of(data), data.tech.values().flat_map(|tech| &tech.after));
        (references.map(|earlier| family[earlier].cost).max() < Some(9)).then_some(()).ok_or("too dear")
    }
    #[derive(Reflect, Debug)]
    #[anno(validate = |data: &ByName| (data.tech["fire"].cost == 0).then_some(()).ok_or("fire is free"))]
    struct ByName {
        tech: Prototypes<Tech>,
    }
    assert_eq!(load_errors::<OnField>(MISSPELT), [DANGLING]);
    assert_eq!(load_errors::<ByFamily>(MISSPELT), [DANGLING]);
    assert_eq!(load_errors::<ByName>("{}"), [r#"no Tech is named "fire""#]);
}

#[test]
fn an_edit_that_a_validator_cannot_follow_is_taken_back() {
    let mut data: Data = read_with("{tech = {axe = {}, saw = {after = {'axe'}}}}", &Options::new()).unwrap();
    let report = set(&mut data, "tech.saw.after[0]", &String::from("aex")).unwrap_err();
    assert_eq!(report.problems()[0].kind(), ProblemKind::Dangling);
    assert_eq!(data.tech["saw"].after[0].name(), "axe");
}

#[test]
fn a_validator_that_follows_nothing_leaves_references_to_the_linker() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(validate = |data: &Counted| (data.tech.len() < 3).then_some(()).ok_or("too many"))]
    struct Counted {
        tech: Prototypes<Tech>,
    }
    assert_eq!(link_errors::<Counted>(MISSPELT), [DANGLING.replace("[2]", "[1]")]);
    assert_eq!(load_errors::<Data>("{tech = {axe = {cost = 2}, saw = {after = {'axe'}}}}"), ["a cost falls"]);
}

#[test]
#[should_panic = "the validator's own fault"]
fn any_other_panic_of_a_validator_goes_on() {
    #[derive(Reflect)]
    #[anno(validate = |_: &Broken| -> Result<(), String> { panic!("the validator's own fault") })]
    struct Broken;
    drop(anno::json::from_str::<Broken>("{}"));
}
