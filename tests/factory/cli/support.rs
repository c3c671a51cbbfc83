//! Mod folders to run the binary on.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

/// A player's folder, with `mods` inside it.
pub(crate) struct Mods(TempDir);

pub(crate) fn info(name: &str, version: &str, dependencies: &[&str]) -> String {
    serde_json::json!({"name": name, "version": version, "dependencies": dependencies}).to_string()
}

/// One mod, `m`, with this `data.lua`.
pub(crate) fn script(source: &str) -> Mods {
    Mods::new().with("m", &["base"], source)
}

/// What `data.lua` prints.
#[track_caller]
pub(crate) fn printed(source: &str) -> String {
    script(source).check().good().printed()
}

impl Mods {
    pub(crate) fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("Zoë's games ").tempdir().unwrap();
        fs::create_dir(folder.path().join("mods")).unwrap();
        Self(folder)
    }

    pub(crate) fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join("mods").join(inside)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub(crate) fn with(self, name: &str, dependencies: &[&str], data: &str) -> Self {
        self.file(&format!("{name}/info.json"), info(name, "1.0.0", dependencies))
            .file(&format!("{name}/data.lua"), data)
    }

    pub(crate) fn zip(self, path: &str, entries: &[(&str, &str)]) -> Self {
        let mut zip = zip::ZipWriter::new(fs::File::create(self.path(path)).unwrap());
        for (name, content) in entries {
            zip.start_file(*name, SimpleFileOptions::default()).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        self
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = factory(self.0.path(), arguments);
        command.args(["--mods", "mods"]);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(arguments))
    }

    pub(crate) fn check(&self) -> Outcome {
        self.run(&["check"])
    }

    #[track_caller]
    pub(crate) fn checksum(&self) -> String {
        self.run(&["checksum"]).good().stdout
    }

    #[track_caller]
    pub(crate) fn dump(&self) -> Value {
        serde_json::from_str(&self.run(&["dump"]).good().stdout).unwrap()
    }

    /// The diagnostics of `check`, as tools get them.
    pub(crate) fn diagnostics(&self) -> Vec<Value> {
        let stderr = self.run(&["check", "--format", "json"]).stderr;
        stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each diagnostic as `path mod file:line`.
    pub(crate) fn places(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap_or("-").replace('\\', "/");
        let place = |it: &Value| {
            format!("{} {} {}:{}", text(&it["path"]), text(&it["mod"]), text(&it["file"]), it["line"])
        };
        self.diagnostics().iter().map(place).collect()
    }
}

pub(crate) fn factory(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_factory"));
    command.current_dir(folder).args(arguments).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

/// Runs in the repository's root, as the README's commands do.
pub(crate) fn in_checkout(arguments: &[&str]) -> Outcome {
    Outcome::of(factory(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), arguments))
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn good(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// The mods were refused, with a report that holds each phrase.
    #[track_caller]
    pub(crate) fn bad(self, phrases: &[&str]) -> Self {
        assert_eq!((self.status, self.stdout.as_str()), (Some(1), ""), "{}", self.stderr);
        self.says(phrases)
    }

    #[track_caller]
    pub(crate) fn says(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in:\n{}", self.stderr);
        }
        self
    }

    /// What the mods printed, without their names.
    pub(crate) fn printed(&self) -> String {
        let lines = self.stderr.lines().filter_map(|line| Some(line.strip_prefix('[')?.split_once("] ")?.1));
        lines.collect::<Vec<_>>().join("\n")
    }
}
