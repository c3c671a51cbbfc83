//! Which mods load, and in which order.

use std::error::Error;
use std::sync::Arc;

use super::Loader;
use crate::packages::{Describer, Inventory};
use crate::{Description, Diagnostics, InstalledMod, ModOrder};

impl<T> Loader<T> {
    /// Every mod in the sources, whether it would load or not. This runs no script. It fails only if a folder
    /// of mods or a `mod-list.json` cannot be used.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    /// # #[derive(anno::Reflect)] struct Data {}
    ///
    /// let trains = Source::embedded([("info.json", r#"{"name": "trains", "version": "1", "dependencies": ["rails"]}"#)]);
    /// let installed = Loader::<Data>::new().source(trains).installed()?;
    /// assert_eq!(installed[0].name(), "trains");
    /// assert!(installed[0].problems().to_string().contains("needs `rails`"));
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn installed(&self) -> Result<Vec<InstalledMod>, Diagnostics> {
        let search = self.config.search();
        Inventory::take(&search).into_list(&search)
    }

    /// Loads only the mods for which `choose` is true. It is not asked about the game's [own](Self::first) mods,
    /// or about those that `mod-list.json` disables. A broken mod that is left out does not fail the load.
    pub fn choose(mut self, choose: impl Fn(&InstalledMod) -> bool + Send + Sync + 'static) -> Self {
        self.config.choose = Some(Arc::new(choose));
        self
    }

    /// Names the game's own mods. They run before all others, in this order. They need no version, and no player
    /// can disable or replace them.
    pub fn first(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.config.first = names.into_iter().map(Into::into).collect();
        self
    }

    /// How the other mods are ordered where their dependencies leave a choice.
    pub fn order(mut self, order: ModOrder) -> Self {
        self.config.order = order;
        self
    }

    /// Has each mod described by another file than `info.json`. `read` gets that file's bytes. If its error is
    /// a [`Report`](anno_core::Report), that is shown with its lines.
    ///
    /// ```
    /// use anno::mods::{Description, Loader, Source};
    /// # #[derive(anno::Reflect)] struct Data {}
    ///
    /// #[derive(anno::Reflect)]
    /// struct About {
    ///     #[anno(required)]
    ///     id: String,
    ///     needs: Vec<String>,
    /// }
    ///
    /// let loader = Loader::<Data>::new().describe_with("about.json", |bytes| {
    ///     let about: About = anno::json::from_slice(bytes)?;
    ///     Ok(Description::new(about.id).dependencies(about.needs))
    /// });
    /// let loaded = loader.source(Source::embedded([("about.json", r#"{"id": "magic"}"#)])).load()?;
    /// assert_eq!(loaded.mods[0].name(), "magic");
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn describe_with(
        mut self,
        file: impl Into<String>,
        read: impl Fn(&[u8]) -> Result<Description, Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        self.config.describer = Describer { file: file.into(), read: Some(Arc::new(read)) };
        self
    }
}
