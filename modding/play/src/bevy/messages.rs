//! What a Bevy game and its runtime say to each other.

use std::fmt;
use std::sync::Arc;

use anno_mods::{Diagnostics, LoadedMods};
use bevy_ecs::message::Message;

use crate::Save;

/// An event for the scripts. It waits until the runtime next runs, however many frames that takes.
///
/// The runtime takes these messages away, so no other system can rely on reading them.
#[derive(Clone, Debug)]
pub struct Emit<E>(pub E);

/// An event that has `writable` fields, as its handlers have left it. Each that the scripts get comes back once and in order, even
/// if a handler has failed.
#[derive(Clone, Debug)]
pub struct Answer<E>(pub E);

/// Work for the end of this frame, which is between two ticks. It is done even while the runtime's schedule does not run.
/// Each gets a [`RuntimeReport`].
#[non_exhaustive]
pub enum RuntimeRequest<D> {
    /// Begins a new game with the world and the game's state as they are. Events that wait for a running game are dropped.
    Start,
    /// Saves the game's state, the world and the scripts.
    Save,
    /// Goes on from a save. Events and answers that are still waiting belong to the old game, and are dropped.
    Restore(Save),
    /// Goes on with these mods, and makes their data the `GameData`. If the start has failed, this starts the game.
    Reload(LoadedMods<Arc<D>>),
}

/// What has come of a [`RuntimeRequest`], or of running the scripts.
#[derive(Debug)]
#[non_exhaustive]
pub enum RuntimeReport {
    /// A new game has begun.
    Started,
    /// The game has been saved.
    Saved(Save),
    /// A save has been restored, with these warnings and notes.
    Restored(Diagnostics),
    /// The mods have been reloaded, with these warnings and notes.
    Reloaded(Diagnostics),
    /// The start or a request has failed, and has changed nothing.
    Refused(Diagnostics),
    /// Scripts have failed during play. The others have run.
    Failed(Diagnostics),
}

impl<E: Send + Sync + 'static> Message for Emit<E> {}
impl<E: Send + Sync + 'static> Message for Answer<E> {}
impl<D: Send + Sync + 'static> Message for RuntimeRequest<D> {}
impl Message for RuntimeReport {}

impl<D> fmt::Debug for RuntimeRequest<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "Start",
            Self::Save => "Save",
            Self::Restore(_) => "Restore(..)",
            Self::Reload(_) => "Reload(..)",
        })
    }
}
