//! The files of one mod, wherever they are kept.
//!
//! A name is only ever looked up in a list made beforehand. So letter case counts on every system,
//! and no name that a script makes up can lead outside.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anno_core::__private::words::size;
use anno_core::suggest;
use walkdir::WalkDir;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::report::{Diagnostic, Location};
use crate::text::{Text, decode};

pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

enum Entry {
    Embedded(Bytes),
    OnDisk(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<BufReader<File>>>>, usize),
    /// A link, a pipe or a device.
    Special,
}

/// The list of one package's files, and the way to read each.
#[doc(hidden)]
pub struct Files {
    /// What reports show in front of a file's name.
    root: String,
    /// Where the files are on disk, with every link resolved, if they are in a folder.
    folder: Option<PathBuf>,
    /// By path from the mod's root, with `/` between folders.
    entries: BTreeMap<String, Entry>,
    size_limit: usize,
    #[cfg(feature = "cache")]
    pub(super) log: super::read_log::ReadLog,
}

const EMBEDDED_ROOT: &str = "(embedded)";

/// What version control, editors and archivers leave about.
pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

/// Whether `found` is `name`, apart from letter case and a second extension that Windows hides.
pub(super) fn is_like(found: &str, name: &str) -> bool {
    let hidden = ["", ".txt", name.rfind('.').map_or("", |dot| &name[dot..])];
    hidden.iter().any(|more| found.eq_ignore_ascii_case(&format!("{name}{more}")))
}

/// The names in a folder, in order.
pub(super) fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
}

/// A relative path with `/` between its parts, on every system.
fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

impl Files {
    fn new(
        root: String,
        folder: Option<PathBuf>,
        entries: BTreeMap<String, Entry>,
        size_limit: usize,
    ) -> Self {
        Self {
            root,
            folder,
            entries,
            size_limit,
            #[cfg(feature = "cache")]
            log: Default::default(),
        }
    }

    pub(super) fn embedded(files: &BTreeMap<String, Bytes>, size_limit: usize) -> Self {
        let entries =
            files.iter().map(|(name, bytes)| (name.clone(), Entry::Embedded(bytes.clone()))).collect();
        Self::new(EMBEDDED_ROOT.into(), None, entries, size_limit)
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
            let name = slashed(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
            if entry.file_type().is_file() {
                entries.insert(name, Entry::OnDisk(entry.into_path()));
            } else if !entry.file_type().is_dir() {
                entries.insert(name, Entry::Special);
            }
        }
        let root = folder.components().as_path().display().to_string();
        Ok(Self::new(root, folder.canonicalize().ok(), entries, size_limit))
    }

    /// One file that the player keeps in a folder, or a warning if it is there under a slightly wrong name.
    pub(crate) fn players(folder: &Path, name: &str, size_limit: usize) -> Option<Result<Self, Diagnostic>> {
        let found = names_in(folder)
            .into_iter()
            .filter(|found| is_like(found, name))
            .min_by_key(|found| found != name)?;
        let path = folder.join(&found);
        if found != name {
            let warning = Diagnostic::warning(format!("`{}` is not used", path.display()));
            return Some(Err(warning.help(format!("name it exactly `{name}`"))));
        }
        let entry = if path.is_file() { Entry::OnDisk(path) } else { Entry::Special };
        let root = folder.components().as_path().display().to_string();
        Some(Ok(Self::new(root, None, BTreeMap::from([(found, entry)]), size_limit)))
    }

    pub(super) fn zip(path: &Path, size_limit: usize) -> Result<Self, Diagnostic> {
        let root = path.display().to_string();
        match zip_entries(path) {
            Ok(entries) => Ok(Self::new(root, None, entries, size_limit)),
            Err(error) => Err(Diagnostic::error(format!("cannot read `{root}` as a zip file: {error}"))),
        }
    }

