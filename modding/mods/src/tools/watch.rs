//! Notices when mods change on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use notify::event::{AccessKind, AccessMode};
use notify::{Config, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use walkdir::{DirEntry, WalkDir};

use crate::packages::is_clutter;
use crate::{Content, Loader};

/// Saving is often several writes, so a change counts once the files have been still this long.
const QUIET: Duration = Duration::from_millis(100);
/// A write to a file with one of these extensions is a change, as is one to a description or a content file.
const LOADED: [&str; 3] = ["lua", "json", "zip"];
/// Editors and logs leave these about. Any other file may be an asset, so its coming or going is a change.
const SCRATCH: [&str; 9] = ["", "txt", "md", "log", "tmp", "bak", "swp", "swx", "lock"];

/// Says when to [`reload`](Loader::reload). It watches until it is dropped.
///
/// ```no_run
/// # use anno::mods::{Loader, Source};
/// # #[derive(anno::Reflect)] struct Data {}
/// let loader = Loader::<Data>::new().source(Source::all_in("mods"));
/// let mut watcher = loader.watch()?;
/// let mut loaded = loader.load()?;
/// loop {
///     if watcher.changed() {
///         match loader.reload(&mut loaded) {
///             Ok(differences) => differences.iter().for_each(|difference| println!("{difference}")),
///             Err(report) => eprintln!("{report}"), // `loaded` is as it was.
///         }
///     }
///     // Run a frame with `loaded.data`.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    watcher: RecommendedWatcher,
    roots: Vec<PathBuf>,
    /// The roots and the mods that are linked into them, as the system names them in events.
    watched: Vec<PathBuf>,
    /// The name of the file that makes a folder a mod.
    description: String,
    /// Which files of a mod hold prototypes.
    content: Option<Content>,
    /// The files that were there when the mods last changed.
    names: BTreeSet<PathBuf>,
    events: Receiver<(Instant, notify::Result<Event>)>,
    /// When the latest event that has not been dealt with came.
    pending: Option<Instant>,
    /// Whether one of those events was a write to a file that is loaded.
    is_written: bool,
}

impl<T> Loader<T> {
    /// Starts to watch the mods and libraries that are on disk. Call it before the first load, so
    /// that no change falls between the two.
    pub fn watch(&self) -> io::Result<Watcher> {
        let roots: Vec<_> = self.config.watched().map(std::path::absolute).collect::<io::Result<_>>()?;
        for root in &roots {
            root.metadata()
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", root.display())))?;
        }
        let (sender, events) = mpsc::channel();
        let on_event = move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(is_read) {
                _ = sender.send((Instant::now(), event));
            }
        };
        let watcher = RecommendedWatcher::new(on_event, Config::default().with_follow_symlinks(false));
        let (watcher, watched, names) = (watcher.map_err(io::Error::other)?, Vec::new(), BTreeSet::new());
        let mut watcher = Watcher {
            watcher,
            roots,
            description: self.config.describer.file.clone(),
            content: self.config.content.clone(),
            watched,
            names,
            events,
            pending: None,
            is_written: false,
        };
        watcher.subscribe().map_err(io::Error::other)?;
        watcher.names = watcher.list_files();
        Ok(watcher)
    }
}

fn is_read(event: &Event) -> bool {
    matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|known| path.extension().unwrap_or_default().eq_ignore_ascii_case(known))
}

impl Watcher {
    /// Whether the mods have changed since this last said so. It never blocks, so call it each frame.
    pub fn changed(&mut self) -> bool {
        while let Ok((time, event)) = self.events.try_recv() {
            // After an error, such as a full queue, anything may have changed.
            let paths = event.ok().filter(|event| !event.need_rescan()).map(|event| event.paths);
            let any = |test: &dyn Fn(&Path) -> bool| {
                paths.as_ref().is_none_or(|it| it.iter().any(|path| test(path)))
            };
            self.is_written |= any(&|path| self.is_in_a_mod(path) && self.is_loaded(path));
            if any(&|path| self.is_in_a_mod(path) || self.watched.iter().any(|root| root.starts_with(path))) {
                self.pending = Some(time);
            }
        }
        if self.pending.take_if(|latest| latest.elapsed() >= QUIET).is_none() {
            return false;
        }
        // A folder may have come back, or a link been added. If one is gone, the load says so.
        _ = self.subscribe();
        // An event does not say whether what was removed was a mod's folder or an editor's scratch file.
        let names = self.list_files();
        std::mem::take(&mut self.is_written) | (std::mem::replace(&mut self.names, names) != self.names)
    }

    /// Blocks until the mods have changed.
    pub fn wait(&mut self) {
        while !self.changed() {
            std::thread::sleep(QUIET / 4);
        }
    }

    fn is_in_a_mod(&self, path: &Path) -> bool {
        let mut insides = self.watched.iter().filter_map(|root| path.strip_prefix(root).ok());
        insides.any(|inside| !inside.iter().any(|part| is_clutter(&part.to_string_lossy())))
    }

    /// Whether a load reads this file, if it is in a mod.
    fn is_loaded(&self, path: &Path) -> bool {
        // Which folder on the way is the mod's own is not known here, so each is tried.
        let mut within_mod = path
            .ancestors()
            .filter_map(|folder| path.strip_prefix(folder).ok())
            .map(|inside| inside.to_string_lossy().replace('\\', "/"));
        has_extension(path, &LOADED)
            || within_mod.any(|name| {
                name == self.description || self.content.as_ref().is_some_and(|it| it.holds(&name))
            })
    }

    /// The roots that exist, and the files in them that a mod may use.
    fn list_files(&self) -> BTreeSet<PathBuf> {
        let is_kept =
            |entry: &DirEntry| entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy());
        let entries =
            self.watched.iter().flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_kept));
        let may_matter = |entry: &DirEntry| {
            let is_scratch =
                has_extension(entry.path(), &SCRATCH) || entry.path().to_string_lossy().ends_with(['~', '#']);
            entry.depth() == 0
                || entry.path_is_symlink()
                || !entry.file_type().is_dir() && (!is_scratch || self.is_loaded(entry.path()))
        };
        entries.flatten().filter(may_matter).map(DirEntry::into_path).collect()
    }

    /// Watches all that exists now. Gives the first failure, but goes on after it.
    fn subscribe(&mut self) -> notify::Result<()> {
        // Modders link their working folder into the game's.
        let entries = self.roots.iter().flat_map(|root| fs::read_dir(root).into_iter().flatten().flatten());
        let links =
            entries.filter_map(|entry| Some(entry.path().parent()?.join(entry.path().read_link().ok()?)));
        let links = links.filter(|target| !target.is_dir() || target.join(&self.description).exists());
        self.watched = self.roots.iter().cloned().chain(links).map(|path| resolved(&path)).collect();
        // The system drops the watch of a folder that is removed, and only its parent sees it come back.
        let parents = self.watched.iter().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir()));
        for parent in parents
            .filter(|parent| !self.watched.iter().any(|root| root.is_dir() && parent.starts_with(root)))
        {
            // The game may have no right to look there, which costs only that.
            _ = self.watcher.watch(parent, RecursiveMode::NonRecursive);
        }
        let folders = self.watched.iter().filter(|path| path.is_dir());
        let outcomes: Vec<_> =
            folders.map(|folder| self.watcher.watch(folder, RecursiveMode::Recursive)).collect();
        outcomes.into_iter().collect()
    }
}

/// A path with the links resolved in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let through = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.iter().chain(rest).collect())
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.into())
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("roots", &self.roots).finish_non_exhaustive()
    }
}
