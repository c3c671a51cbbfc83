//! What becomes of a file that a save or a tool writes over.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use crate::support::{Mods, script};

/// Each command, and a file that it writes.
const WRITERS: [(&[&str], &str); 2] = [
    (&["run", "--save", "out/game.save"], "../out/game.save"),
    (&["docs", "--out", "out"], "../out/index.html"),
];

fn with_folder() -> Mods {
    let mods = script("");
    fs::create_dir(mods.path("../out")).unwrap();
    mods
}

#[test]
fn a_link_stays_and_its_target_keeps_its_mode() {
    for (command, file) in WRITERS {
        let mods = with_folder();
        let target = mods.path("../private");
        symlink("../private", mods.path(file)).unwrap();
        mods.run(command).good();
        fs::write(&target, fs::read(&target).map(|_| "old").unwrap()).unwrap();
        fs::set_permissions(&target, Permissions::from_mode(0o600)).unwrap();
        mods.run(command).good();
        assert!(mods.path(file).is_symlink() && fs::read(&target).unwrap() != b"old", "{file}");
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    for (command, file) in WRITERS {
        let mods = with_folder().file(file, "old");
        fs::set_permissions(mods.path(file), Permissions::from_mode(0o444)).unwrap();
        mods.run(command).says(&["it is read-only"]);
        assert_eq!(fs::read(mods.path(file)).unwrap(), b"old");
    }
}

#[test]
fn a_pipe_or_a_folder_is_refused_and_nothing_is_left() {
    let mods = with_folder();
    assert!(Command::new("mkfifo").arg(mods.path("../out/pipe")).status().unwrap().success());
    fs::create_dir(mods.path("../out/folder")).unwrap();
    for (path, cause) in [("out/pipe", "a pipe"), ("out/folder", "a folder"), ("out/new/", "a folder")] {
        mods.run(&["run", "--save", path]).bad(&[cause, "not saved"]);
    }
    assert!(mods.path("../out/pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(fs::read_dir(mods.path("../out")).unwrap().count(), 2);
}
