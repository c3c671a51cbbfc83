//! The modder's reference: one HTML file that needs no server and no network.

mod examples;
mod html;
mod invent;
mod pages;
mod sample;
mod types;

use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::value::{from_value_with, to_value};
use anno_core::{Options, Reflect, Report, Value};
use examples::Examples;
use html::{anchor, escaped};

use crate::Loader;
use crate::settings::Settings;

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
        page(game, &Outline::of(T::SHAPE), &self.settings, data.and_then(|data| to_value(data).ok()), &read)
    }
}

/// Reads a value as the game's data, and gives what is wrong with it.
type Read<'a> = &'a dyn Fn(&Value) -> Option<Report>;

/// What every part of the page draws on.
struct Site<'a> {
    game: &'a str,
    outline: &'a Outline,
    settings: &'a Settings,
    kinds: &'a [KindOutline<'a>],
    examples: Examples,
}

/// Where a named type is documented.
enum Home<'a> {
    Overview,
    Kind(&'a KindOutline<'a>),
    OwnPage,
}

fn page(game: &str, outline: &Outline, settings: &Settings, data: Option<Value>, read: Read<'_>) -> String {
    let kinds = &outline.kinds();
    let examples = Examples::gather(outline, kinds, &settings.root, data, read);
    let site = Site { game, outline, settings, kinds, examples };
    format!(
        include_str!("page.html"),
        game = escaped(game),
        style = include_str!("style.css"),
        script = include_str!("script.js"),
        navigation = site.navigation(),
        pages = site.pages(),
    )
}

impl Site<'_> {
    fn kind_title(&self, kind: &KindOutline<'_>) -> String {
        let keys: Vec<_> = kind.path.iter().map(|entry| entry.names.written).collect();
        if keys.is_empty() { kind.name().into() } else { keys.join(".") }
    }

    fn kind_id(&self, kind: &KindOutline<'_>) -> String {
        format!("kind.{}", anchor(&self.kind_title(kind)))
    }

    fn kind_link(&self, kind: &KindOutline<'_>) -> String {
        html::link(&self.kind_id(kind), &self.kind_title(kind))
    }

    /// The root's type is documented in the overview, and a prototype's type with its first kind.
    fn home_of(&self, index: usize) -> Home<'_> {
        let is_it = |syntax: &Syntax| matches!(syntax, Syntax::Named(named) if *named == index);
        match self.kinds.iter().find(|kind| is_it(kind.prototype)) {
            Some(kind) => Home::Kind(kind),
            None if is_it(self.outline.root()) => Home::Overview,
            None => Home::OwnPage,
        }
    }

    fn type_link(&self, index: usize) -> String {
        let name = &self.outline.types()[index].name;
        match self.home_of(index) {
            Home::Kind(kind) => self.kind_link(kind),
            Home::Overview => html::link("overview", &self.settings.root),
            Home::OwnPage => html::link(&anchor(name), name),
        }
    }

    /// The types that have a page to themselves, by name.
    fn own_pages(&self) -> Vec<usize> {
        let mut indices: Vec<_> = (0..self.outline.types().len())
            .filter(|&index| matches!(self.home_of(index), Home::OwnPage))
            .collect();
        indices.sort_by_key(|&index| self.outline.types()[index].name.to_lowercase());
        indices
    }

    fn navigation(&self) -> String {
        let mut kinds: Vec<_> = self.kinds.iter().collect();
        kinds.sort_by_key(|kind| self.kind_title(kind));
        let kinds: String = kinds.iter().map(|kind| self.kind_link(kind)).collect();
        let types: String = self.own_pages().into_iter().map(|index| self.type_link(index)).collect();
        let defines =
            if self.settings.defines.is_empty() { String::new() } else { html::link("defines", "defines") };
        [
            html::link("overview", "Overview"),
            defines,
            html::section("Kinds", &kinds),
            html::section("Types", &types),
        ]
        .concat()
    }
}
