//! Pairs the objects that loading has put in a row, such as a list's items, with those of another load.
//!
//! A position is no name: an edit or a new prototype shifts it. So these go by their content, and by position only where
//! nothing speaks against that. One that stays in doubt has no counterpart.

use std::collections::{BTreeMap, HashMap};

use anno_checksum::__private::mix;
use anno_sandbox::__private::heap::{Kind, Part};
use twox_hash::XxHash3_64;

use super::Handle;
use super::graph::{Graph, Link, each_link};
use super::routes::file_locals;

/// How many levels of an object's content count.
const DEEPEST: u8 = 3;

/// Several old lists may have become one. A forged save could have a long list read again for each of thousands.
const MOST_USES: u32 = 16;

/// The links of one holder that differ only by a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Row {
    List,
    Keys,
    UnderKeys,
    /// The variables of one file that have one name, by the hashes of the two.
    Locals(u64, u64),
}

/// What can be compared of an object in two images.
#[derive(Clone, Copy)]
struct Likeness {
    hash: u64,
    /// Whether the hash leaves something out, as it does a function's code.
    is_vague: bool,
}

struct Item {
    link: Link,
    object: u32,
    likeness: Likeness,
    /// The hash of a table's first string, which is usually its name.
    title: Option<u64>,
    /// Its index in the row.
    place: usize,
    /// For one that is left over, which pair stands last before it.
    gap: u64,
}

/// The objects of one load.
struct Load<'a> {
    graph: Graph<'a>,
    handles: &'a BTreeMap<u32, Handle>,
    text_hashes: Vec<u64>,
    /// By each mod's root, the variables of its files.
    locals: HashMap<u32, Vec<(Link, u32)>>,
    known: HashMap<(u32, u8), Likeness>,
}

impl<'a> Load<'a> {
    fn new((graph, handles): (Graph<'a>, &'a BTreeMap<u32, Handle>)) -> Self {
        let mods = graph.mods();
        let locals = mods.iter().map(|root| root.object).zip(file_locals(graph, &mods)).collect();
        let text_hashes = graph.image.texts.iter().map(|text| XxHash3_64::oneshot(text)).collect();
        Self { graph, handles, text_hashes, locals, known: HashMap::new() }
    }

    fn row_of(&self, holder: u32, link: Link) -> Option<Row> {
        let is_listed = |index| (1..=i64::from(self.graph.record(holder).length())).contains(&index);
        match link {
            Link::Under(Part::Integer(index)) if is_listed(index) => Some(Row::List),
            Link::Key(_) => Some(Row::Keys),
            Link::UnderKey(_) => Some(Row::UnderKeys),
            Link::FileLocal { source, name, .. } if self.locals.contains_key(&holder) => {
                Some(Row::Locals(self.of_text(source)?, self.of_text(name)?))
            }
            _ => None,
        }
    }

    fn of_text(&self, part: Part) -> Option<u64> {
        if let Part::Text(number) = part { Some(self.text_hashes[number as usize]) } else { None }
    }

    /// With `has_holes`, each integer key is in the list.
    fn rows(&mut self, holder: u32, has_holes: bool) -> HashMap<Row, Vec<Item>> {
        let (mut links, mut rows) = (self.graph.links(holder), HashMap::<_, Vec<_>>::new());
        links.extend(self.locals.get(&holder).into_iter().flatten());
        for (link, object) in links {
            let is_numbered = has_holes && matches!(link, Link::Under(Part::Integer(_)));
            let Some(row) = self.row_of(holder, link).or(is_numbered.then_some(Row::List)) else { continue };
            let record = Some(self.graph.record(object)).filter(|record| record.kind == Kind::Table);
            let mut values = record.into_iter().flat_map(|record| record.entries().take(16)).map(|it| it.1);
            let (title, likeness) = (values.find_map(|value| self.of_text(value)), self.of(object, DEEPEST));
            let row = rows.entry(row).or_default();
            row.push(Item { link, object, likeness, title, place: row.len(), gap: 0 });
        }
        rows
    }

    fn of_part(&mut self, part: Part, depth: u8) -> Likeness {
        let hash = match part {
            Part::Object(object) => return self.of(object, depth),
            Part::Text(number) => self.text_hashes[number as usize],
            Part::Integer(number) => mix([1, number as u64]),
            Part::Float(bits) => mix([2, bits]),
            Part::Bool(flag) => 3 + u64::from(flag),
            Part::Nil | Part::Null => 5,
        };
        Likeness { hash, is_vague: false }
    }

    fn of(&mut self, object: u32, depth: u8) -> Likeness {
        let Some(depth) = depth.checked_sub(1) else { return Likeness { hash: 0, is_vague: true } };
        if let Some(known) = self.known.get(&(object, depth)) {
            return *known;
        }
        let (record, mut pairs) = (self.graph.record(object), Vec::new());
        let mut sum = Likeness {
            hash: record.kind as u64,
            is_vague: !matches!(record.kind, Kind::Table | Kind::Variable),
        };
        match record.kind {
            Kind::Table => {
                // A class may tell equal objects apart, and an update may change any of it.
                sum.is_vague = record.part(0).object().is_some();
                pairs.extend(record.entries());
            }
            Kind::Variable => pairs.push((Part::Nil, record.part(0))),
            // Closures from one loop differ by their own variables.
            Kind::Function => each_link(record, |link, variable| {
                if let Link::Local(name) = link {
                    pairs.push((name, self.graph.record(variable).part(0)));
                }
            }),
            _ => sum.hash = self.handles.get(&object).map_or(0, |handle| anno_checksum::of(handle).into()),
        }
        for (key, value) in pairs {
            let [key, value] = [key, value].map(|part| self.of_part(part, depth));
            sum.hash = sum.hash.wrapping_add(mix([key.hash, value.hash]));
            sum.is_vague |= key.is_vague || value.is_vague;
        }
        *self.known.entry((object, depth)).or_insert(sum)
    }
}

