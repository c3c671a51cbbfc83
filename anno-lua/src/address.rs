//! The place in a Rust value that a view names: an origin, one of its values, and a path into that.
//!
//! A view holds no pointer into the value. It follows its address again at each use.

use std::sync::Arc;

use anno_core::__private::edit::{Place, inspect_with};
use anno_core::{Path, Problem, ProblemKind, Report, Segment};
use mlua::{Error, Result};

use crate::origin::{Origin, Root, owner_gave_nothing};

/// The longest path of a view, which is also the reader's default depth limit.
/// Without it a script could grow a recursive type past the stack's size.
pub(crate) const MAX_DEPTH: usize = 100;

/// What scripts have done to a view's place since the view was taken, from mildest to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Staleness {
    /// Nothing.
    Untouched,
    /// It was given a new value. The view shows that one, but cannot be assigned anywhere.
    Replaced,
    /// Its value was taken out or moved away. The view cannot be used at all.
    Removed,
}

#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) origin: Arc<Origin>,
    pub(crate) root: Root,
    pub(crate) path: Path,
    /// Whether the path ends at a prototype, whose name is then its last step.
    pub(crate) is_prototype: bool,
    pub(crate) staleness: Staleness,
}

impl Address {
    pub(crate) fn of_root(origin: Arc<Origin>, root: Root) -> Self {
        Self { origin, root, path: Path::default(), is_prototype: false, staleness: Staleness::Untouched }
    }

    /// Another place in the same value.
    pub(crate) fn with_path(&self, path: Path) -> Self {
        Self { path, ..Self::of_root(self.origin.clone(), self.root) }
    }

    pub(crate) fn child(&self, key: Segment<'_>) -> Result<Self> {
        if self.path.segments().len() >= MAX_DEPTH {
            let message = format!("a view cannot go deeper than the limit of {MAX_DEPTH} levels");
            return Err(self.error(Problem::new(ProblemKind::Limit, message).into()));
        }
        Ok(self.with_path(self.segments(&[key]).into_iter().collect()))
    }

    /// This path, followed by `rest`.
    pub(crate) fn segments<'a>(&'a self, rest: &[Segment<'a>]) -> Vec<Segment<'a>> {
        self.path.segments().chain(rest.iter().copied()).collect()
    }

    /// Shows `see` what stands here now.
    pub(crate) fn look<R>(&self, see: impl FnOnce(&Place<'_>) -> R) -> Result<R> {
        self.check_not_removed()?;
        let (mut see, mut result, path) = (Some(see), None, self.segments(&[]));
        self.origin.with_set_orders(|sets| {
            let mut inspect =
                |root: &_| result = see.take().map(|see| inspect_with(root, &path, 1, sets, see));
            self.origin.read(self.root, &mut inspect)
        })?;
        result.ok_or_else(owner_gave_nothing)?.map_err(|report| self.error(report))
    }

    pub(crate) fn check_not_removed(&self) -> Result<()> {
        if self.staleness != Staleness::Removed {
            return Ok(());
        }
        // A store knows better whether the component or its whole entity is gone.
        self.origin.read(self.root, &mut |_| {})?;
        Err(Error::runtime(format!(
            "{}: the value that this view showed has been removed or moved; to keep one, copy it first by \
            calling the view",
            self.full_path(&[])
        )))
    }

    /// Whether both name the same Rust value.
    pub(crate) fn is(&self, other: &Self) -> Result<bool> {
        let identity =
            |place: &Place<'_>| (std::ptr::from_ref(place.value()).addr(), place.value().shape().id());
        // A stand-in has no lasting address, and neither values of no size nor an enum's parts have
        // one of their own. So the roots are compared by address, and the rest by path.
        let root = |address: &Self| address.with_path(Path::default()).look(identity);
        let both_exist = self.staleness != Staleness::Removed && other.staleness != Staleness::Removed;
        Ok(both_exist && self.path == other.path && root(self)? == root(other)?)
    }

    /// The error for a report whose paths start at the root.
    #[cold]
    pub(crate) fn error(&self, report: Report) -> Error {
        Error::external(report.under(&self.origin.path(self.root)))
    }

    /// The path of a message about `rest` within this place.
    pub(crate) fn full_path(&self, rest: &[Segment<'_>]) -> Path {
        self.origin.path(self.root).segments().chain(self.segments(rest)).collect()
    }

    pub(crate) fn prototype_name(&self) -> Option<&str> {
        match self.path.segments().next_back() {
            Some(Segment::Name(name)) if self.is_prototype => Some(name),
            _ => None,
        }
    }
}
