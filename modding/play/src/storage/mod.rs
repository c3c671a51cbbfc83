//! A mod's `storage` as plain data, which can be hashed, saved and made again in another Lua state.

mod capture;
mod hash;
mod homes;
mod rebuild;

use std::cmp::Ordering;
use std::collections::VecDeque;

use anno_core::__private::AnyEntity;
use anno_core::{Path, Segment};
use anno_derive::Reflect;
pub(super) use capture::{Captured, capture};
pub(super) use hash::StateHasher;
use homes::Home;
pub(super) use homes::Homes;
pub(super) use rebuild::rebuild;

/// The step of a path that leads from a table to its metatable.
pub(super) const METATABLE: &str = "(metatable)";

/// All that a mod keeps from one call to the next. Saves hold this type.
#[derive(Reflect)]
#[anno(crate = anno_core, validate = Self::has_each_object)]
pub(super) struct ModState {
    pub(super) is_off: bool,
    /// The state of its `math.random`.
    pub(super) random: i64,
    /// Each is listed once, so those that are shared or circular stay so. The first is a table that holds only
    /// `storage`.
    pub(super) objects: Vec<Object>,
    homes: Vec<Home>,
}

/// A value that has an identity in Lua. The paths of views are text, with lists counted from 1.
#[derive(Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
pub(super) enum Object {
    Table {
        /// In the order of `pairs`.
        entries: Vec<(Datum, Datum)>,
        /// What `#` gives. Saves of version 1 lack it, and their lists end at the first hole.
        length: u32,
        metatable: Option<usize>,
    },
    Entity(#[anno(required)] AnyEntity),
    /// A view of a component or a part of one.
    Component {
        #[anno(required)]
        entity: AnyEntity,
        path: String,
        /// `true` if a script has since removed the value, and `false` if it has replaced it.
        is_removed: Option<bool>,
    },
    /// A view into `prototypes`.
    Prototypes {
        path: String,
        is_prototype: bool,
    },
    /// What a restored game has no place for. Its entries are left out.
    Gone,
}

#[derive(Clone, Default, PartialEq, PartialOrd, Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
pub(super) enum Datum {
    Integer(i64),
    Float(f64),
    Text(String),
    /// A string that is not UTF-8.
    Bytes(Vec<u8>),
    Bool(bool),
    /// No format writes a NaN, so these are its bits.
    NotANumber(u64),
    /// What anno writes for a null in a list.
    #[default]
    Null,
    Object(usize),
}

impl Datum {
    /// The order of keys. No key is a NaN.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }

    /// How a message shows it.
    pub(super) fn shown(&self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => anno_core::__private::words::quoted(text),
            Self::Bytes(bytes) => anno_core::__private::words::quoted(&String::from_utf8_lossy(bytes)),
            Self::Bool(flag) => flag.to_string(),
            Self::NotANumber(_) => "nan".into(),
            Self::Null => "null".into(),
            Self::Object(_) => "(an entity, a view or a table)".into(),
        }
    }

    /// Adds this key to a path.
    pub(super) fn extend(&self, path: &mut Path) {
        match self {
            Self::Integer(index) => path.push(Segment::Index(*index)),
            Self::Text(name) => path.push(Segment::Name(name)),
            other => path.push(Segment::Name(&other.shown())),
        }
    }
}

/// The shortest way to each object of a [`ModState`].
pub(super) struct Routes<'a> {
    /// For each object, the table that it was first found in, and how.
    steps: Vec<Option<(usize, Step<'a>)>>,
    /// The objects that can be reached, nearest first.
    order: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Under(&'a Datum),
    AsKey,
    Metatable,
}

impl ModState {
    fn has_each_object(&self) -> Result<(), String> {
        let all_there =
            (0..self.objects.len()).flat_map(|at| self.held_by(at)).all(|(to, _)| to < self.objects.len());
        match self.objects.first() {
            Some(Object::Table { .. }) if all_there => Ok(()),
            _ => Err("a table refers to something that is not listed".into()),
        }
    }

    /// Whether `storage` is a table with nothing in it.
    pub(super) fn is_empty(&self) -> bool {
        self.objects.len() == 2 && self.entries_of(1).is_empty()
    }

    /// The entries of an object, if it is a table.
    pub(super) fn entries_of(&self, object: usize) -> &[(Datum, Datum)] {
        if let Object::Table { entries, .. } = &self.objects[object] { entries } else { &[] }
    }

    fn held_by(&self, object: usize) -> impl Iterator<Item = (usize, Step<'_>)> {
        let each = self
            .entries_of(object)
            .iter()
            .flat_map(|(key, value)| [(value, Step::Under(key)), (key, Step::AsKey)]);
        let metatable =
            if let Object::Table { metatable, .. } = self.objects[object] { metatable } else { None };
        each.filter_map(
            |(datum, step)| if let Datum::Object(held) = datum { Some((*held, step)) } else { None },
        )
        .chain(metatable.map(|held| (held, Step::Metatable)))
    }

    pub(super) fn routes(&self) -> Routes<'_> {
        let (mut steps, mut order, mut pending) =
            (vec![None; self.objects.len()], Vec::new(), VecDeque::from([0]));
        while let Some(table) = pending.pop_front() {
            order.push(table);
            for (held, step) in self.held_by(table) {
                if held != 0 && steps[held].is_none() {
                    steps[held] = Some((table, step));
                    pending.push_back(held);
                }
            }
        }
        Routes { steps, order }
    }
}

impl Routes<'_> {
    /// It begins with `storage`.
    pub(super) fn path_of(&self, object: usize) -> Path {
        let backwards = std::iter::successors(self.steps[object], |(table, _)| self.steps[*table]);
        let mut path = Path::default();
        for (_, step) in Vec::from_iter(backwards).into_iter().rev() {
            match step {
                Step::Under(key) => key.extend(&mut path),
                Step::AsKey => path.push(Segment::Name("(a key)")),
                Step::Metatable => path.push(Segment::Name(METATABLE)),
            }
        }
        path
    }
}
