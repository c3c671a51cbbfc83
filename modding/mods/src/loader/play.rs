//! How a game tells the tools what its control scripts find.

use anno_core::Reflect;
use anno_core::api::{Api, Interface};

use super::Loader;

impl<T> Loader<T> {
    /// Declares that the game plays with a `Runtime<E, G>`. The reference and the editor
    /// definitions then describe its events and functions, `new` writes a `control.lua`, and `check` compiles those.
    ///
    /// ```
    /// # #[derive(anno::Reflect)] struct Data {}
    /// #[derive(anno::Reflect)]
    /// #[anno(rename_all = "snake_case")]
    /// enum Event {
    ///     Harvest { sacks: u32 },
    /// }
    ///
    /// struct Game;
    ///
    /// #[anno::api]
    /// impl Game {
    ///     /// Pays the player.
    ///     fn pay(&mut self, coins: u32) {}
    /// }
    ///
    /// let loader = anno::mods::Loader::<Data>::new().runtime::<Event, Game>();
    /// assert!(loader.definitions().contains("game.pay = function(coins) end"));
    /// ```
    pub fn runtime<E: Reflect, G: Api>(mut self) -> Self {
        self.config.play.events = Some(E::SHAPE);
        self.config.play.interface = Some(Interface::of::<G>);
        self
    }

    /// Declares that scripts have the `world` of `anno::ecs::Scripts`, with the components that `C` names. Like
    /// [`runtime`](Self::runtime), it only informs the tools.
    pub fn world<C: Reflect>(mut self) -> Self {
        self.config.play.components = Some(C::SHAPE);
        self
    }
}
