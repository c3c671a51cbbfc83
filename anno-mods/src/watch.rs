//! Notices when mods change on disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use notify::event::{AccessKind, AccessMode};
use notify::{Config, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::loader::Loader;

/// Saving is often several writes, so a change counts once the files have been still this long.
const QUIET: Duration = Duration::from_millis(100);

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
    changes: Receiver<Instant>,
    /// When the latest change that has not been reported happened.
    pending: Option<Instant>,
}

impl<T> Loader<T> {
    /// Starts to watch the mods and libraries that are on disk. Call it before the first load, so
    /// that no change falls between the two.
    pub fn watch(&self) -> io::Result<Watcher> {
        let roots = self.settings.watched().map(std::path::absolute).collect::<io::Result<_>>()?;
        let (sender, changes) = mpsc::channel();
        let on_event = move |event: notify::Result<Event>| {
            // After an error, such as a full queue, anything may have changed.
            if event.map_or(true, |event| matters(&event)) {
                _ = sender.send(Instant::now());
            }
        };
        let watcher = RecommendedWatcher::new(on_event, Config::default().with_follow_symlinks(false));
        let mut watcher =
            Watcher { watcher: watcher.map_err(io::Error::other)?, roots, changes, pending: None };
        watcher.subscribe().map_err(io::Error::other)?;
        Ok(watcher)
    }
}

/// Loading reads the files, and editors and logs write others beside them; neither is a change.
fn matters(event: &Event) -> bool {
    let is_read =
        matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
    let may_load = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        !path.is_file() || ["lua", "json", "zip"].iter().any(|loaded| extension.eq_ignore_ascii_case(loaded))
    };
    !is_read && (event.need_rescan() || event.paths.iter().any(may_load))
}

impl Watcher {
    /// Whether the mods have changed since this last said so. It never blocks, so call it each frame.
    pub fn changed(&mut self) -> bool {
        self.pending = self.changes.try_iter().last().or(self.pending);
        let is_due = self.pending.take_if(|latest| latest.elapsed() >= QUIET).is_some();
        if is_due {
            // A folder may have been replaced, or a link added. If one is gone, the load says so.
            _ = self.subscribe();
        }
        is_due
    }

    /// Blocks until the mods have changed.
    pub fn wait(&mut self) {
        while !self.changed() {
            std::thread::sleep(QUIET / 4);
        }
    }

    fn subscribe(&mut self) -> notify::Result<()> {
        for root in &self.roots {
            watch(&mut self.watcher, root)?;
            // Modders link their working folder into the game's.
            for entry in fs::read_dir(root).into_iter().flatten().flatten() {
                let path = entry.path();
                if path.is_symlink() && (path.is_file() || path.join("info.json").exists()) {
                    watch(&mut self.watcher, &path)?;
                }
            }
        }
        Ok(())
    }
}

fn watch(watcher: &mut RecommendedWatcher, path: &Path) -> notify::Result<()> {
    let path = path.canonicalize().map_err(|error| notify::Error::io(error).add_path(path.into()))?;
    match path.parent() {
        // A zip file is replaced rather than changed, which only its folder notices.
        Some(folder) if path.is_file() => watcher.watch(folder, RecursiveMode::NonRecursive),
        _ => watcher.watch(&path, RecursiveMode::Recursive),
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("roots", &self.roots).finish_non_exhaustive()
    }
}
