//! One route from the root to each object. It is the object's name: in a message, and in another version of the scripts.
//!
//! An object is made before anything else can refer to it. So of several names, the one that is declared first counts,
//! and a route of names comes before one that counts positions.

use std::collections::HashMap;

use anno_core::{Path, Segment};
use anno_sandbox::__private::heap::{Builtin, Kind, Part};

use super::PENDING;
use super::graph::{Graph, Link, MOD_TABLES, ModRoot, each_link};

/// A path shows no more steps than these after its first.
const LONGEST_PATH: usize = 32;

/// The last step of a route.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub(super) holder: u32,
    pub(super) link: Link,
    /// The first object of the route that a mod has a name for.
    pub(super) first: u32,
    /// Whether each step is a variable or a string key, and none is `storage`.
    pub(super) is_named: bool,
}

pub(crate) struct Routes<'a> {
    pub(super) graph: Graph<'a>,
    hops: Vec<Option<Hop>>,
    /// The objects that can be reached. Each comes after its holder.
    pub(super) order: Vec<u32>,
    /// The mod of each table in which its names begin, and that table's key in the mod's root.
    beginnings: HashMap<u32, (&'a str, &'static str)>,
}

impl<'a> Routes<'a> {
    /// The routes by which loading has named its objects.
    pub(crate) fn of_names(graph: Graph<'a>) -> Self {
        Self::new(graph, false)
    }

    /// The same, but whatever `storage` or a task from play reaches has its route through that.
    pub(crate) fn from_storage(graph: Graph<'a>) -> Self {
        Self::new(graph, true)
    }

    fn new(graph: Graph<'a>, is_storage_first: bool) -> Self {
        let (hops, mods) = (vec![None; graph.records.len()], graph.mods());
        let mut routes = Self { graph, hops, order: vec![0], beginnings: HashMap::new() };
        let library = routes.add_field(0, "library");
        if let Some(all) = routes.add_field(0, "mods") {
            graph.links(all).into_iter().for_each(|(link, root)| _ = routes.add(all, link, root, true));
        }
        for root in &mods {
            routes.beginnings.insert(root.object, (root.name, "locals"));
            for key in MOD_TABLES {
                routes
                    .add_field(root.object, key)
                    .map(|table| routes.beginnings.insert(table, (root.name, key)));
            }
        }
        let is_name = |graph: Graph<'_>, holder, link| {
            matches!(link, Link::Under(Part::Text(_))) || graph.record(holder).kind == Kind::Variable
        };
        let is_storage = |link| matches!(link, Link::Under(key) if graph.image.text(key) == Some(b"storage"));
        let is_not_file_local = |_: Graph<'_>, _, link| !matches!(link, Link::FileLocal { .. });

