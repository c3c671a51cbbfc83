//! The folder that `--out` names.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anno_core::words::printable;
use clap::{Arg, ArgMatches, value_parser};

use super::{Console, Failure};

pub(super) fn argument() -> Arg {
    Arg::new("out").long("out").value_name("DIR").required(true).value_parser(value_parser!(PathBuf))
}

pub(super) struct Folder<'a>(&'a Path);

impl<'a> From<&'a ArgMatches> for Folder<'a> {
    fn from(arguments: &'a ArgMatches) -> Self {
        Self(arguments.get_one::<PathBuf>("out").expect("clap requires it"))
    }
}

impl Folder<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.join(name).symlink_metadata().is_ok()
    }

    /// Writes a file whole or not at all, and prints its path.
    pub(super) fn write(&self, name: &str, text: &str, console: &Console) -> Result<(), Failure> {
        let (path, draft) = (self.0.join(name), self.0.join(format!(".{name}.{}.tmp", std::process::id())));
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.0)?;
            File::create(&draft).and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()))?;
            fs::rename(&draft, &path)
        };
        let shown = printable(path.display().to_string());
        write().map_err(|error| {
            _ = fs::remove_file(&draft);
            Failure::Other(format!("cannot write {shown}: {error}"))
        })?;
        // The files are the result, so the rest are written even if nobody reads this.
        _ = if console.is_json { console.output_json(&shown) } else { console.output(&shown) };
        Ok(())
    }
}
