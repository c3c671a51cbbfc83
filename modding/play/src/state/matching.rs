//! Finds, for each object that loading made in a saved game, the one that loading has made in its place now.

use std::collections::{BTreeMap, HashMap, VecDeque};

use anno_sandbox::__private::heap::{Image, Kind, Part};

use super::Handle;
use super::graph::{Graph, Link, each_link};
use super::positions::Positions;
use super::routes::{Routes, file_locals};

/// Follows the links of one image in a graph of another.
pub(super) struct Follower<'a> {
    graph: Graph<'a>,
    /// For each string of the first image, its number in the second.
    texts: Vec<Option<u32>>,
    links: HashMap<u32, HashMap<Link, u32>>,
}

impl<'a> Follower<'a> {
    pub(super) fn new(from: &Image<'_>, graph: Graph<'a>) -> Self {
        let numbers: HashMap<_, _> = graph.image.texts.iter().zip(0..).collect();
        let (texts, mods) =
            (from.texts.iter().map(|text| numbers.get(text).copied()).collect(), graph.mods());
        let with_locals = |(root, locals): (&super::graph::ModRoot<'_>, Vec<_>)| {
            (root.object, graph.links(root.object).into_iter().chain(locals).collect())
        };
        Self { graph, texts, links: mods.iter().zip(file_locals(graph, &mods)).map(with_locals).collect() }
    }

    /// A part that is no object, as the second image has it.
    pub(super) fn translate(&self, part: Part) -> Option<Part> {
        if let Part::Text(number) = part { self.texts[number as usize].map(Part::Text) } else { Some(part) }
    }

    /// What `holder` has by a link like this one of the first image.
    pub(super) fn follow(&mut self, holder: u32, link: Link) -> Option<u32> {
        let link = match link {
            Link::Under(key) => Link::Under(self.translate(key)?),
            Link::Local(name) => Link::Local(self.translate(name)?),
            Link::FileLocal { source, name, rank } => {
                Link::FileLocal { source: self.translate(source)?, name: self.translate(name)?, rank }
            }
            other => other,
        };
        self.links
            .entry(holder)
            .or_insert_with(|| self.graph.links(holder).into_iter().collect())
            .get(&link)
            .copied()
    }
}

/// The tables that a script has put into `storage` while it loaded, each with its holder. They are the mod's data, which
/// a save replaces. Classes and modules are left out, since those belong to the script.
fn data_tables(routes: &Routes<'_>) -> Vec<(u32, Link, u32)> {
    let (graph, mut tables) = (routes.graph, Vec::new());
    let mut is_met = vec![false; graph.records.len()];
    let mut is_new_table = |table: u32| {
        !std::mem::replace(&mut is_met[table as usize], true)
            && graph.record(table).kind == Kind::Table
            && !graph.is_read_only(table)
    };
    for root in graph.mods() {
        let storage = graph.entry(root.globals, "storage");
        let storage =
            storage.and_then(|(key, value)| Some((root.globals, Link::Under(key), value.object()?)));
        tables.extend(storage.filter(|(.., table)| is_new_table(*table)));
    }
    for at in 0.. {
        let Some(&(.., holder)) = tables.get(at) else { break };
        each_link(graph.record(holder), |link, table| {
            let signs_of_code =
                || [routes.is_named(table), link == Link::Metatable, graph.holds_a_function(table)];
            if is_new_table(table) && signs_of_code().into_iter().filter(|sign| *sign).count() < 2 {
                tables.push((holder, link, table));
            }
        });
    }
    tables
}

/// Takes a saved holder with its counterpart, and a link of the former. Gives the counterpart of what that leads to.
type Follow<'a> = &'a mut dyn FnMut((u32, u32), Link) -> Option<u32>;

pub(super) struct Matching<'a> {
    /// For each saved object, its counterpart among the fresh ones.
    counterparts: Vec<Option<u32>>,
    is_claimed: Vec<bool>,
    /// For each saved object that loading made, whether it was in `storage` then, and no class.
    is_data: Vec<bool>,
    saved: &'a Image<'a>,
    fresh: Graph<'a>,
    /// `None` if both loads have left the same.
    pub(super) follower: Option<Follower<'a>>,
}

impl<'a> Matching<'a> {
    /// `names` has the routes of the saved load. `handles` are those of the saved and of the fresh image.
    pub(super) fn new(
        names: &Routes<'a>,
        fresh: &'a Image<'a>,
        handles: [&BTreeMap<u32, Handle>; 2],
    ) -> Self {
        let (saved, data) = (names.graph.image, data_tables(names));
        let mut matching = Self {
            counterparts: vec![None; saved.now.len()],
            is_claimed: vec![false; fresh.loaded.len()],
            is_data: vec![false; saved.loaded.len()],
            saved,
            fresh: Graph::loaded(fresh),
            follower: None,
        };
        data.iter().for_each(|(.., table)| matching.is_data[*table as usize] = true);
        if saved.loaded == fresh.loaded && saved.texts.starts_with(&fresh.texts) {
            (0..fresh.loaded.len()).for_each(|object| matching.counterparts[object] = Some(object as u32));
            return matching;
        }
        let mut follower = Follower::new(saved, matching.fresh);
        matching.pair(0, 0);
        matching.pair_changed_data(&data, &mut follower);
        let mut positions = Positions::new([(names.graph, handles[0]), (matching.fresh, handles[1])]);
        let follow = &mut |holders @ (saved, fresh), link| match positions.is_position(saved, link) {
            true => positions.follow(holders, link),
            false => follower.follow(fresh, link),
        };
        matching.pair_by_routes(names, follow);
        matching.pair_by_other_links(names, follow);
        matching.pair_new_data(&follower);
        Self { follower: Some(follower), ..matching }
    }