    /// Steps into the one folder that holds the mod, as most zip files have.
    pub(super) fn unwrapped(mut self, description: &str) -> Self {
        let mut folders = self
            .entries
            .keys()
            .filter_map(|name| name.split_once('/'))
            .filter(|(_, rest)| *rest == description);
        if let (false, Some((folder, _)), None) = (self.has(description), folders.next(), folders.next()) {
            let prefix = format!("{folder}/");
            self.root = self.shown(folder);
            self.folder = self.folder.map(|outer| outer.join(folder));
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

    /// Hashes all that can be learnt without reading a file.
    #[cfg(feature = "cache")]
    pub(crate) fn hash_list(&self, state: &mut impl std::hash::Hasher) {
        use std::hash::Hash;

        (&self.root, &self.folder, self.entries.len()).hash(state);
        self.entries.iter().for_each(|(name, entry)| (name, matches!(entry, Entry::Special)).hash(state));
    }

    /// Whether the file is there, or would be if links were followed.
    pub fn has(&self, name: &str) -> bool {
        let is_link = |(end, _)| matches!(self.entries.get(&name[..end]), Some(Entry::Special));
        self.entries.contains_key(name) || name.match_indices('/').any(is_link)
    }

    /// The name that a file of `other` has here, if both folders hold it.
    pub(super) fn same_file(&self, other: &Self, name: &str) -> Option<String> {
        let path = other.folder.as_ref()?.join(name);
        Some(slashed(path.strip_prefix(self.folder.as_ref()?).ok()?))
            .filter(|name| self.entries.contains_key(name))
    }

    /// A file that was probably meant to have this name.
    pub(super) fn lookalike(&self, name: &str) -> Option<&str> {
        self.names().find(|found| is_like(found, name))
    }

    /// Says that a mod lacks a file, and which was probably meant.
    pub(crate) fn lacks(&self, mod_name: &str, name: &str) -> String {
        let advice = match self.names().find(|found| found.to_lowercase() == name.to_lowercase()) {
            Some(found) => Some(format!("; letter case counts, so did you mean `{found}`?")),
            None => suggest(name, self.names()).map(|closest| format!("; did you mean `{closest}`?")),
        };
        format!("mod `{mod_name}` has no file `{name}`{}", advice.unwrap_or_default())
    }

    /// Fails unless the file can be read without following a link.
    pub(crate) fn refuse_link(&self, name: &str) -> Result<(), String> {
        if matches!(self.entries.get(name), Some(Entry::Special) | None) {
            Err(not_plain(name))
        } else {
            Ok(())
        }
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
        let bytes = self.read_entry(name);
        #[cfg(feature = "cache")]
        self.log.note(name, bytes.as_deref().ok());
        bytes
    }

    fn read_entry(&self, name: &str) -> Result<Vec<u8>, String> {
        // The size that a zip file claims cannot be trusted, so count what arrives.
        let mut bytes = Vec::new();
        let most = (self.size_limit as u64).saturating_add(1);
        let mut fill = |reader: &mut dyn Read, size: u64| {
            bytes.reserve(size.min(most) as usize);
            reader.take(most).read_to_end(&mut bytes)
        };
        let length = match self.entries.get(name) {
            Some(Entry::Embedded(content)) => fill(&mut (**content).as_ref(), 0),
            Some(Entry::OnDisk(path)) => {
                File::open(path).and_then(|file| fill(&mut &file, file.metadata()?.len()))
            }
            Some(Entry::Zipped(archive, index)) => {
                let mut archive = archive.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                archive
                    .by_index(*index)
                    .map_err(io::Error::from)
                    .and_then(|mut file| fill(&mut file, 0))
                    .map_err(name_packing)
            }
            Some(Entry::Special) | None => return Err(not_plain(name)),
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

fn not_plain(name: &str) -> String {
    format!("`{name}` is not a plain file, and links inside a mod are not followed")
}

/// Names a compression method that the zip crate lacks. Its own error has only the method's number.
fn name_packing(error: io::Error) -> io::Error {
    let Some(ZipError::CompressionMethodNotSupported(number)) =
        error.get_ref().and_then(|it| it.downcast_ref())
    else {
        return error;
    };
    let method = match number {
        9 => "Deflate64, which Windows uses for large files".into(),
        12 => "BZip2".into(),
        14 => "LZMA".into(),
        93 => "Zstandard".into(),
        95 => "XZ".into(),
        98 => "PPMd".into(),
        _ => format!("compression method {number}"),
    };
    io::Error::other(format!(
        "it is packed with {method}; unpack the mod, or pack it again with plain Deflate"
    ))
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