pub(super) struct Positions<'a> {
    saved: Load<'a>,
    fresh: Load<'a>,
    /// For each saved holder that has been asked about, the fresh object for each link of its rows.
    paired: HashMap<u32, HashMap<Link, u32>>,
    /// How many saved holders have come with each fresh one.
    uses: HashMap<u32, u32>,
}

impl<'a> Positions<'a> {
    pub(super) fn new([saved, fresh]: [(Graph<'a>, &'a BTreeMap<u32, Handle>); 2]) -> Self {
        Self {
            saved: Load::new(saved),
            fresh: Load::new(fresh),
            paired: HashMap::new(),
            uses: HashMap::new(),
        }
    }

    pub(super) fn is_position(&self, saved_holder: u32, link: Link) -> bool {
        self.saved.row_of(saved_holder, link).is_some()
    }

    /// The counterpart of what a saved holder has at a position. Each saved holder must always come with the same fresh one.
    pub(super) fn follow(&mut self, (saved_holder, fresh_holder): (u32, u32), link: Link) -> Option<u32> {
        let paired = self.paired.entry(saved_holder).or_insert_with(|| {
            let is_usable =
                *self.uses.entry(fresh_holder).and_modify(|uses| *uses += 1).or_default() < MOST_USES;
            let mut fresh = if is_usable { self.fresh.rows(fresh_holder, true) } else { HashMap::new() };
            let rows = self.saved.rows(saved_holder, false).into_iter();
            rows.flat_map(|(row, old)| pair(old, fresh.remove(&row).unwrap_or_default())).collect()
        });
        paired.get(&link).copied()
    }
}

/// One row of each load, and the pairs that have been taken out of them.
struct Pairing {
    old: Vec<Item>,
    new: Vec<Item>,
    pairs: Vec<(Item, Item)>,
}

fn pair(old: Vec<Item>, new: Vec<Item>) -> impl Iterator<Item = (Link, u32)> {
    let mut pairing = Pairing { old, new, pairs: Vec::new() };
    pairing.pair_by(|it| Some(it.likeness.hash), |it| !it.likeness.is_vague);
    pairing.pair_by(|it| it.title, |_| false);
    // Between the same neighbours there are as many as before, so they have been edited.
    pairing.number_gaps();
    pairing.pair_by(|it| Some(it.gap), |_| false);
    // A list of plain numbers has been edited, and has grown or shrunk at its end.
    if pairing.pairs.iter().all(|(old, new)| old.link == new.link) {
        let index = |it: &Item| match it.link {
            Link::Under(Part::Integer(index)) if it.title.is_none() && !it.likeness.is_vague => {
                Some(index as u64)
            }
            _ => None,
        };
        pairing.pair_by(index, |_| false);
    }
    pairing.pairs.into_iter().map(|(old, new)| (old.link, new.object))
}

impl Pairing {
    fn number_gaps(&mut self) {
        let places = |(old, new): &(Item, Item)| [old.place, new.place];
        for (side, items) in [&mut self.old, &mut self.new].into_iter().enumerate() {
            let pairs = BTreeMap::from_iter(self.pairs.iter().map(|pair| places(pair)[side]).zip(1..));
            items
                .iter_mut()
                .for_each(|it| it.gap = pairs.range(..it.place).next_back().map_or(0, |pair| *pair.1));
        }
    }

    /// Pairs those with equal keys in their order, if both rows have as many of them or they are interchangeable.
    fn pair_by(&mut self, key: impl Fn(&Item) -> Option<u64>, is_interchangeable: impl Fn(&Item) -> bool) {
        let mut groups = HashMap::<_, (usize, Vec<usize>)>::new();
        self.old.iter().filter_map(&key).for_each(|key| groups.entry(key).or_default().0 += 1);
        for (place, item) in self.new.iter().enumerate().rev() {
            key(item).into_iter().for_each(|key| groups.entry(key).or_default().1.push(place));
        }
        let mut groups = HashMap::<_, _>::from_iter(
            groups.into_iter().map(|(key, (count, places))| (key, (count == places.len(), places))),
        );
        let mut new = Vec::from_iter(self.new.drain(..).map(Some));
        for old in std::mem::take(&mut self.old) {
            let group = key(&old).and_then(|key| groups.get_mut(&key));
            let group = group.filter(|(is_even, _)| *is_even || is_interchangeable(&old));
            match group.and_then(|(_, places)| new[places.pop()?].take()) {
                Some(new) => self.pairs.push((old, new)),
                None => self.old.push(old),
            }
        }
        self.new.extend(new.into_iter().flatten());
    }
}
