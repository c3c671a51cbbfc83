//! Runs the real Lua language server on a folder that `types` has set up.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anno::Reflect;
use anno::mods::{Loader, cli};
use tempfile::TempDir;

/// A folder as `types --out` leaves it.
pub struct Workspace(pub TempDir);

impl Workspace {
    pub fn new<T: Reflect + Send>(loader: Loader<T>) -> Self {
        let folder = tempfile::Builder::new().prefix("my mods ").tempdir().unwrap();
        assert_eq!(
            cli::run_with("game", loader, ["types", "--out", folder.path().to_str().unwrap()]),
            ExitCode::SUCCESS
        );
        Self(folder)
    }

    pub fn file(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    /// Each warning, as `file:line code`.
    pub fn check(&self) -> Vec<String> {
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

    /// Each line of `script` must get the warning that its comment `-- flagged: CODE` names, and no other.
    #[track_caller]
    pub fn assert_flags(self, script: &str) {
        let flagged = |(line, text): (u32, &str)| {
            Some(format!("script.lua:{line} {}", text.split_once("-- flagged: ")?.1))
        };
        let mut expected: Vec<_> = (1..).zip(script.lines()).filter_map(flagged).collect();
        expected.sort();
        assert_eq!(self.file("script.lua", script).check(), expected);
    }
}
