//! Finding out which mods and handlers take the time.

use anno_core::Reflect;
use anno_core::api::Api;

use crate::controls::Controls;
use crate::cost::Profile;
use crate::{Runtime, WorldOrNone};

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// Begins a new [`profile`](Self::profile), or stops adding to it. A reload or a restore begins a new one too.
    ///
    /// Scripts cannot tell, so one peer may do this alone.
    ///
    /// ```
    /// # use anno::mods::{Loader, Source};
    /// # use anno::runtime::Runtime;
    /// # use anno::Reflect;
    /// # #[derive(Reflect)] struct Data {}
    /// # #[derive(Reflect)] #[anno(rename_all = "snake_case")] enum Event { #[anno(tick)] Tick }
    /// # struct Game; #[anno::api] impl Game {}
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("control.lua", "script.on_event('tick', function() for _ = 1, 1000 do end end)"),
    /// ]);
    /// let mut runtime = Runtime::<Event, Game>::new(&Loader::<Data>::new().source(base).load()?.into_shared())?;
    /// runtime.start(&mut Game)?;
    ///
    /// runtime.set_profiling(true);
    /// runtime.emit(&mut Game, &Event::Tick)?;
    /// let costliest = &runtime.profile().handlers[0];
    /// assert_eq!(costliest.location.to_string(), "__base__/control.lua:1");
    /// assert!(costliest.cost.calls == 1 && costliest.cost.work > 1000);
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn set_profiling(&mut self, is_on: bool) {
        self.is_profiling = is_on;
        self.controls.iter().for_each(|controls| controls.set_profiling(is_on));
    }

    /// What each mod and each handler has cost while [profiling](Self::set_profiling) was on.
    pub fn profile(&self) -> Profile {
        self.controls.as_ref().map(Controls::profile).unwrap_or_default()
    }
}
