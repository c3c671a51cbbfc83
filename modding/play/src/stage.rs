//! The places through which scripts and the game's functions reach what one call has borrowed.

use std::sync::Arc;

use anno_core::api::Api;
use anno_lua::__private::Loan;
use anno_lua::api::Functions;
use anno_mods::{Diagnostic, Diagnostics};

use crate::controls::Controls;
use crate::lending::WorldOrNone;
use crate::{SCRIPTS_FAILED, set_up_failed};

/// It lasts as long as its runtime, while each reload brings new [`Controls`].
pub(crate) struct Stage<G: Api, W: WorldOrNone> {
    pub(crate) functions: Functions<G>,
    pub(crate) scripts: W::__Scripts,
    /// The scripts that are running. During a reload those are the new ones.
    pub(crate) controls: Arc<Loan<Controls>>,
}

impl<G: Api, W: WorldOrNone> Stage<G, W> {
    /// Does `work`, in which the scripts can use the game and the world.
    ///
    /// It fails with the error of `work` and of each handler that has failed meanwhile, however deep.
    #[inline]
    pub(crate) fn perform<R>(
        &self,
        controls: &Controls,
        (game, world): (&mut G, &mut W),
        work: impl FnOnce() -> Result<R, Diagnostic>,
    ) -> Result<R, Diagnostics> {
        world
            .__lend(&self.scripts, || self.perform_in_lent_world(controls, game, work))
            .map_err(set_up_failed)?
    }

    /// As [`perform`](Self::perform), for a caller that has lent the world already.
    #[inline]
    pub(crate) fn perform_in_lent_world<R>(
        &self,
        controls: &Controls,
        game: &mut G,
        work: impl FnOnce() -> Result<R, Diagnostic>,
    ) -> Result<R, Diagnostics> {
        controls
            .with_failures(self.lend(controls, game, work))
            .map_err(|report| report.headed(SCRIPTS_FAILED))
    }

    /// Lends the game and the controls for one call. The failures of handlers stay noted.
    #[inline]
    pub(crate) fn lend<R>(&self, controls: &Controls, game: &mut G, work: impl FnOnce() -> R) -> R {
        controls.timeline.advance(false);
        self.controls.lend_to_read(controls, || self.functions.lend_with_host(game, self, work))
    }
}
