//! The index of prototype names that linking searches, and the messages for a name that is missing or taken twice.
//!
//! A *kind* is one `Prototypes` table. The *family* of a type is every kind in which a reference to that type may
//! land. Each family gets one hash table over the names of all its kinds.

use alloc::{boxed::Box, collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};
use core::{any::TypeId, hash::BuildHasher};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable, hash_table::Entry};

use crate::log::{Choices, Draft};
use crate::names::{SortedNames, canonical, compare_names};
use crate::shape::{Kind, Shape};
use crate::{AnyRef, ProblemKind, Segment, words};

use crate::words::MOST_KINDS_LISTED;

/// The names of one kind.
pub(crate) struct NameTable {
    kind: String,
    shape: &'static Shape,
    names: SortedNames,
    /// `false` if the kind failed to read, so that its names are unknown.
    complete: bool,
}

impl NameTable {
    pub(crate) fn new(kind: &str, shape: &'static Shape, names: Option<SortedNames>) -> Self {
        Self { kind: kind.into(), shape, complete: names.is_some(), names: names.unwrap_or_default() }
    }
}

/// A table's position in the directory, and a name's position in the table.
type NameAddress = (u32, u32);

/// The kinds of one family.
struct FamilyIndex {
    shape: &'static Shape,
    tables: Vec<usize>,
    /// The hash table of the family's names. It is built on first use.
    places: Option<HashTable<NameAddress>>,
    /// The names to suggest from. They are collected when a reference first dangles.
    all_names: Option<Arc<[Arc<str>]>>,
}

/// The names of all kinds, and an index of them for each family.
pub(crate) struct Directory {
    tables: Vec<NameTable>,
    families: HashMap<TypeId, FamilyIndex>,
    hasher: DefaultHashBuilder,
    /// The names to suggest from, for each union of references that has dangled.
    names_of_unions: BTreeMap<Vec<TypeId>, Arc<[Arc<str>]>>,
    /// Each name that an earlier table of the same family also has, and the position of that earlier table.
    clashes: BTreeMap<NameAddress, usize>,
}

impl Directory {
    pub(crate) fn new(root: &'static Shape, tables: Vec<NameTable>) -> Self {
        let (mut families, mut order) = (HashMap::new(), Vec::new());
        for (position, table) in tables.iter().enumerate() {
            for shape in table.shape.families() {
                let family = families.entry(shape.id()).or_insert_with(|| {
                    order.push(shape.id());
                    FamilyIndex { shape, tables: Vec::new(), places: None, all_names: None }
                });
                family.tables.push(position);
            }
        }
        let mut directory = Self {
            tables,
            families,
            hasher: DefaultHashBuilder::default(),
            names_of_unions: BTreeMap::new(),
            clashes: BTreeMap::new(),
        };
        order.retain(|id| directory.families[id].tables.len() > 1);
        let unreferenced_rest_kinds =
            if order.is_empty() { Vec::new() } else { unreferenced_rest_kinds(root) };
        order
            .into_iter()
            .filter(|id| !unreferenced_rest_kinds.contains(id))
            .for_each(|id| directory.index(id));
        directory
    }

    /// A directory of the tables that an input has `given`, in any order. Each kind that the input leaves out gets an
    /// empty table.
    pub(crate) fn of_input(root: &'static Shape, mut given: Vec<NameTable>) -> Self {
        let mut tables = Vec::new();
        for field in root.reachable().into_iter().flat_map(Shape::all_fields) {
            if let Kind::Prototypes(of) = field.shape().kind() {
                let before = tables.len();
                tables.extend(
                    given.extract_if(.., |table| {
                        table.kind == field.key() && table.shape.id() == of.get().id()
                    }),
                );
                if tables.len() == before {
                    tables.push(NameTable::new(field.key(), of.get(), Some(SortedNames::default())));
                }
            }
        }
        given.sort_by(|a, b| a.kind.cmp(&b.kind));
        tables.append(&mut given);
        Self::new(root, tables)
    }

    fn index(&mut self, id: TypeId) {
        let Self { tables, families, hasher, clashes, .. } = self;
        let Some(family) = families.get_mut(&id).filter(|family| family.places.is_none()) else { return };
        let any_case = family.shape.ignores_name_case();
        let name_at = |&(table, index): &NameAddress| &*tables[table as usize].names[index as usize];
        let hash = |place: &NameAddress| hasher.hash_one(&*canonical(name_at(place), any_case));
        let mut places =
            HashTable::with_capacity(family.tables.iter().map(|&table| tables[table].names.len()).sum());
        for &table in &family.tables {
            for place in (0..).take(tables[table].names.len()).map(|index| (table as u32, index)) {
                let same =
                    |other: &NameAddress| compare_names(name_at(other), name_at(&place), any_case).is_eq();
                match places.entry(hash(&place), same, hash) {
                    Entry::Vacant(entry) => drop(entry.insert(place)),
                    Entry::Occupied(entry) if entry.get().0 != place.0 => {
                        clashes.entry(place).or_insert(entry.get().0 as usize);
                    }
                    Entry::Occupied(_) => {}
                }
            }
        }
        family.places = Some(places);
    }

