//! Decides what becomes of each saved object, among scripts that have just loaded.
//!
//! With the same scripts, data and startup settings, the plan starts at the root, and everything comes back. Otherwise it
//! starts at each `storage` and at the timers and handlers that play has added, and stops at what belongs to the new scripts: their globals, their files' locals and their classes.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use anno_sandbox::__private::heap::{Image, Kind, Part, Record, RecordBuf, Step};

use super::graph::{Graph, Link, each_link};
use super::matching::Matching;
use super::resets::{Reset, resets};
use super::routes::Routes;
use super::{Handle, MOST_NAMED, PENDING};

/// How many objects in a row are lost along with one: a class, a subclass that play has made, and so on.
const LONGEST_CHAIN: u32 = 8;

/// An object that has no place among the new scripts.
pub(crate) struct Loss {
    pub(crate) object: u32,
    /// What sort of thing is missing, which may be something that the object needs.
    pub(crate) kind: &'static str,
    pub(crate) name: Rc<str>,
    pub(crate) reason: &'static str,
}

pub(crate) struct Plan {
    /// One for each saved object.
    pub(crate) steps: Vec<Step>,
    /// What some tables get in place of their saved content.
    pub(crate) records: BTreeMap<u32, RecordBuf>,
    pub(crate) losses: Vec<Loss>,
    /// The variables that had changed, and start afresh.
    pub(crate) resets: Vec<Reset>,
}

struct Planner<'a> {
    saved: &'a Image<'a>,
    fresh: Graph<'a>,
    names: &'a Routes<'a>,
    matching: Matching<'a>,
    handles: &'a BTreeMap<u32, Handle>,
    keeps_all: bool,
    is_unchanged: &'a mut dyn FnMut(Part) -> bool,
    /// For each loaded table, whether it can come back as plain data if it is not found.
    is_plain: Vec<bool>,
    /// Whether each coroutine that has been looked at can go on.
    can_resume: HashMap<u32, bool>,
    /// The name of each object that is missing.
    described: HashMap<u32, Rc<str>>,
    is_entered: Vec<bool>,
    is_refilled: Vec<bool>,
    pending: VecDeque<u32>,
    plan: Plan,
}

