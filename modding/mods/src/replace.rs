//! Writing a file in place of another.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes a file whole or not at all: another process, or this one after a crash, finds the old file or the new one.
///
/// A link stays, and its target is replaced. An old file keeps its mode. One that is read-only is refused, as is a
/// folder, a pipe or a device.
#[doc(hidden)]
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder")),
        Ok(old) if !old.is_file() => Err(io::Error::other("it is a pipe or a device")),
        Ok(old) if old.permissions().readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        // Renaming needs no right to the old file, so the system is asked whether this user has one.
        Ok(_) => fs::OpenOptions::new().append(true).open(path).map(drop),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder"))
        }
        Err(_) => Ok(()),
    }?;
    let mut file = AtomicWriteFile::open(target_of(path))?;
    file.write_all(bytes)?;
    file.commit()
}

/// Unlike `fs::canonicalize`, this also follows a link to a file that does not exist yet.
fn target_of(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS + 1).last().unwrap_or_default()
}
