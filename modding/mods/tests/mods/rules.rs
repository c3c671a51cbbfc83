//! Rules over the whole data.

use anno::mods::{Findings, Loader, Source};
use anno::{Prototypes, Ref, Reflect, Segment};

use crate::base;

#[derive(Debug, Reflect)]
struct Tech {
    #[anno(single_or_list)]
    needs: Vec<Ref<Tech>>,
    cost: u8,
}

#[derive(Debug, Reflect)]
struct Tree {
    tech: Prototypes<Tech>,
}

fn no_mutual_needs(tree: &Tree, findings: &mut Findings) {
    for (name, tech) in tree.tech.iter() {
        if tech.needs.iter().any(|need| tree.tech[need].needs.iter().any(|back| back.name() == name)) {
            findings.error(["tech", name, "needs"], "it needs what needs it");
        }
        if tech.cost > 100 {
            findings.warning([Segment::Name("tech"), name.into(), "cost".into()], "this is dear");
        }
    }
}

fn loader(change: &'static str) -> Loader<Tree> {
    let base = base(&[("data.lua", "data.tech.a = {needs = {}}\ndata.tech.b = {needs = 'a'}")]);
    let other =
        Source::embedded([("info.json", r#"{"name": "other", "version": "1"}"#), ("data.lua", change)]);
    Loader::new().source(base).source(other).rule(no_mutual_needs).locate_warnings(true)
}

fn places(report: &anno::mods::Diagnostics) -> Vec<String> {
    report.iter().map(|it| format!("{} {}", it.path().unwrap(), it.location().unwrap())).collect()
}

#[test]
fn a_finding_gets_the_line_that_caused_it() {
    let report = loader(
        "\ntable.insert(data.tech.a.needs, 'b')\ntable.insert(data.tech.a.needs, 'c') data.tech.c = {}",
    );
    assert_eq!(
        places(&report.load().unwrap_err()),
        ["tech.a.needs __other__/data.lua:2", "tech.b.needs __base__/data.lua:2"]
    );
}

#[test]
fn a_warning_fails_the_load_only_if_warnings_are_denied() {
    let loader = loader("\ndata.tech.a.cost = 200");
    assert_eq!(places(&loader.load().unwrap().warnings), ["tech.a.cost __other__/data.lua:2"]);
    assert_eq!(loader.deny_warnings(true).load().unwrap_err().error_count(), 1);
}

#[test]
fn rules_see_only_linked_data_and_their_warnings_crowd_out_no_error() {
    assert!(
        loader("data.tech.a.needs = 'nope'").load().unwrap_err().to_string().contains("no tech is named")
    );
    let flood = "for i = 1, 150 do data.tech['a' .. i] = {cost = 200} end data.tech.z = {needs = 'z'}";
    let report = loader(flood).load().unwrap_err();
    assert_eq!((report.error_count(), report.warning_count()), (1, 150));
    assert_eq!(report.iter().next().unwrap().path().unwrap().to_string(), "tech.z.needs");
}
