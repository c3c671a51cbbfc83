//! Hands the game's types and data to `anno-docs`, which writes the modder's reference.

use anno_core::outline::Outline;
use anno_core::value::{from_value_with, to_value};
use anno_core::{Options, Reflect, Value};

use crate::Loader;

impl<T: Reflect> Loader<T> {
    /// An HTML page that documents every kind and type for the modders of `game`.
    ///
    /// Its examples come from `data` where that has any. The others are made up, and one that does
    /// not load is left out.
    ///
    /// ```
    /// #[derive(anno::Reflect)]
    /// struct Data {
    ///     /// How many fit in one slot.
    ///     stack_size: anno::Prototypes<u16>,
    /// }
    ///
    /// let page = anno::mods::Loader::<Data>::new().reference("My Game", None);
    /// assert!(page.contains("How many fit in one slot."));
    /// ```
    pub fn reference(&self, game: &str, data: Option<&T>) -> String {
        let options = Options::new().link(true).max_problems(usize::MAX);
        let read = |value: &Value| from_value_with::<T>(value, &options).err();
        let config = &self.config;
        let game = anno_docs::Game {
            name: game,
            root: &config.root,
            stages: &config.stages,
            defines: &config.defines,
        };
        anno_docs::page(&game, &Outline::of(T::SHAPE), data.and_then(|data| to_value(data).ok()), &read)
    }
}
