//! `run --rollback N`: plays as a peer of a rollback game does when every guess of its has been wrong.

use anno_mods::{Diagnostic, Diagnostics};
use anno_play::{Checkpoint, Headless, Holds, Simulation};

/// After each tick, goes back `depth` ticks or to the first, and plays them again. Then it calls `show`.
///
/// It fails at the first tick that ends differently when it is played again.
pub(crate) fn play<G: Simulation<W, C>, W: Holds<C>, C>(
    play: &mut Headless<'_, G, W, C>,
    ticks: u64,
    depth: u64,
    show: &mut dyn FnMut(&mut Headless<'_, G, W, C>),
) -> Result<(), Diagnostics> {
    let (mut ring, place) = (Vec::new(), |tick: u64| (tick % depth) as usize);
    for tick in 0..ticks {
        ring.extend((tick < depth).then(Checkpoint::new));
        play.runtime.snapshot(W::__shown(&play.game, &play.world), &mut ring[place(tick)])?;
        play.tick()?;
        let (first, checksum) = ((tick + 1).saturating_sub(depth), play.checksum()?);
        play.runtime.rewind(W::__lent(&mut play.game, &mut play.world), &ring[place(first)])?;
        for again in first..=tick {
            play.runtime.snapshot(W::__shown(&play.game, &play.world), &mut ring[place(again)])?;
            play.tick()?;
        }
        if play.checksum()? != checksum {
            let (tick, first) = (tick + 1, first + 1);
            let error = Diagnostic::error(format!("tick {tick} ends differently when played again from tick {first}"))
                .help("look for a rule of the game's that follows the order of a query, or for a `skip` field; --check-sync names what the latter changes");
            return Err(Diagnostics::from(error).headed("a rollback would lose state"));
        }
        show(play);
    }
    Ok(())
}
