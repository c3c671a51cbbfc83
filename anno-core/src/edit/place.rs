//! Reads the parts of a value by path, with the keys and forms that a text format would write.

use alloc::{borrow::Cow, format, string::ToString, vec::Vec};

use super::SetOrders;
use crate::annotation::ChecksumOmit;
use crate::erased::{CompoundRef, Dynamic, View, as_object};
use crate::key_text::{KeyText, key_of};
use crate::log::{Choices, Draft};
use crate::names::search;
use crate::shape::{Fields, FlatField, FoundField, Kind, Layout, Shape, Tagging};
use crate::value::{Key, to_value};
use crate::visit::{Int, Visit};
use crate::{AnyRef, Path, ProblemKind, Report, Segment, Value, words};

/// What stands at a [`Place`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Form<'a> {
    /// `None`, or a null.
    None,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(Int),
    /// A float.
    Float(f64),
    /// A string, a text form, or a variant's name.
    Text(Cow<'a, str>),
    /// A reference to a prototype.
    Ref(&'a AnyRef),
    /// A list, a set or a tuple, of this length.
    List(usize),
    /// A struct, a map, or an enum with data.
    Table,
    /// Something with no parts of its own, such as flags. Take it with [`Place::to_value`].
    Opaque,
}

/// Which part of an enum's written form a place means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Whole,
    /// The variant's fields: the `..` of `{Name = ..}`, or the content beside a tag.
    Payload,
    Tag,
}

/// One value inside another, with options, pointers and transparent wrappers looked through.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The value with its wrappers.
    outermost: &'a dyn Dynamic,
    value: &'a dyn Dynamic,
    view: View<'a>,
    focus: Focus,
    walk: Walk<'a>,
}

/// The settings that all places of one [`inspect`] call share.
#[derive(Clone, Copy)]
struct Walk<'a> {
    first_index: i64,
    sets: &'a SetOrders,
}