    /// The name and the index of the prototype that `reference` leads to. The error is `None` if a kind of the family
    /// failed to read, and so may have the name.
    pub(crate) fn resolve(&mut self, reference: &AnyRef) -> Result<(&Arc<str>, usize), Option<Draft>> {
        let target = reference.target();
        self.index(target.id());
        let Some(family) = self.families.get_mut(&target.id()) else {
            let (name, ty) = (words::quoted(reference.name()), target.name());
            let mut message =
                format!("{name} cannot be looked up, because the data has no `Prototypes<{ty}>`");
            if self
                .tables
                .iter()
                .flat_map(|table| table.shape.ancestors())
                .any(|parent| parent.id() == target.id())
            {
                message += &format!("; for the kinds that flatten `{ty}`, mark it `#[anno(family)]`");
            }
            return Err(Some(Draft::new(ProblemKind::Dangling, message)));
        };
        let name_at = |&(table, index): &NameAddress| &self.tables[table as usize].names[index as usize];
        let same = |place: &NameAddress| {
            compare_names(name_at(place), reference.name(), target.ignores_name_case()).is_eq()
        };
        let hash = self.hasher.hash_one(&*reference.canonical_name());
        if let Some(place) = family.places.as_ref().and_then(|places| places.find(hash, same)) {
            return Ok((name_at(place), place.1 as usize));
        }
        let tables = family.tables.iter().map(|&table| &self.tables[table]);
        if tables.clone().any(|table| !table.complete) {
            return Err(None);
        }
        let names = family
            .all_names
            .get_or_insert_with(|| tables.clone().flat_map(|table| table.names.iter().cloned()).collect());
        Err(Some(dangling(
            reference.name(),
            &[target],
            tables.map(|table| table.kind.clone()).collect(),
            names.clone(),
        )))
    }

    /// Whether the data has a kind in which a reference to `target` may land.
    pub(crate) fn has_family(&self, target: &Shape) -> bool {
        self.families.contains_key(&target.id())
    }

    /// The first of `targets` whose family has `name`, or has a kind that failed to read.
    pub(crate) fn pick(&mut self, name: &str, targets: &[&'static Shape]) -> Result<&'static Shape, Draft> {
        let (shared, mut kinds) = (Arc::<str>::from(name), Vec::new());
        for &target in targets {
            match self.resolve(&AnyRef::new(shared.clone(), target)) {
                Ok(_) | Err(None) => return Ok(target),
                Err(Some(draft)) => {
                    kinds.extend(draft.problem.dangling.into_iter().flat_map(|found| found.1))
                }
            }
        }
        if kinds.is_empty() {
            // The data has none of these kinds. Reading the first variant reports that.
            return Ok(targets[0]);
        }
        let ids: Vec<TypeId> = targets.iter().map(|target| target.id()).collect();
        let names = self.names_of_unions.entry(ids).or_insert_with_key(|ids| {
            let families = ids.iter().filter_map(|id| self.families.get(id)?.all_names.as_deref());
            families.flatten().cloned().collect()
        });
        Err(dangling(name, targets, kinds, names.clone()))
    }

    /// The problems of the names in one table that another kind of the family has too.
    pub(crate) fn clashes_at(&self, position: usize) -> impl Iterator<Item = Draft> {
        let table = position as u32;
        self.clashes.range((table, 0)..=(table, u32::MAX)).map(move |(&(_, index), &first)| {
            let name = &self.tables[position].names[index as usize];
            let (quoted, other) = (words::quoted(name), &self.tables[first].kind);
            let message = format!("the name {quoted} is taken in {other}, and a reference could mean either");
            Draft::new(ProblemKind::Repeated, message).under(Segment::Name(name))
        })
    }

    pub(crate) fn clashes_in(&self, kind: &str, of: &Shape) -> impl Iterator<Item = Draft> {
        let position =
            self.tables.iter().rposition(|table| table.kind == kind && table.shape.id() == of.id());
        position.into_iter().flat_map(|position| self.clashes_at(position))
    }
}

/// The types of the kinds that stand in a `rest` map and that no `Ref` leads to. Such kinds are not declared, and
/// their authors do not know of each other, so their names may repeat.
fn unreferenced_rest_kinds(root: &'static Shape) -> Vec<TypeId> {
    let shapes = root.reachable();
    let rests = shapes.iter().flat_map(|shape| shape.all_fields()).filter(|field| field.is_rest());
    let kept = rests.filter_map(|rest| match rest.shape().kind() {
        Kind::Map(map) if let Kind::Prototypes(of) = map.value().kind() => Some(of.get().id()),
        _ => None,
    });
    let is_target =
        |id| shapes.iter().any(|shape| matches!(shape.kind(), Kind::Ref(to) if to.get().id() == id));
    kept.filter(|&id| !is_target(id)).collect()
}

/// The problem of a name that none of `kinds` has. They are the kinds of the families `targets`.
pub(super) fn dangling(
    name: &str,
    targets: &[&Shape],
    mut kinds: Vec<String>,
    names: Arc<[Arc<str>]>,
) -> Draft {
    kinds.dedup();
    let searched = match kinds.len() {
        0 => "prototype".into(),
        1..=MOST_KINDS_LISTED => words::one_of(kinds.iter().cloned()),
        _ => format!("prototype of {}", words::families(targets.iter().map(|target| target.name()))),
    };
    let message = format!("no {searched} is named {}", words::quoted(name));
    let mut draft = Draft::new(ProblemKind::Dangling, message).misspelt(name, Choices::Prototypes(names));
    draft.problem.dangling = Some(Box::new((name.into(), kinds)));
    draft
}