        for root in mods.iter().filter(|_| is_storage_first) {
            let storage = graph.links(root.globals).into_iter().filter(|(link, _)| is_storage(*link));
            routes.spread_from_each(root.globals, storage, false, is_not_file_local);
        }
        for root in mods.iter().filter(|_| is_storage_first) {
            let tasks = graph.links(root.object).into_iter().filter(|(link, _)| is_tasks(graph, *link));
            routes.spread_from_each(root.object, tasks, false, is_not_file_local);
        }
        library.inspect(|&library| routes.spread_from_each(library, graph.links(library), true, is_name));
        for (root, locals) in mods.iter().zip(file_locals(graph, &mods)) {
            let named = |key| {
                let table = graph.field(root.object, key)?;
                Some((
                    table,
                    Vec::from_iter(graph.links(table).into_iter().filter(|(link, _)| !is_storage(*link))),
                ))
            };
            let in_order = [
                named("provided"),
                named("modules"),
                Some((root.object, locals)),
                named("globals"),
                named("functions"),
            ];
            for (holder, links) in in_order.into_iter().flatten() {
                routes.spread_from_each(holder, links, true, is_name);
            }
        }
        routes.spread(0, false, is_not_file_local);
        routes
    }

    fn add(&mut self, holder: u32, link: Link, object: u32, is_named: bool) -> bool {
        let is_new = object != 0 && self.hop(object).is_none() && (holder == 0 || self.hop(holder).is_some());
        if is_new {
            let outer = self.hop(holder).filter(|_| !self.beginnings.contains_key(&holder));
            self.hops[object as usize] =
                Some(Hop { holder, link, first: outer.map_or(object, |it| it.first), is_named });
            self.order.push(object);
        }
        is_new
    }

    fn add_field(&mut self, table: u32, name: &str) -> Option<u32> {
        let (key, value) = self.graph.entry(table, name)?;
        value.object().filter(|object| self.add(table, Link::Under(key), *object, true))
    }

    /// Follows the links that pass `follows`, breadth first, from the objects at `from` and later in the order.
    fn spread(&mut self, mut from: usize, is_named: bool, follows: impl Fn(Graph<'_>, u32, Link) -> bool) {
        while let Some(&holder) = self.order.get(from) {
            each_link(self.graph.record(holder), |link, object| {
                _ = follows(self.graph, holder, link) && self.add(holder, link, object, is_named);
            });
            from += 1;
        }
    }

    fn spread_from_each(
        &mut self,
        holder: u32,
        links: impl IntoIterator<Item = (Link, u32)>,
        is_named: bool,
        follows: impl Fn(Graph<'_>, u32, Link) -> bool,
    ) {
        for (link, object) in links {
            let from = self.order.len();
            self.add(holder, link, object, is_named);
            self.spread(from, is_named, &follows);
        }
    }

    pub(super) fn hop(&self, object: u32) -> Option<Hop> {
        self.hops.get(object as usize).copied().flatten()
    }

    pub(super) fn is_named(&self, object: u32) -> bool {
        self.hop(object).is_some_and(|hop| hop.is_named)
    }

    /// The mod that has an object, and the key in that mod's root at which its route begins.
    pub(super) fn beginning_of(&self, object: u32) -> Option<(&'a str, &'static str)> {
        let own = self.beginnings.get(&object);
        own.or_else(|| self.beginnings.get(&self.hop(self.hop(object)?.first)?.holder)).copied()
    }

    pub(crate) fn mod_of(&self, object: u32) -> Option<&'a str> {
        self.beginning_of(object).map(|(name, _)| name)
    }

    /// The last steps of a route, from its end. Each is given with the object that it leads to.
    pub(super) fn backwards(&self, object: u32) -> impl Iterator<Item = (u32, Hop)> {
        let is_inside = |(object, _): &(u32, Hop)| !self.beginnings.contains_key(object);
        let step = move |object| Some((object, self.hop(object)?)).filter(is_inside);
        std::iter::successors(step(object), move |(_, hop)| step(hop.holder)).take(LONGEST_PATH)
    }

    /// It begins with `storage`, or with the name of another variable.
    pub(crate) fn path_of(&self, object: u32) -> Path {
        let (steps, mut path) = (Vec::from_iter(self.backwards(object)), Path::default());
        if let Some((_, hop)) = steps.last().filter(|(nearest, hop)| *nearest != hop.first) {
            self.hop(hop.first).inspect(|first| self.extend(&mut path, *first));
            if hop.holder != hop.first {
                path.push(Segment::Name("..."));
            }
        }
        steps.iter().rev().for_each(|(_, hop)| self.extend(&mut path, *hop));
        path
    }

    fn extend(&self, path: &mut Path, hop: Hop) {
        let is_in_root = |hop: Hop| self.beginnings.get(&hop.holder).is_some_and(|(_, key)| *key == "locals");
        let leads_to_tasks = |hop: Hop| is_in_root(hop) && is_tasks(self.graph, hop.link);
        // No script knows that table, or the numbers that are its keys.
        if leads_to_tasks(hop) {
            path.push(Segment::Name("(a timer or a handler)"));
        } else if !self.hop(hop.holder).is_some_and(leads_to_tasks) {
            self.graph.extend(path, hop.link);
        }
    }

    /// About how many bytes of Lua's memory each mod holds.
    pub(crate) fn memory_of_each_mod(&self) -> HashMap<&'a str, usize> {
        let (mut held, mut texts) = (HashMap::new(), self.graph.image.texts.clone());
        for (name, record) in
            self.order.iter().filter_map(|it| Some((self.mod_of(*it)?, self.graph.record(*it))))
        {
            let size = |part| {
                16 + if let Part::Text(text) = part {
                    std::mem::take(&mut texts[text as usize]).len()
                } else {
                    0
                }
            };
            *held.entry(name).or_default() += 56 + record.parts().map(size).sum::<usize>();
        }
        held
    }
}

/// Whether a link from a mod's root leads to the tasks that it has added during play.
fn is_tasks(graph: Graph<'_>, link: Link) -> bool {
    matches!(link, Link::Under(key) if graph.image.text(key) == Some(PENDING.as_bytes()))
}

/// For each mod, the variables of its files that its functions have captured, in the order in which they were declared.
/// In these links, `rank` counts the variables of one name in one file.
pub(super) fn file_locals(graph: Graph<'_>, mods: &[ModRoot<'_>]) -> Vec<Vec<(Link, u32)>> {
    let mut is_met = vec![false; graph.records.len()];
    let of_mod = |root: &ModRoot<'_>| {
        let (mut pending, mut found) = (std::collections::VecDeque::from([root.object]), Vec::new());
        // A bound function leads into another mod.
        while let Some(record) = pending.pop_front().map(|object| graph.record(object)) {
            each_link(record, |link, object| {
                if record.builtin() != Some(Builtin::Bound)
                    && !std::mem::replace(&mut is_met[object as usize], true)
                {
                    pending.push_back(object);
                    if let Link::FileLocal { source, name, rank } = link {
                        found.push((source, name, rank, object));
                    }
                }
            });
        }
        let modules =
            graph.field(root.object, "modules").into_iter().flat_map(|it| graph.record(it).entries());
        let order: HashMap<_, _> = modules.map(|(source, _)| source).zip(0..).collect();
        found.sort_by_key(|(source, _, place, _)| (order.get(source).copied().unwrap_or(u32::MAX), *place));
        let mut counts = HashMap::new();
        let ranked = |(source, name, _, variable)| {
            let rank = *counts.entry((source, name)).and_modify(|count| *count += 1).or_default();
            (Link::FileLocal { source, name, rank }, variable)
        };
        found.into_iter().map(ranked).collect()
    };
    mods.iter().map(of_mod).collect()
}
