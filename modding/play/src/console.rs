//! Lines that a modder types into a running game.

use anno_core::Reflect;
use anno_core::api::{Api, Interface};
use anno_mods::Diagnostics;

use crate::completion::{Scope, complete};
use crate::{Headless, Holds, Runtime, Simulation, WorldOrNone};

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// Runs an expression or some statements as a mod, and gives each value as readable Lua.
    ///
    /// It is one call under the limits, with that mod's globals. It can do all that a handler can, so every peer must run
    /// the same line. After an error the game goes on, with whatever the line had done until then.
    ///
    /// The texts may hold any character that the scripts have put there.
    ///
    /// ```
    /// # use anno::mods::{Loader, Source};
    /// # use anno::runtime::Runtime;
    /// # use anno::Reflect;
    /// # #[derive(Reflect)] struct Data {}
    /// # #[derive(Reflect)] enum Event { Tick }
    /// # struct Game; #[anno::api] impl Game {}
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("control.lua", "storage.scores = {3, 5}"),
    /// ]);
    /// let mut runtime = Runtime::<Event, Game>::new(&Loader::<Data>::new().source(base).load()?.into_shared())?;
    /// runtime.start(&mut Game)?;
    ///
    /// runtime.run_line(&mut Game, "base", "storage.scores[1] = 4")?;
    /// assert!(runtime.run_line(&mut Game, "base", "storage.scores + 1").is_err());
    /// assert_eq!(runtime.run_line(&mut Game, "base", "storage, 'ok'")?, ["{scores = {4, 5}}", r#""ok""#]);
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn run_line(
        &mut self,
        game: W::Lent<'_, G>,
        mod_name: &str,
        line: &str,
    ) -> Result<Vec<String>, Diagnostics> {
        let controls = self.started()?;
        let run = || {
            controls.timeline.count_as_new();
            controls.run_line(controls.member_named(mod_name)?, line)
        };
        self.stage.perform(controls, W::__split(game), run).map_err(Diagnostics::without_summary)
    }

    /// What could complete the `start` of a line: the index at which its last word begins, and each word that fits there.
    ///
    /// It follows the mod's values, and past a call the shapes of the game's functions. Nothing runs, so one peer may ask alone.
    /// For `game.insert("ir` it gives 13, and names such as `iron-plate`.
    pub fn completions(&self, mod_name: &str, start: &str) -> (usize, Vec<String>) {
        let globals =
            self.controls.as_ref().and_then(|it| Some(it.globals_of(it.member_named(mod_name).ok()?)));
        let Some(globals) = globals else { return (start.len(), Vec::new()) };
        let (mods, events, interface) = (&self.mods, &*self.events, Interface::of::<G>());
        complete(&Scope { lua: self.lua(), globals, mods, events, interface }, start)
    }
}

impl<G: Simulation<W, C>, W: Holds<C>, C> Headless<'_, G, W, C> {
    /// As [`Runtime::run_line`].
    pub fn run_line(&mut self, mod_name: &str, line: &str) -> Result<Vec<String>, Diagnostics> {
        self.runtime.run_line(W::__lent(&mut self.game, &mut self.world), mod_name, line)
    }
}
