//! All that the control scripts have, as plain data: to hash, to save, to compare, and to give to other scripts.
//!
//! The sandbox walks the scripts' objects, and gives an [`Image`] of them as they were after loading and as they are
//! now. A restore loads the scripts again, [matches](matching) the saved objects with the fresh ones by their names, and
//! [plans](plan) what becomes of each.

mod comparison;
mod dump;
mod graph;
mod handle;
mod hash;
mod matching;
mod plan;
mod positions;
mod progress;
mod resets;
mod routes;
pub(crate) mod version_1;

use std::borrow::Cow;
use std::collections::BTreeMap;

use anno_derive::Reflect;
use anno_sandbox::__private::heap::Image;
pub(crate) use comparison::{between, first_difference};
pub(crate) use graph::Graph;
pub(crate) use handle::Handle;
pub(crate) use hash::{LoadedHash, StateHasher};
pub(crate) use plan::{Loss, Plan};
pub(crate) use progress::{Agenda, PENDING, Progress, SETTING_CHANGED, Task, Trigger};
pub(crate) use resets::{Reset, Scope};
pub(crate) use routes::Routes;

/// A report gives the names and paths of no more losses or variables than these, since a forged save can have millions.
pub(crate) const MOST_NAMED: usize = 1000;

/// The scripts' state.
pub(crate) struct State<'a> {
    pub(crate) notes: Notes,
    /// The two runs of bytes of an [`Image`].
    pub(crate) loaded: Cow<'a, [u8]>,
    pub(crate) played: Cow<'a, [u8]>,
}

/// What an image does not say. Saves hold this type.
#[derive(Clone, Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Notes {
    /// By the name of each mod that has a `control.lua`.
    pub(crate) mods: BTreeMap<String, ModNotes>,
    /// A hash of the scripts that loaded, the data and the startup settings.
    pub(crate) fingerprint: Option<u64>,
    /// A hash of the text of each file that has run, by its source, such as `@__base__/control.lua`.
    pub(crate) files: BTreeMap<String, u64>,
    /// What each entity, view and object of the game's stands for, by its number in the image.
    pub(crate) handles: BTreeMap<u32, Handle>,
    /// Only in a save, the values of those objects: for each name of a type, a list in the binary format.
    pub(crate) objects: BTreeMap<String, Vec<u8>>,
    pub(crate) progress: Progress,
}

#[derive(Clone, PartialEq, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct ModNotes {
    pub(crate) is_off: bool,
    /// The state of its `math.random`.
    pub(crate) random: i64,
}

impl State<'_> {
    /// `None` for bytes that no walk has written.
    pub(crate) fn image(&self) -> Option<Image<'_>> {
        let image = Image::read(&self.loaded, &self.played)?;
        self.notes.handles.keys().all(|object| (*object as usize) < image.now.len()).then_some(image)
    }
}
