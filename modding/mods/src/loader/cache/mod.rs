//! Keeps the result of a load in a file, so that the next one need not run the data scripts.
//!
//! The mods are found and their settings resolved as always. Then the file is used only if its [`key`] is the
//! same, and each file that the scripts read still has the same bytes. Times of change are never trusted.

mod file;
mod key;

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::{Options, Reflect, context};
use file::Record;

use super::explain::options;
use super::pipeline::{Built, apply_rules, build};
use super::{Loader, Rule};
use crate::config::{Cache, Config};
use crate::packages::Assets;
use crate::report::{Diagnostic, Diagnostics};
use crate::run::{Plan, Root, loading_thread};

/// A load whose scripts print more bytes than this is not kept.
const MOST_PRINTED: usize = 16 << 20;

impl<T> Loader<T> {
    /// Keeps the data in `file`, and takes it from there for as long as nothing that it was made from has changed.
    ///
    /// The loader sees changes to the mods, the settings, the types and its own options. It cannot see those to
    /// your Rust code, such as a [`setup`](Self::setup) step or a stand-in's conversion. So `version` must
    /// change whenever that may have: the number or the commit of the build is a good one.
    ///
    /// A file that is stale or damaged is replaced. If none can be written, the load has a note that says why.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    /// # #[derive(anno::Reflect)] struct Data { size: anno::Prototypes<u8> }
    /// # let folder = tempfile::tempdir()?;
    /// # let cache_folder = folder.path();
    ///
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("data.lua", "data.size.gear = 7"),
    /// ]);
    /// let loader = Loader::<Data>::new().source(base).cache(cache_folder.join("mods.cache"), "build 1041");
    /// assert!(!loader.load()?.is_from_cache());
    /// assert!(loader.load()?.is_from_cache());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cache(mut self, file: impl Into<PathBuf>, version: impl Into<String>) -> Self {
        self.config.cache = Some(Cache { file: file.into(), version: version.into() });
        self
    }
}

/// As [`build`], from the cache if that is fresh. Otherwise a good result is written there.
pub(super) fn fetch_or_build<T: Reflect + Send>(
    cache: &Cache,
    plan: &Arc<Plan>,
    rules: &[Arc<Rule<T>>],
) -> Result<Built<T>, Diagnostics> {
    let (key, fetched) = on_loading_thread(|| {
        let key = key::of(plan, T::SHAPE, &cache.version);
        (key, fetch(cache, key, plan, rules))
    })?;
    if let Some((built, prints)) = fetched {
        prints.iter().for_each(|(mod_name, text)| (plan.config.print)(mod_name, text));
        return Ok(built);
    }

    let prints = Arc::new(Mutex::new(Prints::default()));
    plan.set.packages.iter().for_each(|package| package.files.begin_log());
    let mut built = build(&with_prints_kept::<T>(plan, prints.clone()), rules)?;
    let reads = plan.set.packages.iter().map(|package| package.files.end_log()).collect();
    let Some(data) = built.data.as_mut().filter(|_| built.diagnostics.error_count() == 0) else {
        return Ok(built);
    };
    let prints = std::mem::take(&mut *prints.lock().unwrap_or_else(PoisonError::into_inner));
    let (diagnostics, findings) = (built.diagnostics.clone(), built.findings.clone());
    let record = Record { key, reads, prints: prints.kept, diagnostics, findings };
    let stored = match prints.bytes {
        ..=MOST_PRINTED => on_loading_thread(move || store(cache, plan, &record, data))?,
        _ => Err("the scripts print too much".into()),
    };
    if let Err(reason) = stored {
        let note =
            Diagnostic::informing(format!("the cache `{}` is not written: {reason}", cache.file.display()));
        built.diagnostics = built.diagnostics.and(note.into());
    }
    Ok(built)
}

