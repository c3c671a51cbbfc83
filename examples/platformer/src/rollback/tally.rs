//! Watches a [`Timeline`], to show what its rollbacks have undone and that they have left no trace. A real game needs none of it.

use std::collections::BTreeSet;
use std::fmt;

use anno::checksum::Checksum;
use anno::mods::Diagnostics;
use ggrs::GgrsRequest;
use hecs::Entity;

use super::timeline::{Config, Timeline};
use crate::Outcome;
use crate::autopilot::Recording;
use crate::data::{Mods, Sprite};
use crate::peer::Peer;

/// How often a peer has gone back, and what had happened in the ticks that it has undone.
#[derive(Debug, Default)]
pub struct Undone {
    /// How often it has gone back.
    pub rollbacks: usize,
    /// By how many ticks in all.
    pub ticks: usize,
    /// Entities that a rewind has removed.
    pub spawns: usize,
    /// Entities that a rewind has brought back.
    pub despawns: usize,
    /// Calls of timers in those ticks.
    pub timers: u64,
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rollbacks, ticks, spawns, despawns, timers } = self;
        write!(
            f,
            "{rollbacks} rollbacks undid {ticks} ticks, with {spawns} spawns, {despawns} despawns and {timers} timers"
        )
    }
}

pub(super) struct Tally {
    timeline: Timeline,
    /// For each tick that has not been undone, the checksum before it and the number of timers that it has fired.
    history: Vec<(Checksum, u64)>,
    undone: Undone,
}

impl Tally {
    pub(super) fn start(mods: &Mods<Sprite>) -> Result<Self, Diagnostics> {
        Ok(Self {
            timeline: Timeline::new(Peer::start(mods)?),
            history: Vec::new(),
            undone: Undone::default(),
        })
    }

    pub(super) fn fulfil(&mut self, request: &GgrsRequest<Config>) -> Result<(), Diagnostics> {
        match request {
            GgrsRequest::SaveGameState { .. } => self.timeline.fulfil(request)?,
            GgrsRequest::LoadGameState { frame, .. } => {
                let before = self.entities();
                self.timeline.fulfil(request)?;
                let (after, ticks) = (self.entities(), self.history.split_off(*frame as usize));
                self.undone.rollbacks += 1;
                self.undone.ticks += ticks.len();
                self.undone.spawns += before.difference(&after).count();
                self.undone.despawns += after.difference(&before).count();
                self.undone.timers += ticks.iter().map(|(_, timers)| timers).sum::<u64>();
            }
            GgrsRequest::AdvanceFrame { .. } => {
                let checksum = self.timeline.peer.checksum()?;
                self.timeline.peer.runtime.set_profiling(true);
                self.timeline.fulfil(request)?;
                let called = self.timeline.peer.runtime.profile().handlers.into_iter();
                let timers = called.filter(|handler| handler.role == "timer").map(|timer| timer.cost.calls);
                self.history.push((checksum, timers.sum()));
            }
        }
        Ok(())
    }

    fn entities(&self) -> BTreeSet<Entity> {
        self.timeline.peer.world.iter().map(|entity| entity.entity()).collect()
    }

    /// Fails unless each tick of the recording has begun with the same checksum here.
    pub(super) fn compare_with(self, recording: &Recording) -> Outcome<Undone> {
        for (tick, expected) in recording.checksums.iter().enumerate() {
            if self.history.get(tick).map(|(checksum, _)| checksum) != Some(expected) {
                return Err(
                    format!("after {tick} ticks, the game differs from one that never goes back").into()
                );
            }
        }
        Ok(self.undone)
    }
}
