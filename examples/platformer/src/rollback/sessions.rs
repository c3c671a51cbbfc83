//! Plays a recording's input through each of ggrs's two sorts of session.

use std::time::{Duration, Instant};

use ggrs::{DesyncDetection, GgrsError, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};

use super::loopback::Loopback;
use super::tally::{Tally, Undone};
use super::timeline::{Config, PREDICTION};
use crate::Outcome;
use crate::autopilot::Recording;
use crate::data::{Mods, Sprite};

/// The session over UDP takes a few seconds, and fails after this long.
const TIME_LIMIT: Duration = Duration::from_secs(120);

fn builder() -> SessionBuilder<Config> {
    SessionBuilder::new().with_max_prediction_window(PREDICTION)
}

/// In each frame, ggrs goes back some ticks, plays them again and compares the checksums.
pub fn sync_test(mods: &Mods<Sprite>, recording: &Recording) -> Outcome<Undone> {
    let mut session = builder().with_check_distance(PREDICTION - 1).start_synctest_session()?;
    let mut tally = Tally::start(mods)?;
    for [first, second] in &recording.inputs {
        session.add_local_input(0, *first)?;
        session.add_local_input(1, *second)?;
        session.advance_frame()?.iter().try_for_each(|request| tally.fulfil(request))?;
    }
    tally.compare_with(recording)
}

/// Two peers play a player each, and hear of the other's input only some ticks later.
pub fn over_udp(mods: &Mods<Sprite>, recording: &Recording) -> Outcome<[Undone; 2]> {
    let [first, second] = Loopback::pair()?;
    let mut peers = [UdpPeer::new(mods, 0, first)?, UdpPeer::new(mods, 1, second)?];
    let deadline = Instant::now() + TIME_LIMIT;
    while peers.iter().any(|peer| !peer.has_confirmed(recording.inputs.len())) {
        if Instant::now() > deadline {
            return Err(format!("the session has not ended after {TIME_LIMIT:?}").into());
        }
        // Both set off in the same frame, so that each has to guess as much as the other.
        if peers.iter().all(|peer| peer.session.current_state() == SessionState::Running) {
            peers.iter_mut().try_for_each(|peer| peer.frame(recording))?;
        } else {
            peers.iter_mut().for_each(|peer| peer.session.poll_remote_clients());
        }
    }
    let [first, second] = peers.map(|peer| peer.tally.compare_with(recording));
    Ok([first?, second?])
}

struct UdpPeer {
    player: usize,
    session: P2PSession<Config>,
    tally: Tally,
}

impl UdpPeer {
    fn new(mods: &Mods<Sprite>, player: usize, socket: Loopback) -> Outcome<Self> {
        let session = builder()
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(socket.other), 1 - player)?
            .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
            .with_disconnect_timeout(TIME_LIMIT)
            .start_p2p_session(socket)?;
        Ok(Self { player, session, tally: Tally::start(mods)? })
    }

    fn has_confirmed(&self, ticks: usize) -> bool {
        usize::try_from(self.session.confirmed_frame()).is_ok_and(|frame| frame >= ticks)
    }

    fn frame(&mut self, recording: &Recording) -> Outcome {
        let input = recording.inputs.get(self.session.current_frame() as usize);
        self.session.add_local_input(self.player, input.map_or(0, |input| input[self.player]))?;
        match self.session.advance_frame() {
            // This peer is too far ahead, and waits for a frame.
            Err(GgrsError::PredictionThreshold) => {}
            requests => requests?.iter().try_for_each(|request| self.tally.fulfil(request))?,
        }
        let is_fatal =
            |event: &_| matches!(event, GgrsEvent::DesyncDetected { .. } | GgrsEvent::Disconnected { .. });
        self.session.events().find(is_fatal).map_or(Ok(()), |event| Err(format!("{event:?}").into()))
    }
}
