//! What a game decides about a save that does not fit it.

use std::fmt;

use anno_core::Options;

/// A prototype that a save names, and that no mod has or renames.
#[derive(Clone, Copy, Debug)]
pub struct Gone<'a> {
    pub(super) kinds: &'a [&'a str],
    pub(super) name: &'a str,
}

impl<'a> Gone<'a> {
    /// The kinds that it was looked for in. There are several if the reference is to a family.
    pub fn kinds(&self) -> &'a [&'a str] {
        self.kinds
    }

    /// Its name, after any renames.
    pub fn name(&self) -> &'a str {
        self.name
    }
}

/// What becomes of the references to a prototype that is [gone](Gone).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// The save is not restored.
    Refuse,
    /// Each goes, with the least that must go with it: the nearest `Option`, item or entry around it.
    Drop,
    /// They lead to the prototype of this name.
    Replace(String),
}

type Decide<'a> = Box<dyn FnMut(Gone<'_>) -> Remedy + 'a>;

/// The choices for [`Runtime::restore_with`](crate::Runtime::restore_with) and
/// [`Runtime::reload_with`](crate::Runtime::reload_with).
///
/// ```
/// use anno::runtime::{Remedy, RestoreOptions};
///
/// let options = RestoreOptions::new().when_gone(|gone| match gone.kinds() {
///     ["item"] => Remedy::Replace("scrap".into()),
///     _ => Remedy::Drop,
/// });
/// ```
#[derive(Default)]
#[must_use]
pub struct RestoreOptions<'a> {
    pub(super) when_gone: Option<Decide<'a>>,
    pub(crate) read_options: Options,
    pub(crate) refuses_broken_rules: bool,
}

impl<'a> RestoreOptions<'a> {
    /// Refuses a save of which anything but a removed mod's `storage` would be lost.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has `decide` asked once about each prototype that is gone. With this, two keys of a map may also become one,
    /// which loses the value of one, and a reload may drop the `storage` of a mod that is gone.
    pub fn when_gone(mut self, decide: impl FnMut(Gone<'_>) -> Remedy + 'a) -> Self {
        self.when_gone = Some(Box::new(decide));
        self
    }

    pub(crate) fn allows_losses(&self) -> bool {
        self.when_gone.is_some()
    }

    /// Refuses a save in which a value breaks a rule, such as its `range`, in place of restoring it with a warning. It
    /// is for a save from a peer, in a game that relies on those rules.
    pub fn refuse_broken_rules(mut self) -> Self {
        self.refuses_broken_rules = true;
        self
    }

    /// The options for reading the game's state and the world. With `UnknownKeys::Warn`, a field or a component that
    /// the game no longer has is listed as lost, and is no error.
    pub fn read_options(mut self, options: Options) -> Self {
        self.read_options = options;
        self
    }
}

impl fmt::Debug for RestoreOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RestoreOptions").field("read_options", &self.read_options).finish_non_exhaustive()
    }
}
