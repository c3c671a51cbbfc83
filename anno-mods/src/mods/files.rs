//! The files of one mod, wherever they are kept.
//!
//! A name is only ever looked up in a list made beforehand. So letter case counts on every system,
//! and no name that a script makes up can lead outside.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anno_core::words::size;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::report::{Diagnostic, Location};
use crate::text::{Text, decode};

pub(super) const INFO: &str = "info.json";

pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

enum Entry {
    Embedded(Bytes),
    OnDisk(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<BufReader<File>>>>, usize),
    /// A link, a pipe or a device.
    Special,
}

pub(crate) struct Files {
    /// What reports show in front of a file's name.
    root: String,
    /// By path from the mod's root, with `/` between folders.
    entries: BTreeMap<String, Entry>,
    size_limit: usize,
}

const EMBEDDED_ROOT: &str = "(embedded)";

/// What version control, editors and archivers leave about.
pub(super) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Files {
    pub(super) fn embedded(files: &BTreeMap<String, Bytes>, size_limit: usize) -> Self {
        let entries =
            files.iter().map(|(name, bytes)| (name.clone(), Entry::Embedded(bytes.clone()))).collect();
        Self { root: EMBEDDED_ROOT.into(), entries, size_limit }
    }

    pub(super) fn folder(folder: &Path, size_limit: usize) -> Result<Self, Diagnostic> {
        let mut entries = BTreeMap::new();
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(folder).display();
                let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                Diagnostic::error(format!("cannot read `{path}`: {cause}"))
            })?;
            let mut parts: Vec<_> =
                entry.path().iter().rev().take(entry.depth()).map(|part| part.to_string_lossy()).collect();
            parts.reverse();
            let name = parts.join("/");
            if entry.file_type().is_file() {
                entries.insert(name, Entry::OnDisk(entry.into_path()));
            } else if !entry.file_type().is_dir() {
                entries.insert(name, Entry::Special);
            }
        }
        Ok(Self { root: folder.components().as_path().display().to_string(), entries, size_limit })
    }

    pub(super) fn zip(path: &Path, size_limit: usize) -> Result<Self, Diagnostic> {
        let root = path.display().to_string();
        match zip_entries(path) {
            Ok(entries) => Ok(Self { root, entries, size_limit }),
            Err(error) => Err(Diagnostic::error(format!("cannot read `{root}` as a zip file: {error}"))),
        }
    }

    /// Steps into the one folder that holds the mod, as most zip files have.
    pub(super) fn unwrapped(mut self) -> Self {
        let mut folders =
            self.entries.keys().filter_map(|name| name.split_once('/')).filter(|(_, rest)| *rest == INFO);
        if let (false, Some((folder, _)), None) = (self.has(INFO), folders.next(), folders.next()) {
            let prefix = format!("{folder}/");
            self.root = self.shown(folder);
            let inside =
                |(name, entry): (String, Entry)| Some((name.strip_prefix(&prefix)?.to_owned(), entry));
            self.entries = self.entries.into_iter().filter_map(inside).collect();
        }
        self
    }

    /// Embedded files have no path on disk, so reports show them as `require` names them.
    pub(super) fn name_embedded(&mut self, name: &str) {
        if self.root == EMBEDDED_ROOT {
            self.root = format!("__{name}__");
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Whether the file is there, or would be if links were followed.
    pub(crate) fn has(&self, name: &str) -> bool {
        let is_link = |(end, _)| matches!(self.entries.get(&name[..end]), Some(Entry::Special));
        self.entries.contains_key(name) || name.match_indices('/').any(is_link)
    }

    /// A file whose name differs in letter case, or has an extension that Windows hides.
    pub(super) fn lookalike(&self, name: &str) -> Option<&str> {
        let hidden =
            [".txt", name.rfind('.').map_or("", |dot| &name[dot..])].map(|more| format!("{name}{more}"));
        self.names()
            .find(|found| [name, &hidden[0], &hidden[1]].iter().any(|like| found.eq_ignore_ascii_case(like)))
    }

    pub(crate) fn shown_root(&self) -> &str {
        &self.root
    }

    pub(crate) fn shown(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    pub(crate) fn whole(&self, name: &str) -> Location {
        Location::of_file(self.shown(name))
    }

    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        // The size that a zip file claims cannot be trusted, so count what arrives.
        let mut bytes = Vec::new();
        let most = (self.size_limit as u64).saturating_add(1);
        let mut fill = |reader: &mut dyn Read| reader.take(most).read_to_end(&mut bytes);
        let length = match self.entries.get(name) {
            Some(Entry::Embedded(content)) => fill(&mut (**content).as_ref()),
            Some(Entry::OnDisk(path)) => File::open(path).and_then(|mut file| fill(&mut file)),
            Some(Entry::Zipped(archive, index)) => {
                let mut archive = archive.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                archive.by_index(*index).map_err(io::Error::from).and_then(|mut file| fill(&mut file))
            }
            Some(Entry::Special) | None => {
                return Err(format!("`{name}` is not a plain file, and links inside a mod are not followed"));
            }
        };
        match length {
            Ok(length) if length <= self.size_limit => Ok(bytes),
            Ok(_) => Err(format!("`{name}` is larger than the file size limit of {}", size(self.size_limit))),
            Err(error) => Err(format!("cannot read `{name}`: {error}")),
        }
    }

    /// A file's text, to quote it in a report.
    pub(crate) fn text(&self, name: &str) -> Option<Text> {
        Some(Text::new(decode(&self.read(name).ok()?).0))
    }
}

fn zip_entries(path: &Path) -> io::Result<BTreeMap<String, Entry>> {
    let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
    if archive.has_duplicate_names() {
        return Err(io::Error::other("two entries have the same name"));
    }
    let listing = archive.metadata();
    let archive = Arc::new(Mutex::new(archive));
    let mut entries = BTreeMap::new();
    for index in 0..listing.len() {
        let file = listing.entry(index)?;
        // Some Windows archivers write backslashes.
        let name = file.name()?.replace('\\', "/");
        let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if name.starts_with('/')
            || parts.contains(&"..")
            || parts.first().is_some_and(|first| first.ends_with(':'))
        {
            return Err(io::Error::other(format!("the entry `{name}` leads out of the mod")));
        }
        if name.ends_with('/') || parts.iter().any(|part| is_clutter(part)) {
            continue;
        }
        let entry = if file.is_symlink() { Entry::Special } else { Entry::Zipped(archive.clone(), index) };
        if entries.insert(parts.join("/"), entry).is_some() {
            return Err(io::Error::other(format!("two entries are named `{name}`")));
        }
    }
    Ok(entries)
}
