//! The limits and choices of one read or write.

use crate::Catalog;
use crate::log::DEFAULT_MAX_PROBLEMS;

/// What a reader does with a key that its struct does not declare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownKeys {
    /// The read fails.
    #[default]
    Deny,
    /// The read succeeds, and [`Loaded::warnings`](crate::Loaded::warnings) lists the keys.
    Warn,
}

/// The limits and choices of one read or write. Every backend takes the same ones.
///
/// ```
/// use anno::{Options, Reflect, UnknownKeys};
///
/// #[derive(Reflect)]
/// struct Droid {
///     health: u32,
/// }
///
/// let options = Options::new().unknown_keys(UnknownKeys::Warn).max_depth(20);
/// let loaded = anno::json::from_str_with::<Droid>(r#"{"helth": 9}"#, &options)?;
/// assert_eq!(loaded.warnings.problems()[0].suggestion(), Some("health"));
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) max_depth: usize,
    pub(crate) max_stack: usize,
    pub(crate) max_values: usize,
    pub(crate) max_memory: usize,
    pub(crate) max_problems: usize,
    pub(crate) unknown_keys: UnknownKeys,
    pub(crate) link: bool,
    raw_tables: bool,
    pub(crate) is_from_script: bool,
    pub(crate) keeps_broken_values: bool,
    pub(crate) catalog: Option<Catalog>,
}

impl Options {
    /// The default limits, with unknown keys as errors and no linking.
    pub const fn new() -> Self {
        Self {
            max_depth: 100,
            max_stack: 1 << 20,
            max_values: 16_000_000,
            max_memory: 1 << 30,
            max_problems: DEFAULT_MAX_PROBLEMS,
            unknown_keys: UnknownKeys::Deny,
            link: false,
            raw_tables: false,
            is_from_script: false,
            keeps_broken_values: false,
            catalog: None,
        }
    }

    /// How deep tables may nest, reading or writing. The default is 100.
    pub const fn max_depth(mut self, levels: usize) -> Self {
        self.max_depth = levels;
        self
    }

    /// How much of the thread's stack one read or write may use. The default is 1 MiB.
    pub const fn max_stack(mut self, bytes: usize) -> Self {
        self.max_stack = bytes;
        self
    }

    /// How many table entries one read may visit. The default is 16 million.
    ///
    /// An entry counts each time it is looked at, as in a table that is used in two places.
    pub const fn max_values(mut self, count: usize) -> Self {
        self.max_values = count;
        self
    }

    /// How much memory one read may build: text, list items, map entries and boxes. The default is
    /// 1 GiB.
    pub const fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = bytes;
        self
    }

    /// How many errors, and how many warnings, a report keeps before it only counts them. The
    /// default is 100, and the least is 1.
    pub const fn max_problems(mut self, count: usize) -> Self {
        self.max_problems = if count == 0 { 1 } else { count };
        self
    }

    /// Whether an unknown key is an error, which is the default, or a warning.
    pub const fn unknown_keys(mut self, policy: UnknownKeys) -> Self {
        self.unknown_keys = policy;
        self
    }

    /// Whether to [`link`](crate::link()) the value too. One report then holds the read errors and
    /// the dangling references together, each at its path as it was typed.
    pub const fn link(mut self, link: bool) -> Self {
        self.link = link;
        self
    }

    /// Links each reference to prototypes that were loaded before, and refuses a name that they lack.
    /// A reference to a type that the catalog has no kind of stays unlinked.
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = Some(catalog);
        self
    }

    /// Whether a Lua table is read without the keys that it inherits through `__index`. By default
    /// those count, apart from functions, which are methods.
    pub const fn raw_tables(mut self, raw: bool) -> Self {
        self.raw_tables = raw;
        self
    }

    #[doc(hidden)]
    pub const fn reads_raw_tables(&self) -> bool {
        self.raw_tables
    }

    /// Reads what a running script has computed, which differs from a file in three ways:
    ///
    /// - A float that is too small for an `f32` is 0, since a value that decays gets there.
    /// - A unit such as `Watts` may be a bare number.
    /// - An object must be one that the game has given out, and not its data.
    #[doc(hidden)]
    pub const fn of_running_script(mut self) -> Self {
        self.is_from_script = true;
        self
    }

    /// Writes and reads any value that its type can hold, even one that breaks a rule, such as a NaN or a number
    /// outside its `range`. Reading gives a warning for each. Rust code can set such a value, and a snapshot of a
    /// program's state must keep it.
    ///
    /// Only the binary format can hold them all.
    #[doc(hidden)]
    pub const fn keep_broken_values(mut self) -> Self {
        self.keeps_broken_values = true;
        self
    }

    #[doc(hidden)]
    pub const fn keeps_broken_values(&self) -> bool {
        self.keeps_broken_values
    }

    /// `max_depth`, `max_stack`, `max_values` and `max_memory`, for a backend that buffers its input.
    #[doc(hidden)]
    pub const fn limits(&self) -> [usize; 4] {
        [self.max_depth, self.max_stack, self.max_values, self.max_memory]
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Measures the stack that a recursive walk has used since it began.
#[derive(Clone, Copy)]
pub struct StackGauge(usize);

impl StackGauge {
    /// Starts measuring at the caller's frame.
    #[inline]
    pub fn here() -> Self {
        let marker = 0_u8;
        Self((&raw const marker).addr())
    }

    /// The bytes of stack between that frame and the caller's.
    #[inline]
    pub fn used(self) -> usize {
        self.0.abs_diff(Self::here().0)
    }
}
