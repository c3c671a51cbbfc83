//! The game's ways into the running scripts: events, the functions that prototypes name, and changes of settings.

use anno_core::api::Api;
use anno_core::{Reflect, Report};
use anno_lua::__private::Payload;
use anno_lua::mlua::Value;
use anno_mods::{Diagnostic, Diagnostics};

use crate::controls::{Role, Sent};
use crate::{Handler, Play, Runtime, SCRIPTS_FAILED, WorldOrNone, in_play, set_up_failed};

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// Calls the handlers of an event in load order, each with a table of its own that holds the variant's fields. After
    /// those of the variant that is marked `tick` come the timers that are due.
    ///
    /// One that fails does not keep the later ones from running. The report has an error for each that did.
    #[inline]
    pub fn emit(&mut self, game: W::Lent<'_, G>, event: &E) -> Result<(), Diagnostics> {
        self.send(W::__split(game), Sent::Told(event))
    }

    /// As [`emit`](Self::emit), for an event with fields that are marked `writable`. Each handler finds them as the one
    /// before has left them, and they end up in `event`.
    ///
    /// A wrong value is the error of the mod that has set it. The changes of a handler that fails do not count.
    pub fn ask(&mut self, game: W::Lent<'_, G>, event: &mut E) -> Result<(), Diagnostics> {
        self.send(W::__split(game), Sent::Asked(event))
    }

    #[inline]
    fn send(&self, game: (&mut G, &mut W), event: Sent<'_, E>) -> Result<(), Diagnostics> {
        let controls = self.started()?;
        let Some(variant) = controls.variant_to_send(&event).map_err(set_up_failed)? else { return Ok(()) };
        self.stage.perform(controls, game, || controls.send(variant, event).map_err(Diagnostic::error))
    }

    /// Gives the game's own code a [`Play`], so that it can call the functions that scripts call. A handler's failure does
    /// not end `work`. The report comes afterwards, with each such failure and any error of `work`.
    pub fn with_play<R>(
        &mut self,
        game: W::Lent<'_, G>,
        work: impl FnOnce(&mut G, &mut Play<'_, E, G, W>) -> Result<R, String>,
    ) -> Result<R, Diagnostics> {
        let ((game, world), controls) = (W::__split(game), self.started()?);
        let outcome = work(game, &mut Play::outside_scripts(&self.stage, controls, world));
        controls
            .with_failures(outcome.map_err(Diagnostic::error))
            .map_err(|report| report.headed(SCRIPTS_FAILED))
    }

    /// Calls the function that a prototype names, and reads its result. Gives `None` if its mod is switched off.
    pub fn call<A: Reflect, R: Reflect>(
        &mut self,
        game: W::Lent<'_, G>,
        handler: &Handler<A, R>,
        argument: &A,
    ) -> Result<Option<R>, Diagnostics> {
        let controls = self.started()?;
        let Some(callback) = controls.handler(handler.name()).map_err(in_play)? else { return Ok(None) };
        self.stage.perform(controls, W::__split(game), || {
            let mut recorded = controls.argument();
            recorded.set(argument, Payload::Whole).map_err(|report| unfit("the argument", &report))?;
            let mut result = controls.call(callback, Role("function", handler.name()), &recorded)?;
            // A function that the game wants nothing from may return anything.
            if R::SHAPE.id() == <()>::SHAPE.id() {
                result = anno_lua::to_value(self.lua(), &()).unwrap_or(Value::Nil);
            }
            let options = anno_lua::__private::SCRIPT_OPTIONS.catalog(self.mods.catalog.clone());
            let wrong = |report: Report| {
                controls.at_callback(callback, unfit(&format!("the result of `{}`", handler.name()), &report))
            };
            Ok(Some(anno_lua::from_value_with::<R>(self.lua(), &result, &options).map_err(wrong)?.value))
        })
    }

    /// Does `work` as one call, with the game lent and under the limits. It is for other ways into the scripts, such as a
    /// function that a script has given to one of the game's own globals.
    pub fn run<R>(&mut self, game: W::Lent<'_, G>, work: impl FnOnce() -> R) -> Result<R, Diagnostics> {
        let limited = || self.sandbox.run(work).map_err(|limit| Diagnostic::of_limit(&limit));
        self.stage.perform(self.started()?, W::__split(game), limited)
    }

    /// Changes a `runtime-global` setting, and calls what scripts have given to `script.on_setting_changed`. Every peer must do
    /// the same. It fails for any other sort of setting, and for a value that the setting does not allow.
    pub fn set_setting(
        &mut self,
        game: W::Lent<'_, G>,
        name: &str,
        value: impl Into<anno_core::Value>,
    ) -> Result<(), Diagnostics> {
        let controls = self.started()?;
        let value = controls.checked_setting(name, &value.into())?;
        self.stage.perform(controls, W::__split(game), || controls.set_setting(name, value))
    }
}

fn unfit(what: &str, report: &Report) -> Diagnostic {
    Diagnostic::error(format!("{what} does not fit: {report}"))
}
