//! The real Lua language server, on our definitions.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anno::Reflect;
use anno::mods::{Loader, cli};
use anno_tests::{cataclysm, corpus, freedroid};
use tempfile::TempDir;

use crate::{factory, reference, shapes, zoo};

/// A folder as `types --out` leaves it.
struct Workspace(TempDir);

impl Workspace {
    fn new<T: Reflect + Send>(loader: Loader<T>) -> Self {
        let folder = tempfile::Builder::new().prefix("my mods ").tempdir().unwrap();
        assert_eq!(
            cli::run_with("game", loader, ["types", "--out", folder.path().to_str().unwrap()]),
            ExitCode::SUCCESS
        );
        Self(folder)
    }

    fn file(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    /// Each warning, as `file:line code`.
    fn check(&self) -> Vec<String> {
        let scratch = tempfile::tempdir().unwrap();
        let option = |name: &str, path: &Path| format!("--{name}={}", path.display());
        let report = scratch.path().join("check.json");
        let output = Command::new("lua-language-server")
            .args([option("check", self.0.path()), option("check_out_path", &report)])
            .args([option("logpath", scratch.path()), option("metapath", scratch.path())])
            .args(["--checklevel=Warning", "--check_format=json"])
            .output()
            .expect("lua-language-server is on PATH");
        let report: serde_json::Value = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
        let mut found = Vec::new();
        for (file, problems) in report.as_object().into_iter().flatten() {
            for problem in problems.as_array().unwrap() {
                let (file, line) =
                    (file.rsplit('/').next().unwrap(), problem["range"]["start"]["line"].as_u64().unwrap());
                println!("{file}:{}: {}", line + 1, problem["message"]);
                found.push(format!("{file}:{} {}", line + 1, problem["code"].as_str().unwrap()));
            }
        }
        assert_eq!(output.status.success(), found.is_empty());
        found.sort();
        found.dedup();
        found
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn the_base_and_sample_mods_are_clean_and_mistakes_are_flagged() {
    let workspace = Workspace::new(factory::loader());
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/factory");
    copy(&example.join("base"), &workspace.0.path().join("base"));
    copy(&example.join("mods"), workspace.0.path());
    assert_eq!(workspace.check(), [""; 0]);

    let mistakes = [
        ("data.machine.a = { recipe_categories = {} }", "missing-fields"),
        ("data.machine.b = { image = { north = {} }, recipe_categories = {} }", "missing-fields"),
        ("data.item.c = { stack_size = 'many' }", "assign-type-mismatch"),
        ("data:extend({ { type = 'item', name = 'd', stack_size = 'many' } })", "assign-type-mismatch"),
        ("data.machine.fabricator.helth = 1", "inject-field"),
        ("data.machin.e = {}", "undefined-field"),
        ("print(defines.collision.grond)", "undefined-field"),
        ("print(os.time())", "undefined-global"),
    ];
    let script = mistakes.map(|(line, _)| line).join("\n");
    let expected: Vec<_> =
        (1..).zip(mistakes).map(|(line, (_, code))| format!("bad.lua:{line} {code}")).collect();
    assert_eq!(workspace.file("bad.lua", &script).check(), expected);
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn every_spelling_is_clean_and_docs_declare_nothing() {
    let mistakes = "data['odd kind</a>'].a.injected = 1\n\
        data.animal.b = { diet = {}, gait = 'Run' }\n\
        data.animal.c = { diet = {}, corners = { { 0, 0 }, { 1, 'x' } } }\n\
        data.trick.d = {}";
    let workspace = Workspace::new(zoo::loader()).file("data.lua", zoo::SCRIPT).file("bad.lua", mistakes);
    let expected = ["1 inject-field", "2 assign-type-mismatch", "3 assign-type-mismatch", "4 missing-fields"];
    assert_eq!(workspace.check(), expected.map(|problem| format!("bad.lua:{problem}")));
}

#[test]
#[ignore = "needs lua-language-server on PATH"]
fn tags_numbers_and_free_keys_are_checked() {
    let mistakes = "data.tool.a = { facing = 6, orders = {} }\n\
        data.tool.b = { label = 'bbbbb', orders = {}, facing = 'North' }\n\
        data.tool.c = { label = 'ccccc', orders = {}, facing = 0, burner = { type = 'Void' } }";
    let workspace =
        Workspace::new(shapes::loader()).file("data.lua", shapes::SCRIPT).file("bad.lua", mistakes);
    let expected = ["1 missing-fields", "2 assign-type-mismatch", "3 assign-type-mismatch"];
    assert_eq!(workspace.check(), expected.map(|problem| format!("bad.lua:{problem}")));
}

#[test]
#[ignore = "needs ANNO_CORPUS, and lua-language-server on PATH"]
fn real_games_examples_are_clean() {
    fn check<T: Reflect + Send>(data: T) {
        let scripts = reference::data_examples(&Loader::new().reference("game", Some(&data)));
        let script: Vec<_> = scripts.values().map(|script| format!("do\n{script}\nend")).collect();
        assert_eq!(Workspace::new(Loader::<T>::new()).file("data.lua", &script.join("\n")).check(), [""; 0]);
    }
    check::<freedroid::Data>(freedroid::load(&corpus()).unwrap());
    check::<cataclysm::Data>(cataclysm::load(&corpus()).unwrap());
}

#[test]
fn definitions_are_lua_that_holds_the_docs() {
    let definitions = zoo::loader().root("data.raw").definitions();
    anno::lua::mlua::Lua::new().load(&definitions).exec().unwrap();
    for part in [
        "--- Hit points.\n---\n--- An integer from 1 to 99. Also read as \"hp\". Default: `10`.\n---@field hp? integer\n",
        "--- \\@field injected string\n",
        "---| \"stroll\" # On foot.\n",
        "---@type function\nhungry = nil\n",
        "function data.raw:extend(",
    ] {
        assert!(definitions.contains(part), "no {part:?} in:\n{definitions}");
    }
}
