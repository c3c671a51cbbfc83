//! The reference as a whole: where each kind and type has its place, and the menu.

use std::collections::HashMap;

use anno_core::__private::outline::{Inheritance, PlayOutline};
use anno_core::__private::words::natural;
use anno_core::outline::{KindOutline, Outline, Syntax};

use crate::directory::Directory;
use crate::examples::Examples;
use crate::game::{Game, Globals, Subject, kind_title};
use crate::html::{anchor, escaped, link, section};
use crate::markdown;
use crate::owner::Owner;
use crate::sampler::Sampled;

/// The folder beside the page that holds [`Reference::scripts`], each named after its position.
pub const PROTOTYPES_FOLDER: &str = "prototypes";

/// A reference, as text.
#[derive(Debug)]
pub struct Reference {
    /// The page.
    pub page: String,
    /// For each kind, the script that has its prototypes. There are none if the page holds them itself.
    pub scripts: Vec<String>,
}

/// What every part of the reference draws on.
pub(crate) struct Site<'a> {
    pub(crate) game: &'a Game<'a>,
    pub(crate) globals: Globals<'a>,
    pub(crate) outline: &'a Outline,
    pub(crate) play: &'a PlayOutline,
    pub(crate) kinds: &'a [KindOutline<'a>],
    pub(crate) directory: &'a Directory<'a>,
    pub(crate) sampled: &'a Sampled<'a>,
    pub(crate) examples: Examples<'a>,
    /// For each type that is a table, which fields it inherits and which are its own.
    pub(crate) inheritances: Vec<Option<Inheritance<'a>>>,
    /// Where each type is documented.
    pub(crate) homes: Vec<Home>,
    /// The types by their names in Rust, for links in doc comments.
    by_name: HashMap<&'static str, usize>,
}

/// Where a named type is documented.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    /// It is the root.
    Overview,
    /// It is the type of this kind's prototypes, and of no earlier kind's.
    Kind(usize),
    OwnPage,
}

/// The reference of a game. Prototypes that take more than `most_inline` bytes go into scripts.
pub fn reference(subject: &Subject<'_>, most_inline: usize) -> Reference {
    with_site(subject, true, |site| {
        let mut scripts: Vec<_> = (0..site.kinds.len()).map(|kind| site.prototype_script(kind)).collect();
        let is_inline = scripts.iter().map(String::len).sum::<usize>() <= most_inline;
        let inline = if is_inline { std::mem::take(&mut scripts).concat() } else { String::new() };
        let page = format!(
            include_str!("page.html"),
            game = escaped(site.game.name),
            style = include_str!("style.css"),
            script = concat!(
                include_str!("navigation.js"),
                include_str!("decoration.js"),
                include_str!("search.js")
            ),
            folder = PROTOTYPES_FOLDER,
            root = escaped(site.game.root),
            prototypes = inline,
            navigation = site.navigation(),
            pages = site.pages(),
        );
        Reference { page, scripts }
    })
}

