//! A game that follows the mods' files as they are edited, and goes on whatever is wrong with them.

use std::path::Path;

use anno::mods::{Diagnostics, Loader, Watcher};

use crate::Outcome;
use crate::data::{Data, Sprite, loader};
use crate::game::Event;
use crate::input::Keys;
use crate::peer::Peer;
use crate::screen::Screen;

/// A game on one machine, with its client scripts.
pub struct Live {
    loader: Loader<Data<Sprite>>,
    watcher: Watcher,
    pub(crate) peer: Peer<Sprite>,
    /// The first failure since the mods were last loaded.
    pub report: Option<Diagnostics>,
}

impl Live {
    /// Begins a game with the mods in `folder`.
    pub fn start(folder: &Path) -> Outcome<Self> {
        let loader = loader(folder);
        Ok(Self { watcher: loader.watch()?, peer: new_game(&loader)?, loader, report: None })
    }

    /// Begins again, unless the mods are broken.
    pub fn restart(&mut self) {
        self.report = new_game(&self.loader).map(|peer| self.peer = peer).err();
    }

    /// Reloads the mods if a file has been saved, and says whether one has. After a broken edit the old scripts go on.
    pub fn follow_edits(&mut self) -> bool {
        let is_edited = self.watcher.changed();
        if is_edited {
            self.report = self.loader.load().and_then(|mods| self.peer.reload(&mods.into_shared())).err();
        }
        is_edited
    }

    /// Plays one tick.
    pub fn tick(&mut self, input: [Keys; 2]) {
        let outcome = self.peer.tick(input);
        self.note(outcome);
    }

    /// Gives the client scripts the events since the last frame, and has them draw this one.
    pub fn draw(&mut self, screen: &mut Screen) {
        *screen = Screen { camera: screen.camera, ..Screen::default() };
        let Peer { runtime, game, world, .. } = &mut self.peer;
        let outcome = runtime.emit_to_client((game, world), screen, &Event::Draw);
        self.note(outcome);
    }

    fn note(&mut self, outcome: Result<(), Diagnostics>) {
        self.report = self.report.take().or(outcome.err());
    }
}

fn new_game(loader: &Loader<Data<Sprite>>) -> Result<Peer<Sprite>, Diagnostics> {
    let mut peer = Peer::start(&loader.load()?.into_shared())?;
    peer.runtime.start_client()?;
    Ok(peer)
}
