//! A package of its own under `target/build-times`, and what it costs to build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::side::Side;

pub(crate) struct Package(PathBuf);

impl Package {
    /// Starts from nothing. `profiles` goes into the manifest.
    pub(crate) fn new(program: &str, side: Side, profiles: &str) -> Self {
        let workspace =
            Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the benchmarks are in the workspace");
        let folder = workspace.join(format!("target/build-times/{program}-{side:?}").to_lowercase());
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!(
            "[package]\nname = \"game\"\nedition = \"2024\"\n[workspace]\n\
             [profile.release]\nstrip = true\n{profiles}\n[dependencies]\n{}",
            side.dependencies(workspace)
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// The user and system seconds of one cargo command on `source`, from the shell's `times`.
    pub(crate) fn cpu_seconds(&self, arguments: &[&str], source: &str) -> f64 {
        fs::write(self.0.join("src/main.rs"), source).unwrap();
        let output = Command::new("sh")
            .args(["-c", "cargo \"$@\" --quiet >&2 && times", "sh"])
            .args(arguments)
            .current_dir(&self.0)
            .env_remove("CARGO_INCREMENTAL")
            .env_remove("CARGO_TARGET_DIR")
            .output()
            .expect("a POSIX shell runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let seconds = |time: &str| {
            let (minutes, seconds) =
                time.trim_end_matches('s').split_once('m').expect("a time such as 1m2.5s");
            60.0 * minutes.parse::<f64>().unwrap() + seconds.replace(',', ".").parse::<f64>().unwrap()
        };
        String::from_utf8_lossy(&output.stdout).split_whitespace().map(seconds).sum()
    }

    fn binary(&self, folder: &str) -> PathBuf {
        self.0.join("target").join(folder).join("game")
    }

    /// The size of the binary in `target/<folder>`.
    pub(crate) fn megabytes(&self, folder: &str) -> f64 {
        fs::metadata(self.binary(folder)).unwrap().len() as f64 / 1e6
    }

    /// Checks that the binary in `target/<folder>` takes a Lua `table` through to JSON that has `piece`.
    pub(crate) fn assert_echoes(&self, folder: &str, table: &str, piece: &str) {
        let run = Command::new(self.binary(folder)).arg(table).output().unwrap();
        assert!(String::from_utf8_lossy(&run.stdout).contains(piece), "{run:?}");
    }
}
