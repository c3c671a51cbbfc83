//! All that a game has to write for ggrs: its types, and an answer to each of its three requests.

use std::net::SocketAddr;

use anno::mods::Diagnostics;
use anno::runtime::Checkpoint;
use ggrs::{Frame, GgrsRequest, PredictRepeatLast};

use crate::data::Sprite;
use crate::input::Keys;
use crate::peer::Peer;

/// How many ticks ggrs may guess ahead, and so go back.
pub(super) const PREDICTION: usize = 8;

#[derive(Debug)]
pub(super) struct Config;

impl ggrs::Config for Config {
    type Input = Keys;
    type InputPredictor = PredictRepeatLast;
    /// The states stay in a ring of our own, so that their memory is used again.
    type State = ();
    type Address = SocketAddr;
}

/// A peer with its latest states.
pub(super) struct Timeline {
    pub(super) peer: Peer<Sprite>,
    ring: [Checkpoint; PREDICTION + 1],
}

impl Timeline {
    pub(super) fn new(peer: Peer<Sprite>) -> Self {
        Self { peer, ring: Default::default() }
    }

    pub(super) fn fulfil(&mut self, request: &GgrsRequest<Config>) -> Result<(), Diagnostics> {
        let Peer { runtime, game, world, .. } = &mut self.peer;
        let slot = |frame: Frame| frame as usize % (PREDICTION + 1);
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                runtime.snapshot((game, world), &mut self.ring[slot(*frame)])?;
                cell.save(*frame, None, Some(u64::from(runtime.checksum((game, world))?).into()));
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                runtime.rewind((game, world), &self.ring[slot(*frame)])?;
            }
            GgrsRequest::AdvanceFrame { inputs } => self.peer.tick([inputs[0].0, inputs[1].0])?,
        }
        Ok(())
    }
}
