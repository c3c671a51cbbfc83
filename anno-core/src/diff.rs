//! The structural difference between two values of one type.

use alloc::{collections::BTreeMap, string::ToString, vec::Vec};
use core::fmt;

use crate::annotation::ChecksumOmit;
use crate::erased::{Dynamic, View};
use crate::key_text::KeyText;
use crate::order::SortKey;
use crate::path::Step;
use crate::shape::Kind;
use crate::value::to_value;
use crate::{Path, Reflect, Segment, Value};

/// One place where two values differ. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    path: Path,
    left: Option<Value>,
    right: Option<Value>,
    omitted: bool,
}

impl Difference {
    /// Where the values differ, with lists counted from 0.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the first value has there, if anything.
    pub fn left(&self) -> Option<&Value> {
        self.left.as_ref()
    }

    /// What the second value has there, if anything.
    pub fn right(&self) -> Option<&Value> {
        self.right.as_ref()
    }

    /// Whether the checksum omits this place, so that it cannot be why two checksums differ.
    pub fn is_omitted(&self) -> bool {
        self.omitted
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |value: &Option<Value>| value.as_ref().map_or("(absent)".into(), Value::to_string);
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        write!(f, "{} -> {}", side(&self.left), side(&self.right))?;
        f.write_str(if self.omitted { " (not in the checksum)" } else { "" })
    }
}

/// Every place where two values differ, in the order in which they are written.
///
/// Values compare as the checksum sees them, so `-0.0` equals `0.0`. Skipped fields are not compared.
/// Set items and map keys are matched as wholes, omitted fields included.
///
/// ```
/// #[derive(anno::Reflect)]
/// struct Droid {
///     health: u32,
///     #[anno(checksum(omit))]
///     icon: String,
/// }
///
/// let ours = Droid { health: 10, icon: "a.png".into() };
/// let theirs = Droid { health: 12, icon: "b.png".into() };
/// let lines: Vec<_> = anno::diff(&ours, &theirs).iter().map(ToString::to_string).collect();
/// assert_eq!(lines, ["health: 10 -> 12", r#"icon: "a.png" -> "b.png" (not in the checksum)"#]);
/// ```
pub fn diff<T: Reflect>(left: &T, right: &T) -> Vec<Difference> {
    diff_counting_from(left, right, 0)
}

/// As [`diff`], where a list's first item has the number `first_index` in paths.
pub fn diff_counting_from(left: &dyn Dynamic, right: &dyn Dynamic, first_index: usize) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(Some(left), Some(right), (false, first_index), &mut found);
    for difference in &mut found {
        difference.path.steps.reverse();
    }
    found
}

type Side<'a> = Option<&'a dyn Dynamic>;

/// Adds the differences to `found`. Their paths are reversed, since each level adds its step as the walk returns.
fn compare(left: Side<'_>, right: Side<'_>, (omitted, first): (bool, usize), found: &mut Vec<Difference>) {
    if left.zip(right).is_none_or(|(left, right)| !compare_parts(left, right, (omitted, first), found)) {
        found.push(whole(left, right, omitted));
    }
}

fn whole(left: Side<'_>, right: Side<'_>, omitted: bool) -> Difference {
    Difference { path: Path::default(), left: left.map(shown), right: right.map(shown), omitted }
}