/// Builds the site and calls `job`. Without `with_type_examples`, only the kinds get examples.
pub(crate) fn with_site<R>(
    subject: &Subject<'_>,
    with_type_examples: bool,
    job: impl FnOnce(&Site<'_>) -> R,
) -> R {
    let outline = &subject.outline;
    let kinds = &outline.kinds();
    let directory = &Directory::new(kinds, subject.data);
    let sampled = &Sampled::new(outline, kinds, directory);
    let examples = Examples::gather(subject, kinds, directory, with_type_examples);

    let mut homes = vec![Home::OwnPage; outline.types().len()];
    let of_kinds =
        kinds.iter().enumerate().rev().map(|(position, kind)| (kind.prototype, Home::Kind(position)));
    for (syntax, home) in [(outline.root(), Home::Overview)].into_iter().chain(of_kinds) {
        if let Syntax::Named(index) = syntax {
            homes[*index] = home;
        }
    }
    let types = || outline.types().iter();
    let inheritances = types().map(|named| match &named.syntax {
        Syntax::Table(table) => Some(outline.inheritance(table)),
        _ => None,
    });
    job(&Site {
        game: &subject.game,
        globals: subject.globals,
        outline,
        play: &subject.play,
        kinds,
        directory,
        sampled,
        examples,
        inheritances: inheritances.collect(),
        homes,
        by_name: types().enumerate().rev().map(|(index, named)| (named.shape.name(), index)).collect(),
    })
}

impl Site<'_> {
    pub(crate) fn kind_id(&self, kind: usize) -> String {
        format!("kind.{}", anchor(&kind_title(&self.kinds[kind])))
    }

    pub(crate) fn kind_link(&self, kind: usize) -> String {
        link(&self.kind_id(kind), &kind_title(&self.kinds[kind]))
    }

    pub(crate) fn type_id(&self, index: usize) -> String {
        match self.homes[index] {
            Home::Kind(kind) => self.kind_id(kind),
            Home::Overview => "overview".into(),
            Home::OwnPage => anchor(&self.outline.types()[index].name),
        }
    }

    /// The page on which a type is documented.
    pub(crate) fn page_of(&self, index: usize) -> Owner {
        let named = &self.outline.types()[index];
        let title = match self.homes[index] {
            Home::Kind(kind) => kind_title(&self.kinds[kind]),
            Home::Overview => self.game.root.into(),
            Home::OwnPage => named.object_name().unwrap_or_else(|| named.name.clone()),
        };
        Owner { id: self.type_id(index), title }
    }

    pub(crate) fn type_link(&self, index: usize) -> String {
        let page = self.page_of(index);
        link(&page.id, &page.title)
    }

    /// A link to the list of the kinds that a reference to this type may land in.
    pub(crate) fn family_link(&self, index: usize) -> String {
        link(&format!("{}:family", self.type_id(index)), &self.outline.types()[index].name)
    }

    pub(crate) fn prose(&self, docs: &str) -> String {
        markdown::prose(docs, &|destination| self.page_named(destination))
    }

    pub(crate) fn summary(&self, docs: &str) -> String {
        markdown::summary(docs, &|destination| self.page_named(destination))
    }

    /// The type or the field that a link names, as in `crate::Item`, `Item::weight` or `prototype:Item`.
    fn page_named(&self, destination: &str) -> Option<String> {
        let parts: Vec<_> =
            destination.trim_matches('`').split(':').filter(|part| !part.is_empty()).collect();
        let (position, &index) =
            (0..parts.len()).rev().find_map(|at| Some((at, self.by_name.get(parts[at])?)))?;
        let own = self.inheritances[index]
            .iter()
            .flat_map(|it| &it.own)
            .filter(|_| self.homes[index] != Home::Overview);
        let field = own.map(|entry| entry.names.written).find(|key| Some(key) == parts.get(position + 1));
        Some(self.type_id(index) + &field.map(|key| format!(".{}", anchor(key))).unwrap_or_default())
    }

    /// The types that have a page to themselves, by name.
    pub(crate) fn own_pages(&self) -> Vec<usize> {
        let mut indices: Vec<_> =
            (0..self.homes.len()).filter(|&index| self.homes[index] == Home::OwnPage).collect();
        indices.sort_by_cached_key(|&index| natural(&self.page_of(index).title));
        indices
    }

    fn navigation(&self) -> String {
        let mut kinds: Vec<_> = (0..self.kinds.len()).collect();
        kinds.sort_by_cached_key(|&kind| natural(&kind_title(&self.kinds[kind])));
        let links = |pages: &[(bool, &str, &str)]| -> String {
            pages.iter().filter(|(is_there, ..)| *is_there).map(|(_, id, title)| link(id, title)).collect()
        };
        let is_played = self.play.has_control_scripts();
        let (objects, types): (Vec<_>, Vec<_>) =
            self.own_pages().into_iter().partition(|&index| self.outline.types()[index].shape.is_object());
        let type_links =
            |indices: Vec<usize>| indices.into_iter().map(|index| self.type_link(index)).collect::<String>();
        let during_play = [
            links(&[(is_played, "script", "Control scripts"), (is_played, "events", "Events")]),
            self.groups_with_pages().map(|(_, page)| link(&page.id, &page.title)).collect(),
            links(&[
                (self.play.components.is_some(), "world", "world"),
                (is_played, "client", "Client scripts"),
                (self.game.has_run_command, "tests", "Tests"),
            ]),
        ];
        [
            links(&[
                (true, "overview", "Overview"),
                (true, "guide", "Writing a mod"),
                (true, "lua", "Lua"),
                (self.game.settings.is_some(), "settings", "Settings"),
                (!self.game.defines.is_empty(), "defines", "defines"),
            ]),
            section("During play", &during_play.concat()),
            section("Objects", &type_links(objects)),
            section("Kinds", &kinds.into_iter().map(|kind| self.kind_link(kind)).collect::<String>()),
            section("Types", &type_links(types)),
        ]
        .concat()
    }
}
