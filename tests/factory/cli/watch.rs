//! `check --watch`.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::{Mods, script};

struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(mods: &Mods) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = mods
            .command(&["check", "--watch"])
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Waits for a line with `phrase`, and then for the end of that round.
    #[track_caller]
    fn expect(&self, phrase: &str) {
        let mut seen = Vec::new();
        for wanted in [phrase, "watching for changes"] {
            while !seen.last().is_some_and(|line: &String| line.contains(wanted)) {
                let line = self.lines.recv_timeout(Duration::from_secs(30));
                seen.push(line.unwrap_or_else(|_| panic!("no {wanted:?} in {seen:#?}")));
            }
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn each_save_is_checked_against_the_last_good_load() {
    let mods = script("error('broken from the start')");
    let watching = Watching::start(&mods);
    watching.expect("broken from the start");

    mods.write("m/data.lua", "data.item.gear.stack_size = 1");
    watching.expect("checksum");
    mods.write("m/data.lua", "data.item.gear.stack_size = 0");
    watching.expect("data.lua:1");
    mods.write("m/data.lua", "data.item.gear.stack_size = 2");
    watching.expect("item.gear.stack_size: 1 -> 2");

    let mods = mods.with("new", &["base"], "data.item.nut = {}");
    watching.expect("item.nut: (absent) ->");
    mods.write("m/notes.txt", "no script");
    let after_reading_and_noting =
        watching.lines.iter().next().zip(watching.lines.recv_timeout(Duration::from_millis(500)).ok());
    assert_eq!(after_reading_and_noting, None);
}

#[test]
#[cfg(unix)]
fn a_linked_mod_is_watched_too() {
    let (mods, work) = (Mods::new(), script(""));
    std::os::unix::fs::symlink(work.path("m"), mods.path("m")).unwrap();
    let watching = Watching::start(&mods);
    watching.expect("checksum");
    work.write("m/data.lua", "data.item.gear.stack_size = 2");
    watching.expect("item.gear.stack_size: 100 -> 2");
}

#[test]
fn a_folder_that_goes_and_returns_is_watched_again() {
    let mods = script("");
    let watching = Watching::start(&mods);
    watching.expect("checksum");
    std::fs::remove_dir_all(mods.path("")).unwrap();
    watching.expect("cannot read the mods folder");
    let mods = mods.with("m", &["base"], "data.item.gear.stack_size = 2");
    watching.expect("item.gear.stack_size: 100 -> 2");
    mods.write("m/data.lua", "data.item.gear.stack_size = 3");
    watching.expect("item.gear.stack_size: 2 -> 3");
    std::fs::rename(mods.path("m"), mods.path("../m")).unwrap();
    watching.expect("item.gear.stack_size: 3 -> 100");
}

#[test]
fn the_files_of_editors_and_of_git_are_no_change() {
    let scratch =
        ["m/.data.lua.swp", "m/.git/index.lock", "m/data.lua~", "m/4913", "m/.luarc.json", "../beside.lua"];
    let mods = scratch.iter().fold(script(""), |mods, name| mods.file(name, ""));
    let watching = Watching::start(&mods);
    watching.expect("checksum");
    assert_eq!(watching.lines.recv().unwrap(), "");
    scratch.iter().for_each(|name| std::fs::remove_file(mods.path(name)).unwrap());
    assert_eq!(watching.lines.recv_timeout(Duration::from_millis(600)).ok(), None);
}