/// Adds the differences inside the two values to `found`. Returns `false` if the values must be reported whole, as
/// two scalars or two variants that differ are.
fn compare_parts(
    left: &dyn Dynamic,
    right: &dyn Dynamic,
    (omitted, first): (bool, usize),
    found: &mut Vec<Difference>,
) -> bool {
    if left.downcast_ref::<Value>().is_some_and(|left| Some(left) == right.downcast_ref()) {
        return true;
    }
    let mut under = |steps: &mut dyn FnMut() -> Vec<Step>, left: Side<'_>, right: Side<'_>, omitted| {
        let before = found.len();
        compare(left, right, (omitted, first), found);
        if found.len() > before {
            let steps = steps();
            found[before..].iter_mut().for_each(|new| new.path.steps.extend(steps.iter().rev().cloned()));
        }
    };
    match (left.__erased(), right.__erased()) {
        (View::Some(a), View::Some(b)) | (View::Pointer(a), View::Pointer(b)) => {
            under(&mut Vec::new, Some(a), Some(b), omitted)
        }
        (View::Compound(a), View::Compound(b)) if a.variant_index() == b.variant_index() => {
            for (index, ((field, ours), (_, theirs))) in a.parts().zip(b.parts()).enumerate() {
                let omitted = omitted || field.get::<ChecksumOmit>().is_some();
                under(
                    &mut || a.steps(index, first as i64).map(Step::from).collect(),
                    Some(&*ours),
                    Some(&*theirs),
                    omitted,
                );
            }
        }
        (View::List(a), View::List(b)) if matches!(left.shape().kind(), Kind::List(list) if list.is_set()) => {
            let numbered = |(position, item)| (SortKey::of(item), (position, item));
            for (ours, theirs) in paired(
                a.items().into_iter().enumerate().map(numbered),
                b.items().into_iter().enumerate().map(numbered),
            ) {
                let position = ours.or(theirs).map_or(0, |(position, _)| position);
                under(
                    &mut || alloc::vec![Segment::position(first + position).into()],
                    ours.map(|side| side.1),
                    theirs.map(|side| side.1),
                    omitted,
                );
            }
        }
        (View::List(a), View::List(b)) => {
            for position in 0..a.count().max(b.count()) {
                under(
                    &mut || alloc::vec![Segment::position(first + position).into()],
                    a.item(position),
                    b.item(position),
                    omitted,
                );
            }
        }
        (View::Map(a), View::Map(b)) => {
            let any_case =
                matches!(left.shape().kind(), Kind::Prototypes(of) if of.get().ignores_name_case());
            let keyed = |(key, value)| match SortKey::of(key) {
                SortKey::Text(name) if any_case => {
                    (SortKey::Text(name.to_ascii_lowercase().into()), (key, value))
                }
                sort_key => (sort_key, (key, value)),
            };
            for (position, (ours, theirs)) in
                paired(a.entries().into_iter().map(keyed), b.entries().into_iter().map(keyed)).enumerate()
            {
                let mut step =
                    || ours.or(theirs).map(|(key, _)| KeyText::step(key, position)).into_iter().collect();
                under(&mut step, ours.map(|side| side.1), theirs.map(|side| side.1), omitted);
            }
        }
        (View::Text(_, a), View::Text(_, b)) => {
            let mut parts = Vec::new();
            for ((field, ours), (_, theirs)) in a.parts().zip(b.parts()) {
                compare(
                    Some(&*ours),
                    Some(&*theirs),
                    (field.get::<ChecksumOmit>().is_some(), first),
                    &mut parts,
                );
            }
            if !parts.is_empty() {
                found.push(whole(
                    Some(left),
                    Some(right),
                    omitted || parts.iter().all(Difference::is_omitted),
                ));
            }
        }
        (View::None, View::Some(_)) | (View::Some(_), View::None) => return false,
        _ => return left.downcast_ref::<Value>().is_none() && SortKey::of(left) == SortKey::of(right),
    }
    true
}

/// Matches up the entries of two sides by their keys.
fn paired<K: Ord, T>(
    left: impl Iterator<Item = (K, T)>,
    right: impl Iterator<Item = (K, T)>,
) -> impl Iterator<Item = (Option<T>, Option<T>)> {
    let mut pairs: BTreeMap<K, _> = left.map(|(key, entry)| (key, (Some(entry), None))).collect();
    for (key, entry) in right {
        pairs.entry(key).or_insert((None, None)).1 = Some(entry);
    }
    pairs.into_values()
}

/// The value for a [`Difference`]. Writing refuses a NaN, but that is a likely cause of a desync and must be shown.
fn shown(value: &dyn Dynamic) -> Value {
    to_value(value).unwrap_or_else(|report| match value.__erased() {
        View::F32(_) | View::F64(_) => Value::Float(f64::NAN),
        _ => Value::String(alloc::format!("({report})")),
    })
}