type See<'s> = &'s mut dyn FnMut(&Place<'_>);

/// Shows `see` the place at `path`, in which lists count from `first_index`.
///
/// Fails if the path leads nowhere.
///
/// It takes a function because a [`StandIn`](crate::StandIn) on the way exists only for the call.
///
/// ```
/// use anno::Segment;
/// use anno::__private::edit::{Form, inspect};
///
/// let grid = vec![vec![1, 2, 3]];
/// assert!(inspect(&grid, &[Segment::Index(0)], 0, |row| matches!(row.form(), Form::List(3)))?);
/// # Ok::<(), anno::Report>(())
/// ```
#[inline]
pub fn inspect<R>(
    root: &dyn Dynamic,
    path: &[Segment<'_>],
    first_index: i64,
    see: impl FnOnce(&Place<'_>) -> R,
) -> Result<R, Report> {
    inspect_with(root, path, first_index, &SetOrders::default(), see)
}

/// As [`inspect`], for a loop that makes one call for each item of a set.
#[inline]
pub fn inspect_with<R>(
    root: &dyn Dynamic,
    path: &[Segment<'_>],
    first_index: i64,
    sets: &SetOrders,
    see: impl FnOnce(&Place<'_>) -> R,
) -> Result<R, Report> {
    let (mut see, mut result, mut outcome) = (Some(see), None, Ok(()));
    with_place(root, Focus::Whole, Walk { first_index, sets }, &mut |place| {
        outcome = place.follow(path, &mut |place| result = see.take().map(|see| see(place)));
    });
    outcome.map(|()| result.expect("a path that is followed to its end is seen"))
}

#[inline]
pub(super) fn scalar(view: View<'_>) -> Option<Form<'static>> {
    match view {
        View::Bool(value) => Some(Form::Bool(value)),
        View::Int(value) => Some(Form::Int(value)),
        View::F32(value) => Some(Form::Float(value.into())),
        View::F64(value) => Some(Form::Float(value)),
        _ => None,
    }
}

/// Looks through the options, pointers and transparent wrappers around `value`, and shows `see` the place inside.
#[inline]
fn with_place(value: &dyn Dynamic, focus: Focus, walk: Walk<'_>, see: See<'_>) {
    look_through(value, value, focus, walk, see);
}

#[inline]
fn look_through(outermost: &dyn Dynamic, value: &dyn Dynamic, focus: Focus, walk: Walk<'_>, see: See<'_>) {
    let view = value.__erased();
    match view {
        View::Some(inner) | View::Pointer(inner) => look_through(outermost, inner, focus, walk, see),
        View::Compound(compound)
            if compound.fields().layout() == Layout::Newtype
                && focus != Focus::Tag
                && (focus == Focus::Payload || compound.wrapping_name().is_none()) =>
        {
            compound.part(0).inspect(|part| {
                let outermost = if focus == Focus::Whole { outermost } else { &**part };
                look_through(outermost, &**part, Focus::Whole, walk, see);
            });
        }
        _ => see(&Place { outermost, value, view, focus, walk }),
    }
}

impl<'a> Place<'a> {
    /// What stands here.
    #[inline]
    pub fn form(&self) -> Form<'a> {
        match self.view {
            View::None => Form::None,
            View::Char(value) => Form::Text(value.to_string().into()),
            View::Str(text) => Form::Text(text.into()),
            View::Text(text, _) => Form::Text(text.to_string().into()),
            View::Ref(reference) => Form::Ref(reference),
            View::List(list) => Form::List(list.count()),
            View::Map(_) => Form::Table,
            View::Compound(compound) => match (compound.variant(), compound.fields().layout()) {
                _ if let (Focus::Tag, Some(name)) = (self.focus, compound.tag_value()) => {
                    Form::Text(name.into())
                }
                _ if let Some(number) = compound.number() => Form::Int(Int::of_i64(number)),
                (Some(variant), Layout::Unit) if compound.tag().is_none() => {
                    Form::Text(variant.name().into())
                }
                (_, Layout::Tuple) if self.wrapping_name(compound).is_none() => {
                    Form::List(compound.fields().declared().len())
                }
                _ => Form::Table,
            },
            other => scalar(other).unwrap_or(Form::Opaque),
        }
    }

    /// The Rust value here. For an enum's tag or the table under its name, that is the whole enum.
    pub fn value(&self) -> &'a dyn Dynamic {
        self.value
    }

    /// The Rust value here with its options and wrappers, unless this is only a part of an enum's written form.
    pub fn outermost(&self) -> Option<&'a dyn Dynamic> {
        (self.focus == Focus::Whole).then_some(self.outermost)
    }

    /// The object that stands here.
    pub fn object(&self) -> Option<&'a dyn Dynamic> {
        as_object(self.outermost()?)
    }

    /// A copy of what stands here.
    ///
    /// Fails if the value cannot be written, as a NaN cannot.
    pub fn to_value(&self) -> Result<Value, Report> {
        let whole = to_value(self.value)?;
        Ok(self.key_in_value().and_then(|key| whole.get(key).cloned()).unwrap_or(whole))
    }

    /// For a part of an enum, the key under which it is written in the [whole](Self::value).
    pub fn key_in_value(&self) -> Option<&'static str> {
        match (self.focus, self.view) {
            (Focus::Tag, View::Compound(compound)) => compound.tag(),
            (Focus::Payload, View::Compound(compound)) => compound.wrapping_name(),
            _ => None,
        }
    }

    /// The key as it is written, where `key` may be an alias, a position, or in another letter case.
    pub fn written_key<'k>(&self, key: Segment<'k>) -> Segment<'k>
    where
        'a: 'k,
    {
        match (self.view, self.value.shape().kind(), key) {
            (View::Compound(compound), ..) if compound.fields().layout() == Layout::Named => {
                find_field(compound.fields(), key, self.walk.first_index)
                    .filter(|_| self.wrapping_name(compound).is_none())
                    .map_or(key, |found| Segment::Name(found.field.key()))
            }
            (View::Map(map), Kind::Prototypes(of), Segment::Name(name))
                if let Some((names, _)) = map.as_prototypes() =>
            {
                search(names, name, of.get().ignores_name_case()).map_or(key, |at| Segment::Name(&names[at]))
            }
            (View::Map(_), Kind::Map(map), Segment::Name(digits))
                if matches!(map.key().kind(), Kind::Int(_)) =>
            {
                digits
                    .parse()
                    .ok()
                    .filter(|index: &i64| index.to_string() == digits)
                    .map_or(key, Segment::Index)
            }
            _ => key,
        }
    }

    /// The keys that are written here, in the order written. A field that is `None` has none.
    pub fn keys(&self) -> Vec<Key> {
        self.keys_where(|_| true)
    }

    /// The [keys](Self::keys) without those of `checksum(omit)` fields.
    pub fn counted_keys(&self) -> Vec<Key> {
        self.keys_where(|field| field.get::<ChecksumOmit>().is_none())
    }

    fn keys_where(&self, wanted: fn(&FlatField) -> bool) -> Vec<Key> {
        let positions = |len| (self.walk.first_index..).take(len).map(Key::from).collect();
        match (self.form(), self.view) {
            (Form::List(_), View::Compound(tuple)) => (self.walk.first_index..)
                .zip(tuple.fields().flat())
                .filter_map(|(index, field)| wanted(&field).then(|| index.into()))
                .collect(),
            (Form::List(len), _) => positions(len),
            (_, View::Map(map)) => (map.entries().into_iter())
                .filter_map(|(key, _)| key_of(key))
                .map(|key| key.segment().into())
                .collect(),
            (Form::Table, View::Compound(compound)) => match self.wrapping_name(compound) {
                Some(name) => compound.tag().into_iter().chain([name]).map(Key::from).collect(),
                None => {
                    let fields = (compound.fields().flat().into_iter())
                        .filter(wanted)
                        .filter(|field| {
                            compound.slot(field.found.slot).is_some_and(|part| !part.__omissible())
                        })
                        .map(|field| field.key());
                    let mut keys: Vec<_> =
                        self.tag(compound).into_iter().chain(fields).map(Key::from).collect();
                    for keyless in compound.fields().keyless().into_iter().filter(wanted) {
                        self.in_field(compound, keyless.found, &mut |inner| {
                            keys.extend(inner.keys_where(wanted))
                        });
                    }
                    keys
                }
            },
            _ => Vec::new(),
        }
    }

    /// Shows `see` the place under `key`.
    ///
    /// The result is `None` for a key that the type allows but this value lacks, such as an index
    /// past a list's end or another variant's field. A key that it could never have is an error.
    #[inline]
    pub fn child<R>(&self, key: Segment<'_>, see: impl FnOnce(&Place<'_>) -> R) -> Result<Option<R>, Report> {
        let (mut see, mut result) = (Some(see), None);
        self.step(key, &mut |place| result = see.take().map(|see| see(place)))?;
        Ok(result)
    }

    /// The key of the tag, unless that stands outside this place, beside the content.
    fn tag(&self, compound: CompoundRef<'_>) -> Option<&'static str> {
        compound.tag().filter(|_| self.focus == Focus::Whole)
    }

    fn in_field(&self, compound: CompoundRef<'_>, field: FoundField, see: See<'_>) {
        compound.slot(field.slot).inspect(|part| with_place(&**part, Focus::Whole, self.walk, see));
    }

    fn wrapping_name(&self, compound: CompoundRef<'_>) -> Option<&'static str> {
        compound.wrapping_name().filter(|_| self.focus == Focus::Whole)
    }

    #[inline]
    fn follow(&self, path: &[Segment<'_>], see: See<'_>) -> Result<(), Report> {
        let Some((&key, rest)) = path.split_first() else {
            see(self);
            return Ok(());
        };
        match self.child(key, |place| place.follow(rest, see))? {
            Some(outcome) => outcome.map_err(|report| report.under(&Path::from_iter([key]))),
            None => Err(absent(self.value, key).under(key).into()),
        }
    }

    #[inline]
    fn step(&self, key: Segment<'_>, see: See<'_>) -> Result<(), Report> {
        let walk = self.walk;
        let child = match (self.view, key) {
            (View::List(list), Segment::Index(_)) => {
                let is_set = is_set(self.value.shape());
                position(key, walk.first_index)
                    .and_then(|index| if is_set { walk.sets.item(list, index) } else { list.item(index) })
            }
            // A free-form list is a table like any other, which may yet get named keys.
            (View::List(_), _) if matches!(self.value.shape().kind(), Kind::Value) => None,
            (View::Map(map), _) => map.lookup(key),
            (View::Compound(compound), _) if self.focus != Focus::Tag => {
                return self.step_in(compound, key, see);
            }
            _ => return Err(no_parts(self.value).under(key).into()),
        };
        child.inspect(|&child| with_place(child, Focus::Whole, walk, see));
        Ok(())
    }

    #[inline]
    fn step_in(&self, compound: CompoundRef<'_>, key: Segment<'_>, see: See<'_>) -> Result<(), Report> {
        let wrapping_name = self.wrapping_name(compound);
        if wrapping_name.is_none()
            && let Some(found) = find_field(compound.fields(), key, self.walk.first_index)
        {
            compound.slot(found.slot).inspect(|part| with_place(&**part, Focus::Whole, self.walk, see));
            return Ok(());
        }
        let focus = match key {
            Segment::Name(name) if wrapping_name == Some(name) => Focus::Payload,
            Segment::Name(name) if self.tag(compound) == Some(name) => Focus::Tag,
            _ if let (None, Some(keyless)) = (wrapping_name, compound.keyless_field_for(key)) => {
                let mut outcome = Ok(());
                self.in_field(compound, keyless, &mut |inner| outcome = inner.step(key, see));
                return outcome;
            }
            Segment::Index(_) if compound.fields().layout() == Layout::Tuple => return Ok(()),
            Segment::Name(name) if is_in_another_variant(compound, name) => return Ok(()),
            _ => return Err(unknown_field(compound, key).under(key).into()),
        };
        with_place(self.value, focus, self.walk, see);
        Ok(())
    }
}

pub(super) fn is_set(shape: &Shape) -> bool {
    matches!(shape.kind(), Kind::List(list) if list.is_set())
}

/// The position from 0 that an index stands for.
#[inline]
pub(super) fn position(key: Segment<'_>, first_index: i64) -> Option<usize> {
    let Segment::Index(index) = key else { return None };
    index.checked_sub(first_index)?.try_into().ok()
}

#[inline]
pub(super) fn find_field(fields: &'static Fields, key: Segment<'_>, first_index: i64) -> Option<FoundField> {
    match key {
        Segment::Name(name) => fields.find(name.as_bytes()),
        Segment::Index(_) if fields.layout() == Layout::Tuple || fields.is_positional() => {
            fields.at(position(key, first_index)?)
        }
        Segment::Index(_) => None,
    }
}

fn is_in_another_variant(compound: CompoundRef<'_>, name: &str) -> bool {
    let Kind::Enum(choices) = compound.shape.kind() else { return false };
    choices.find(name.as_bytes()).is_some()
        || matches!(choices.tagging(), Tagging::Adjacent { content, .. } if content == name)
        || choices.variants().iter().any(|variant| {
            variant.fields().find(name.as_bytes()).or(variant.fields().enum_for(name.as_bytes())).is_some()
        })
}

#[cold]
pub(super) fn unknown_field(compound: CompoundRef<'_>, key: Segment<'_>) -> Draft {
    let owner = compound.variant().map_or(compound.shape.name(), |variant| variant.name());
    let draft = Draft::new(ProblemKind::UnknownKey, format!("`{owner}` has no such field"));
    match key {
        Segment::Name(name) => draft.misspelt(name, Choices::Keys(compound.fields(), compound.tag())),
        Segment::Index(_) => draft,
    }
}

#[cold]
pub(super) fn no_parts(value: &dyn Dynamic) -> Draft {
    let message = match value.__erased() {
        View::None => "there is no value to look inside".into(),
        View::List(_) => "a list has no named keys".into(),
        _ => format!("a `{}` has no parts", value.shape().name()),
    };
    Draft::new(ProblemKind::UnknownKey, message)
}

#[cold]
pub(super) fn absent(container: &dyn Dynamic, key: Segment<'_>) -> Draft {
    let message = match container.__erased() {
        View::List(list) => {
            format!("there is no such item in this list of {}", words::count(list.count(), "item"))
        }
        View::Compound(compound) if let Some(variant) = compound.variant() => {
            format!("this is a {}, which has no such key", words::quoted(variant.name()))
        }
        _ => "there is no such entry".into(),
    };
    let draft = Draft::new(ProblemKind::Missing, message);
    match (container.__erased(), key) {
        (View::Map(map), Segment::Name(name)) => {
            let names = map.entries().into_iter().filter_map(|(key, _)| match key_of(key)? {
                KeyText::Text(name) => Some(name.into()),
                KeyText::Int(_) => None,
            });
            draft.misspelt(name, Choices::Prototypes(names.collect()))
        }
        _ => draft,
    }
}
