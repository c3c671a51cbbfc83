//! The page as a whole: where each kind and type has its place, and the menu.

use std::collections::BTreeMap;

use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::{Report, Value};

use crate::examples::Examples;
use crate::html::{self, anchor, escaped};

/// What the reference says of a game beside its types.
#[derive(Debug)]
pub struct Game<'a> {
    /// The game's name.
    pub name: &'a str,
    /// The way from the globals to the table of kinds, such as `data.raw`.
    pub root: &'a str,
    /// The scripts that run, in order.
    pub stages: &'a [String],
    /// The constants, by dotted name.
    pub defines: &'a BTreeMap<String, Value>,
}

/// Reads a value as the game's data, and gives what is wrong with it.
pub(crate) type Read<'a> = &'a dyn Fn(&Value) -> Option<Report>;

/// What every part of the page draws on.
pub(crate) struct Site<'a> {
    pub(crate) game: &'a Game<'a>,
    pub(crate) outline: &'a Outline,
    pub(crate) kinds: &'a [KindOutline<'a>],
    pub(crate) examples: Examples,
}

/// Where a named type is documented.
pub(crate) enum Home<'a> {
    Overview,
    Kind(&'a KindOutline<'a>),
    OwnPage,
}

/// The reference. Its examples come from `data`, or are made up and tried with `read`.
pub fn page(game: &Game<'_>, outline: &Outline, data: Option<Value>, read: Read<'_>) -> String {
    let kinds = &outline.kinds();
    let examples = Examples::gather(outline, kinds, game.root, data, read);
    let site = Site { game, outline, kinds, examples };
    format!(
        include_str!("page.html"),
        game = escaped(game.name),
        style = include_str!("style.css"),
        script = include_str!("script.js"),
        navigation = site.navigation(),
        pages = site.pages(),
    )
}

impl Site<'_> {
    pub(crate) fn kind_title(&self, kind: &KindOutline<'_>) -> String {
        let keys: Vec<_> = kind.path.iter().map(|entry| entry.names.written).collect();
        if keys.is_empty() { kind.name().into() } else { keys.join(".") }
    }

    pub(crate) fn kind_id(&self, kind: &KindOutline<'_>) -> String {
        format!("kind.{}", anchor(&self.kind_title(kind)))
    }

    pub(crate) fn kind_link(&self, kind: &KindOutline<'_>) -> String {
        html::link(&self.kind_id(kind), &self.kind_title(kind))
    }

    /// The root's type is documented in the overview, and a prototype's type with its first kind.
    pub(crate) fn home_of(&self, index: usize) -> Home<'_> {
        let is_it = |syntax: &Syntax| matches!(syntax, Syntax::Named(named) if *named == index);
        match self.kinds.iter().find(|kind| is_it(kind.prototype)) {
            Some(kind) => Home::Kind(kind),
            None if is_it(self.outline.root()) => Home::Overview,
            None => Home::OwnPage,
        }
    }

    pub(crate) fn type_link(&self, index: usize) -> String {
        let name = &self.outline.types()[index].name;
        match self.home_of(index) {
            Home::Kind(kind) => self.kind_link(kind),
            Home::Overview => html::link("overview", self.game.root),
            Home::OwnPage => html::link(&anchor(name), name),
        }
    }

    /// The types that have a page to themselves, by name.
    pub(crate) fn own_pages(&self) -> Vec<usize> {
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
            if self.game.defines.is_empty() { String::new() } else { html::link("defines", "defines") };
        [
            html::link("overview", "Overview"),
            defines,
            html::section("Kinds", &kinds),
            html::section("Types", &types),
        ]
        .concat()
    }
}