/// Reading and writing need as much stack here as they do after the scripts.
fn on_loading_thread<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R, Diagnostic> {
    std::thread::scope(|scope| {
        let thread = loading_thread().spawn_scoped(scope, work);
        let thread = thread
            .map_err(|error| Diagnostic::error(format!("cannot start a thread for the cache: {error}")))?;
        Ok(thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// Each mod's name with what it printed.
type Printed = Vec<(String, String)>;

#[derive(Default)]
struct Prints {
    kept: Printed,
    /// This also counts what was not kept.
    bytes: usize,
}

/// The same plan, which also copies what its scripts print to `prints`.
fn with_prints_kept<T: Reflect>(plan: &Plan, prints: Arc<Mutex<Prints>>) -> Arc<Plan> {
    let pass_on = plan.config.print.clone();
    let print = move |mod_name: &str, text: &str| {
        pass_on(mod_name, text);
        let mut prints = prints.lock().unwrap_or_else(PoisonError::into_inner);
        prints.bytes = prints.bytes.saturating_add(size_of::<[String; 2]>() + mod_name.len() + text.len());
        if prints.bytes <= MOST_PRINTED {
            prints.kept.push((mod_name.into(), text.into()));
        }
    };
    Arc::new(Plan {
        config: Config { print: Arc::new(print), ..plan.config.clone() },
        set: plan.set.clone(),
        root: Root::of(T::SHAPE),
        set_up_kinds: Vec::new(),
        settings: plan.settings.clone(),
    })
}

fn fetch<T: Reflect>(
    cache: &Cache,
    key: u128,
    plan: &Plan,
    rules: &[Arc<Rule<T>>],
) -> Option<(Built<T>, Printed)> {
    // Reading a pipe would wait for ever.
    let bytes = cache.file.is_file().then(|| std::fs::read(&cache.file))?.ok()?;
    let (record, data) = file::parse(&bytes)?;
    let mut packages = plan.set.packages.iter().zip(&record.reads);
    if record.key != key || !packages.all(|(package, reads)| package.files.are_unchanged(reads)) {
        return None;
    }
    let data = decode(plan, data).ok()?;
    // The lines of the findings are in the record, so they hold only if the rules find the same again.
    let findings = apply_rules(&data, rules).into_diagnostics();
    let (is_same, diagnostics) = (findings == record.findings, record.diagnostics);
    is_same.then(|| (Built { data: Some(data), diagnostics, findings, is_from_cache: true }, record.prints))
}

/// `data` is borrowed mutably only because it need not be `Sync`.
fn store<T: Reflect>(cache: &Cache, plan: &Plan, record: &Record, data: &mut T) -> Result<(), String> {
    let unfit = |report: anno_core::Report| format!("the data does not read back as it is written\n{report}");
    let encode = |data: &T| anno_binary::__private::to_vec_in_own_order(data, &limits(plan)).map_err(unfit);
    let bytes = encode(data)?;
    let again: T = decode(plan, &bytes).map_err(unfit)?;
    if encode(&again)? != bytes || anno_checksum::of(&again) != anno_checksum::of(data) {
        let differences = anno_core::diff(data, &again);
        let first = differences.first().map(|difference| format!("\n{difference}")).unwrap_or_default();
        return Err(format!("the data does not read back as it is written{first}"));
    }
    file::write(&cache.file, record, &bytes).map_err(|error| error.to_string())
}

/// Reads and links the data, with every validator and every check of a file's path.
fn decode<T: Reflect>(plan: &Plan, bytes: &[u8]) -> Result<T, anno_core::Report> {
    let read = || anno_binary::from_slice_with(bytes, &limits(plan));
    context::provide(Rc::new(Assets::new(plan.set.clone())), read).map(|loaded| loaded.value)
}

/// What the scripts built was within the limits. Written out it is larger, since it then has every default.
fn limits(plan: &Plan) -> Options {
    options(plan).max_depth(usize::MAX).max_values(usize::MAX).max_memory(usize::MAX)
}