    pub(super) fn counterpart(&self, object: u32) -> Option<u32> {
        self.counterparts[object as usize]
    }

    pub(super) fn is_data(&self, object: u32) -> bool {
        self.is_data.get(object as usize) == Some(&true)
    }

    /// Says whether the two are a new pair.
    fn pair(&mut self, saved: u32, fresh: u32) -> bool {
        let is_callable = |kind| matches!(kind, Kind::Function | Kind::Builtin | Kind::Foreign);
        let (old, new) = (self.saved.now[saved as usize].kind, self.fresh.record(fresh).kind);
        let is_pair =
            self.counterpart(saved).is_none() && (old == new || is_callable(old) && is_callable(new));
        if is_pair {
            (self.counterparts[saved as usize], self.is_claimed[fresh as usize]) = (Some(fresh), true);
        }
        is_pair
    }

    fn pair_if_free(&mut self, saved: u32, fresh: u32) -> bool {
        !self.is_claimed[fresh as usize] && self.pair(saved, fresh)
    }

    /// Each saved mod's globals, with the fresh ones.
    pub(super) fn globals(&self) -> Vec<(u32, u32)> {
        let fresh: HashMap<_, _> =
            self.fresh.mods().into_iter().map(|root| (root.name, root.globals)).collect();
        let saved = Graph::loaded(self.saved).mods();
        saved.into_iter().filter_map(|root| Some((root.globals, *fresh.get(root.name)?))).collect()
    }

    /// A table that play has filled goes by its place in `storage`, so `local list = storage.list` keeps its meaning.
    fn pair_changed_data(&mut self, data: &[(u32, Link, u32)], follower: &mut Follower<'_>) {
        let mut by_place: HashMap<_, _> = self.globals().into_iter().collect();
        for &(holder, link, table) in data {
            let Some(fresh) = by_place.get(&holder).and_then(|holder| follower.follow(*holder, link)) else {
                continue;
            };
            by_place.insert(table, fresh);
            _ = self.saved.is_changed(table) && self.pair_if_free(table, fresh);
        }
    }

    /// Two names may now mean one object. A position counts only for an object that nothing else has claimed.
    fn pair_by_routes(&mut self, names: &Routes<'_>, follow: Follow<'_>) {
        for (object, hop) in names.order.iter().filter_map(|object| Some((*object, names.hop(*object)?))) {
            if let Some(fresh) =
                self.counterpart(hop.holder).and_then(|holder| follow((hop.holder, holder), hop.link))
            {
                _ = if hop.is_named { self.pair(object, fresh) } else { self.pair_if_free(object, fresh) };
            }
        }
    }

    /// An object whose first name is gone may still be found by another.
    fn pair_by_other_links(&mut self, names: &Routes<'_>, follow: Follow<'_>) {
        let mut pending: VecDeque<_> =
            names.order.iter().copied().filter(|it| self.counterpart(*it).is_some()).collect();
        while let Some((holder, Some(fresh_holder))) =
            pending.pop_front().map(|it| (it, self.counterpart(it)))
        {
            each_link(names.graph.record(holder), |link, object| {
                let counts = match link {
                    Link::FileLocal { .. } => false,
                    Link::Under(Part::Text(_)) | Link::Metatable | Link::Local(_) | Link::Part(_) => true,
                    Link::Under(_) | Link::Key(_) | Link::UnderKey(_) => !names.is_named(object),
                };
                if counts
                    && self.counterpart(object).is_none()
                    && follow((holder, fresh_holder), link)
                        .is_some_and(|fresh| self.pair_if_free(object, fresh))
                {
                    pending.push_back(object);
                }
            });
        }
    }

    /// A table that only the new script puts into `storage` on loading gets what the save has in that place.
    fn pair_new_data(&mut self, follower: &Follower<'_>) {
        let (now, mut wanted) = (Graph::now(self.saved), HashMap::<_, HashMap<_, _>>::new());
        for (holder, link, table) in data_tables(&Routes::of_names(self.fresh)) {
            wanted.entry(holder).or_default().insert(link, table);
        }
        let mut pending = self.globals();
        while let Some((holder, fresh_holder)) = pending.pop() {
            let Some(wanted) = wanted.remove(&fresh_holder) else { continue };
            for (key, value) in now.record(holder).entries() {
                let fresh = follower.translate(key).and_then(|key| wanted.get(&Link::Under(key)));
                if let Some((table, &fresh)) = value.object().zip(fresh) {
                    let is_played = table as usize >= self.saved.loaded.len() || self.saved.is_changed(table);
                    _ = is_played && self.pair_if_free(table, fresh);
                    pending.push((table, fresh));
                }
            }
        }
    }
}
