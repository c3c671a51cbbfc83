//! The folder into which a subcommand writes.

use std::fs;
use std::path::{Path, PathBuf};

use anno_core::__private::words::printable;
use anno_mods::__private::replace_file;
use clap::{Arg, ArgMatches, value_parser};

use super::{Failure, Terminal};

pub(crate) fn argument() -> Arg {
    Arg::new("out").long("out").value_name("DIR").required(true).value_parser(value_parser!(PathBuf))
}

pub(crate) struct Folder<'a>(&'a Path);

impl<'a> From<&'a ArgMatches> for Folder<'a> {
    fn from(arguments: &'a ArgMatches) -> Self {
        Self(arguments.get_one::<PathBuf>("out").expect("clap requires it"))
    }
}

impl<'a> Folder<'a> {
    pub(crate) fn at(path: &'a Path) -> Self {
        Self(path)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.join(name).symlink_metadata().is_ok()
    }

    /// A file's text, or none if it cannot be read.
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap_or_default()
    }

    /// Writes a file whole or not at all, and prints its path.
    pub(crate) fn write(&self, name: &str, text: &str, terminal: &Terminal) -> Result<(), Failure> {
        let shown = self.write_quietly(name, text)?;
        // The files are the result, so the rest are written even if nobody reads this.
        _ = if terminal.is_json { terminal.output_json(&shown) } else { terminal.output(&shown) };
        Ok(())
    }

    /// Writes a file whole or not at all, and gives its path.
    pub(crate) fn write_quietly(&self, name: &str, text: &str) -> Result<String, Failure> {
        let path = self.0.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(self.0))?;
            replace_file(&path, text.as_bytes())
        };
        let shown = printable(path.display().to_string());
        write().map_err(|error| Failure::Other(format!("cannot write {shown}: {error}")))?;
        Ok(shown)
    }

    /// Removes the numbered files that an earlier run needed and this one does not. Those begin with `header`.
    pub(crate) fn remove_stale(&self, names: impl Iterator<Item = String>, header: &str) {
        for name in names.take_while(|name| self.read(name).starts_with(header)) {
            _ = fs::remove_file(self.0.join(name));
        }
    }
}