impl Plan {
    /// `is_unchanged` says whether the file of a source, such as `@__base__/control.lua`, is as it was.
    pub(crate) fn new(
        (saved, handles): (&Image<'_>, &BTreeMap<u32, Handle>),
        (fresh, fresh_handles): (&Image<'_>, &BTreeMap<u32, Handle>),
        keeps_all: bool,
        mut is_unchanged: impl FnMut(Part) -> bool,
    ) -> Self {
        let (names, count) = (&Routes::of_names(Graph::loaded(saved)), saved.now.len());
        let mut planner = Planner {
            saved,
            fresh: Graph::loaded(fresh),
            names,
            matching: Matching::new(names, fresh, [handles, fresh_handles]),
            handles,
            keeps_all,
            is_unchanged: &mut is_unchanged,
            is_plain: vec![false; saved.loaded.len()],
            can_resume: HashMap::new(),
            described: HashMap::new(),
            is_entered: vec![false; count],
            is_refilled: vec![false; fresh.loaded.len()],
            pending: VecDeque::new(),
            plan: Self {
                steps: vec![Step::Leave; count],
                records: BTreeMap::new(),
                losses: Vec::new(),
                resets: Vec::new(),
            },
        };
        planner.find_plain_tables();
        if keeps_all {
            planner.reach(0, true);
            planner.decide_pending();
        } else {
            planner.begin_at_storage();
            planner.begin_at_pending_tasks();
            planner.decide_pending();
            planner.refill_side_tables();
            planner.decide_pending();
            planner.plan.resets = resets(names, &planner.plan.steps);
        }
        planner.plan
    }
}

impl Planner<'_> {
    fn find_plain_tables(&mut self) {
        let graph = self.names.graph;
        for &table in self.names.order.iter().filter(|it| self.matching.counterpart(**it).is_none()) {
            let is_part_of_plain =
                self.names.hop(table).is_some_and(|hop| self.is_plain[hop.holder as usize]);
            let is_class = || self.names.is_named(table) && graph.holds_a_function(table);
            let is_played = self.saved.is_changed(table) || is_part_of_plain;
            self.is_plain[table as usize] = !graph.is_read_only(table)
                && (self.keeps_all || self.matching.is_data(table) || is_played && !is_class());
        }
    }

    /// Each mod's globals stay the fresh ones, with the saved `storage` among them.
    fn begin_at_storage(&mut self) {
        let all = self.matching.globals();
        all.iter().for_each(|(globals, _)| self.is_entered[*globals as usize] = true);
        for (globals, fresh) in all {
            let (record, saved) =
                (self.fresh.record(fresh), Graph::now(self.saved).entry(globals, "storage"));
            let name = self.fresh.entry(fresh, "storage").map(|(name, _)| name);
            let entries = record.entries().filter_map(|(key, value)| match Some(key) == name {
                true => saved,
                false => Some((self.as_saved(key), self.as_saved(value))),
            });
            let entries = entries.chain(saved.filter(|_| name.is_none()));
            let record = RecordBuf::table(self.as_saved(record.part(0)), record.length(), entries);
            self.plan.records.insert(globals, record);
            (self.plan.steps[globals as usize], self.is_refilled[fresh as usize]) =
                (Step::Refill(fresh), true);
            saved.and_then(|(_, storage)| storage.object()).inspect(|storage| self.reach(*storage, true));
        }
    }

    /// Each mod's fresh root gets the saved table of the timers and handlers that play has added.
    fn begin_at_pending_tasks(&mut self) {
        let (now, fresh_mods) = (Graph::now(self.saved), self.fresh.mods());
        for root in now.mods() {
            let fresh = fresh_mods.iter().find(|fresh| fresh.name == root.name).map(|fresh| fresh.object);
            let (Some(fresh), Some(pending)) = (fresh, now.entry(root.object, PENDING)) else { continue };
            if std::mem::replace(&mut self.is_refilled[fresh as usize], true) {
                continue;
            }
            let entries = self
                .fresh
                .record(fresh)
                .entries()
                .map(|(key, value)| (self.as_saved(key), self.as_saved(value)));
            self.plan.records.insert(root.object, RecordBuf::table(Part::Nil, 0, entries.chain([pending])));
            (self.plan.steps[root.object as usize], self.is_entered[root.object as usize]) =
                (Step::Refill(fresh), true);
            pending.1.object().inspect(|pending| self.reach(*pending, true));
        }
    }

    /// A part of a fresh object, in the numbers that count on from the saved ones.
    fn as_saved(&self, part: Part) -> Part {
        match part {
            Part::Text(number) => Part::Text(self.saved.texts.len() as u32 + number),
            Part::Object(number) => Part::Object(self.saved.now.len() as u32 + number),
            other => other,
        }
    }

    /// Without `enters`, a counterpart is taken as it is.
    fn reach(&mut self, object: u32, enters: bool) {
        if self.is_entered.get(object as usize) != Some(&false) {
            return;
        }
        match self.matching.counterpart(object) {
            Some(fresh) if !enters => self.plan.steps[object as usize] = Step::Adopt(fresh),
            _ => {
                self.is_entered[object as usize] = true;
                self.pending.push_back(object);
            }
        }
    }

    fn decide_pending(&mut self) {
        while let Some(object) = self.pending.pop_front() {
            self.decide(object);
        }
    }

    /// A table with weak keys says more about its keys, as a class library's list of instances does. So it keeps the
    /// entry of each key that comes back.
    fn refill_side_tables(&mut self) {
        let now = Graph::now(self.saved);
        for table in (0..)
            .take(self.saved.loaded.len())
            .filter(|it| self.saved.is_changed(*it) && now.has_weak_keys(*it))
        {
            let counterpart = self.matching.counterpart(table).filter(|_| !self.is_entered[table as usize]);
            let Some(fresh) = counterpart.filter(|_| self.step_for(table, now.record(table)) != Step::Make)
            else {
                continue;
            };
            let comes_back =
                |key: Part| key.object().is_some_and(|key| self.plan.steps[key as usize] == Step::Make);
            let kept: Vec<_> = now.record(table).entries().filter(|(key, _)| comes_back(*key)).collect();
            let record = self.fresh.record(fresh);
            let own = record.entries().map(|(key, value)| (self.as_saved(key), self.as_saved(value)));
            let record = RecordBuf::table(
                self.as_saved(record.part(0)),
                record.length(),
                own.chain(kept.iter().copied()),
            );
            self.plan.records.insert(table, record);
            (self.plan.steps[table as usize], self.is_entered[table as usize]) = (Step::Refill(fresh), true);
            kept.into_iter()
                .filter_map(|(_, value)| value.object())
                .for_each(|value| self.reach(value, false));
        }
    }

    fn decide(&mut self, object: u32) {
        let record = self.saved.now[object as usize];
        if let Some(missing) = self.missing_for(object, LONGEST_CHAIN) {
            self.plan.steps[object as usize] = Step::Leave;
            if self.described.len() < MOST_NAMED {
                self.described
                    .entry(missing)
                    .or_insert_with(|| format!("`{}`", self.names.path_of(missing)).into());
            }
            return self.plan.losses.push(self.loss(object, missing));
        }
        let step = self.step_for(object, record);
        let merged = if let Step::Refill(fresh) = step { self.merged(object, fresh) } else { None };
        // A fresh object that is taken as it is has its own parts, and a merged table has some. Play may have changed those.
        let has_own_parts = matches!(step, Step::Adopt(_)) || merged.is_some();
        self.reach_parts(record, has_own_parts);
        merged.iter().for_each(|merged| self.reach_parts(merged.as_record(), false));
        self.plan.steps[object as usize] = step;
        self.plan.records.extend(merged.map(|merged| (object, merged)));
    }

    /// With `only_found`, it passes over those that the new scripts have no counterpart of.
    fn reach_parts(&mut self, record: Record<'_>, only_found: bool) {
        each_link(record, |link, held| {
            let belongs_to_script = match link {
                Link::FileLocal { .. } => true,
                Link::Metatable => !self.matching.is_data(held),
                _ => false,
            };
            if !only_found || self.matching.counterpart(held).is_some() && !self.handles.contains_key(&held) {
                self.reach(held, self.keeps_all || !belongs_to_script);
            }
        });
    }

    fn step_for(&mut self, object: u32, record: Record<'_>) -> Step {
        let counterpart = self.matching.counterpart(object).filter(|_| !self.handles.contains_key(&object));
        let Some(fresh) = counterpart else { return Step::Make };
        let is_played = object as usize >= self.saved.loaded.len() || self.saved.is_changed(object);
        if !(is_played || self.matching.is_data(object) && self.matching.follower.is_some()) {
            return Step::Adopt(fresh);
        }
        let other = self.fresh.record(fresh);
        let fits = match record.kind {
            Kind::Table => !self.fresh.is_read_only(fresh),
            // An iterator of `gmatch` keeps its text.
            Kind::Builtin => {
                other.builtin() == record.builtin() && self.is_same(record.part(1), other.part(1))
            }
            kind => kind == other.kind,
        };
        if fits && !std::mem::replace(&mut self.is_refilled[fresh as usize], true) {
            Step::Refill(fresh)
        } else {
            Step::Make
        }
    }

    /// Whether a saved part that is no object equals a fresh one.
    fn is_same(&self, saved: Part, fresh: Part) -> bool {
        self.matching.follower.as_ref().map_or(Some(saved), |follower| follower.translate(saved))
            == Some(fresh)
    }

    /// A table that both loads have made, but differently. It keeps the names that only the new script gives it. Unless
    /// it is data, it also takes the new script's value for each name that play has left alone.
    fn merged(&self, table: u32, fresh: u32) -> Option<RecordBuf> {
        let (follower, now) = (self.matching.follower.as_ref()?, self.saved.now[table as usize]);
        let before = *self.saved.loaded.get(table as usize).filter(|_| now.kind == Kind::Table)?;
        let is_named = |(key, _): &(Part, Part)| matches!(key, Part::Text(_));
        let (fresh, takes_new) = (self.fresh.record(fresh), !self.matching.is_data(table));
        let [old_values, new_values] =
            [before, fresh].map(|it| it.entries().filter(is_named).collect::<HashMap<_, _>>());
        let saved = now.entries().filter_map(|(key, value)| match old_values.get(&key) {
            Some(old) if takes_new && *old == value => {
                Some((key, self.as_saved(*new_values.get(&follower.translate(key)?)?)))
            }
            _ => Some((key, value)),
        });
        let known = before.entries().chain(now.entries()).filter(is_named);
        let known: HashSet<_> = known.filter_map(|(key, _)| follower.translate(key)).collect();
        let newer = fresh.entries().filter(|entry| is_named(entry) && !known.contains(&entry.0));
        let newer = newer.map(|(key, value)| (self.as_saved(key), self.as_saved(value)));
        let has_own_metatable =
            now.part(0) != before.part(0) || now.part(0).object().is_some_and(|it| self.matching.is_data(it));
        let metatable = if has_own_metatable { now.part(0) } else { self.as_saved(fresh.part(0)) };
        Some(RecordBuf::table(metatable, now.length(), saved.chain(newer)))
    }

    /// The object for whose lack this one cannot come back. That is itself, or one at most `depth` links away.
    fn missing_for(&mut self, object: u32, depth: u32) -> Option<u32> {
        let (record, is_found) =
            (self.saved.now[object as usize], self.matching.counterpart(object).is_some());
        let is_loaded = (object as usize) < self.saved.loaded.len();
        let needed = match record.kind {
            Kind::Coroutine if !is_found || self.saved.is_changed(object) => {
                return (!self.can_resume(object, record)).then_some(object);
            }
            _ if is_found => None,
            Kind::Foreign if is_loaded && !self.handles.contains_key(&object) => return Some(object),
            Kind::Function if !(self.is_unchanged)(record.part(0)) => return Some(object),
            Kind::Table if is_loaded && !self.is_plain[object as usize] => return Some(object),
            Kind::Table => record.part(0).object(),
            Kind::Builtin => record.parts().take(8).last().and_then(Part::object),
            _ => None,
        };
        self.missing_for(needed?, depth.checked_sub(1)?)
    }

    /// Whether each function that a coroutine is in the middle of has the same code as it had.
    fn can_resume(&mut self, coroutine: u32, record: Record<'_>) -> bool {
        if let Some(known) = self.can_resume.get(&coroutine) {
            return *known;
        }
        let mut parts = record.parts();
        let frames = parts.nth(1).map_or(0, Part::integer) as usize;
        let can_resume = parts.groups().take(frames).all(|[function, _, _]| {
            let Some(function) = function.object() else { return false };
            let (code, fresh) = (self.saved.now[function as usize], self.matching.counterpart(function));
            match (code.kind, fresh.map(|fresh| self.fresh.record(fresh))) {
                (Kind::Function, Some(fresh))
                    if !(0..2).all(|at| self.is_same(code.part(at), fresh.part(at))) =>
                {
                    false
                }
                (Kind::Function, _) => (self.is_unchanged)(code.part(0)),
                (_, fresh) => fresh.is_some(),
            }
        });
        *self.can_resume.entry(coroutine).or_insert(can_resume)
    }

    fn loss(&self, object: u32, missing: u32) -> Loss {
        let (now, is_named) = (Graph::now(self.saved), self.names.hop(missing).is_some());
        let by_name = || self.described.get(&missing).cloned().unwrap_or_else(|| "`...`".into());
        let at = |function: Option<u32>| {
            function.map(|it| now.place_of(it)).map(|(file, line)| format!("at {file}:{line}").into())
        };
        let unnamed = match self.names.hop(missing).is_some_and(|hop| hop.is_named) {
            true => "loading the scripts made it, and no longer makes one of that name",
            false => {
                "loading the scripts made it with no name of its own, and its list has changed or is gone"
            }
        };
        let (kind, name, reason) = match now.record(missing).kind {
            Kind::Coroutine => {
                let first = at(now
                    .record(missing)
                    .parts()
                    .skip(2)
                    .take(12)
                    .filter_map(Part::object)
                    .find(|it| now.record(*it).kind == Kind::Function));
                (
                    "Lua coroutine",
                    first.unwrap_or_default(),
                    "it was in the middle of a function whose file has changed",
                )
            }
            Kind::Function if !is_named => (
                "Lua function",
                at(Some(missing)).unwrap_or_default(),
                "it was made during play, and its file has changed",
            ),
            Kind::Table => ("Lua table", by_name(), unnamed),
            _ => ("Lua function", by_name(), unnamed),
        };
        Loss { object, kind, name, reason }
    }
}
