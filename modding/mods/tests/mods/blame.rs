//! Blame through the game's libraries and its own code.

use std::fs;

use anno::mods::{Diagnostics, Loader, Source};
use anno::{Prototypes, Ref, Reflect};

use crate::{Data, INFO, base, loader};

fn first_line(report: &Diagnostics) -> String {
    let error = report.iter().next().unwrap();
    format!(
        "{} {}",
        error.mod_name().unwrap_or("-"),
        error.location().map_or("-".into(), ToString::to_string)
    )
}

fn other(data: &'static str) -> Source {
    Source::embedded([("info.json", r#"{"name": "other", "version": "1"}"#), ("data.lua", data)])
}

#[test]
fn a_librarys_helper_and_the_games_prelude_give_the_calling_line() {
    let library = tempfile::tempdir().unwrap();
    let helper = "function set(name, size)\n data.item[name].size = size\nend";
    fs::write(library.path().join("helper.lua"), helper).unwrap();
    let loader = loader("data.item.a = {size = 1}").source(other("pcall(require, 'helper')\n\nset('a', -1)"));
    for loader in [loader.clone().library(library.path()), loader.prelude(helper)] {
        assert_eq!(first_line(&loader.load().unwrap_err()), "other __other__/data.lua:3");
    }
}

#[test]
fn a_file_runs_once_though_its_folder_is_a_library_too() {
    let core = tempfile::tempdir().unwrap();
    fs::create_dir(core.path().join("lualib")).unwrap();
    let data = "require('shared') require('__base__/lualib/shared') require('lualib.shared') data.item.a = {size = runs}";
    for (name, text) in
        [("info.json", INFO), ("data.lua", data), ("lualib/shared.lua", "runs = (runs or 0) + 1")]
    {
        fs::write(core.path().join(name), text).unwrap();
    }
    let loader =
        Loader::<Data>::new().source(Source::path(core.path())).library(core.path().join("lualib/../lualib"));
    assert_eq!(loader.load().unwrap().data.item["a"].size, 1);
}

#[derive(Debug, Reflect)]
#[anno(validate = Self::is_ordered)]
struct Span {
    low: u8,
    high: u8,
    label: String,
    after: Option<Ref<Span>>,
}

impl Span {
    fn is_ordered(&self) -> Result<(), &'static str> {
        if self.low <= self.high { Ok(()) } else { Err("low is above high") }
    }
}

#[derive(Debug, Reflect)]
#[anno(validate = Self::follows_in_order)]
struct Spans {
    span: Prototypes<Span>,
}

impl Spans {
    fn follows_in_order(&self) -> Result<(), &'static str> {
        let overlaps =
            |span: &Span| span.after.as_ref().is_some_and(|after| self.span[after].high > span.low);
        if self.span.values().any(overlaps) { Err("spans overlap") } else { Ok(()) }
    }
}

fn spans(change: &'static str) -> Diagnostics {
    let base = base(&[("data.lua", "data.span.a = {low = 1, high = 2}")]);
    Loader::<Spans>::new().source(base).source(other(change)).load().unwrap_err()
}

#[test]
fn a_failed_validation_blames_the_write_that_broke_it() {
    let report = spans("local a = data.span.a a.high = 3\na.low = 5\na.label = 'x'\na.high = 4");
    assert_eq!(first_line(&report), "other __other__/data.lua:2", "{report}");
}

#[test]
fn a_root_validation_that_follows_a_dangling_reference_gives_its_report() {
    let report = spans("\ndata.span.b = {after = 'aa'}");
    assert_eq!(first_line(&report), "other __other__/data.lua:2", "{report}");
    assert!(report.to_string().contains("span.b.after"), "{report}");
}

#[test]
fn a_problem_without_a_line_says_why() {
    let report = spans("data.span.b = {after = 'a'}").to_string();
    assert!(report.contains("no line is shown, because this concerns the data as a whole"), "{report}");
    let report = loader("").prelude("data.item.a = {size = -1}").load().unwrap_err().to_string();
    assert!(report.contains("no line is shown, because no mod wrote this value"), "{report}");
}
