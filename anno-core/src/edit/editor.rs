//! Changes a part of a value by the reading rules, all or nothing.
//!
//! An [`Editor`] walks down the path and reads the new part in place. On the way back up it runs each validator. Each
//! step returns an [`Undo`], by which a later failure restores the old value.

use alloc::vec::Vec;

use super::collections::reorder;
use super::place::{absent, find_field, no_parts, unknown_field};
use super::undo::Undo;
use crate::erased::{CompoundRef, Dynamic, PartMut, View, ViewMut};
use crate::log::Draft;
#[cfg(feature = "packed")]
use crate::read::packed;
use crate::read::{
    Driver, FieldContext, Peek, Reader, Slot, Source, State, Target, Token, newtype_mode, preset_in_place,
};
use crate::reflect::Compound;
use crate::shape::{Fields, FoundField, Kind, Layout, Mode, Shape};
use crate::{Options, ProblemKind, Report, Segment};

/// What [`edit`] does at its path.
#[non_exhaustive]
pub enum Change<'a> {
    /// Replaces the value, or adds it as a map's new entry or after a list's last item.
    Set(&'a mut dyn Source),
    /// Changes only what the input names. Structs and maps merge at every depth; a list, an untagged
    /// enum, or an enum of another variant is replaced.
    Patch(&'a mut dyn Source),
    /// Removes a map's entry or a list's last item, or sets an `Option` to `None`.
    Clear,
    /// Sets each entry that the input names in a list or map, and removes those that it gives as null.
    SetEach(&'a mut dyn Source),
    /// Adds an item to a list, and moves the later ones up.
    Insert(&'a mut dyn Source),
    /// Takes an item out of a list, and moves the later ones down.
    Remove,
    /// Gives each position of a list, counted from 0, the item from the position that stands here.
    Reorder(&'a [usize]),
    /// Changes nothing, and only runs the validators.
    Check,
}

/// Makes one change at `path`, in which lists count from `first_index`, and gives any warnings.
///
/// Each validator from the changed value up to `root` runs. After an error, `root` is as it was.
/// A new [`Ref`](crate::Ref) is checked and linked if `options` has a [catalog](Options::catalog).
/// Otherwise it finds its prototype by name until the next [`link`](crate::link()).
#[inline]
pub fn edit(
    root: &mut dyn Dynamic,
    path: &[Segment<'_>],
    first_index: i64,
    change: Change<'_>,
    options: &Options,
) -> Result<Report, Report> {
    let mut null = Token::Null;
    let (source, action): (&mut dyn Source, _) = match change {
        Change::Set(source) => (source, Action::Set),
        Change::Patch(source) => (source, Action::Patch),
        Change::Clear => (&mut null, Action::Clear),
        Change::SetEach(source) => (source, Action::SetEach),
        Change::Insert(source) => (source, Action::Insert),
        Change::Remove => (&mut null, Action::Remove),
        Change::Check => (&mut null, Action::Check),
        Change::Reorder(order) => (&mut null, Action::Reorder(order)),
    };
    // Text can have a syntax error after its value, which is found only once the change has been made.
    let editor = Editor { action, first_index, keep: source.offset().is_some() };
    let mut state = State::new(options);
    let undo = editor.apply(&mut Reader::new(source, &mut state), root, path, Mode::PLAIN);
    let report = state.finish(source);
    if report.error_count() == 0 {
        return Ok(report);
    }
    undo.unwrap_or_default().revert(root);
    Err(report)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action<'a> {
    Set,
    Patch,
    Clear,
    SetEach,
    Insert,
    Remove,
    Reorder(&'a [usize]),
    Check,
}

/// One change in progress. A method that gives `None` has logged a problem and reverted what it had changed.
#[derive(Clone, Copy)]
pub(super) struct Editor<'a> {
    pub(super) action: Action<'a>,
    pub(super) first_index: i64,
    /// Whether a later step can still fail, so that each replaced part must be kept for an [`Undo`].
    pub(super) keep: bool,
}

impl Editor<'_> {
    #[inline]
    pub(super) fn keeping(self, keep: bool) -> Self {
        Self { keep: self.keep || keep, ..self }
    }

    #[inline]
    pub(super) fn apply(
        self,
        reader: &mut Reader<'_>,
        value: &mut dyn Dynamic,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let replaces = match self.action {
            _ if !path.is_empty() => false,
            Action::Check => return Some(Undo::Nothing),
            Action::Set | Action::Clear => true,
            Action::Patch => !merges(reader, value)?,
            Action::SetEach | Action::Reorder(_) => false,
            Action::Insert | Action::Remove => return reader.refuse(not_a_list()),
        };
        if replaces {
            return Some(value.__assign(reader, mode, self.keep)?.map_or(Undo::Nothing, Undo::Whole));
        }
        self.descend(reader, value, path, mode)
    }

    /// Goes one level into `value`.
    fn descend(
        self,
        reader: &mut Reader<'_>,
        value: &mut dyn Dynamic,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let shape = value.shape();
        let draft = match value.__erased_mut() {
            ViewMut::Inner(inner) => {
                return Some(self.descend(reader, inner, path, mode)?.within(Undo::Inner));
            }
            ViewMut::Compound(compound) if !matches!(shape.kind(), Kind::Text(_)) => {
                return self.compound(reader, shape, compound, path, mode);
            }
            ViewMut::Collection(_) if let ([], Action::Reorder(order)) = (path, self.action) => {
                return reorder(reader, value, order);
            }
            ViewMut::Collection(_) if path.is_empty() => {
                return self.merge_entries(reader, value, mode.for_items());
            }
            ViewMut::Collection(_) => {
                return under(reader, path[0], |reader| {
                    self.entry_of_any(reader, value, path, mode.for_items())
                });
            }
            ViewMut::Shared => {
                Draft::new(ProblemKind::Invalid, "this value is shared, so it can only be replaced whole")
            }
            _ => path.iter().take(1).fold(no_parts(value), |draft, &key| draft.under(key)),
        };
        if path.is_empty() {
            reader.reject_entry(draft)
        } else {
            reader.state.log.push(draft)
        }
        None
    }

    #[inline]
    fn compound(
        self,
        reader: &mut Reader<'_>,
        shape: &'static Shape,
        compound: &mut dyn Compound,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let seen = CompoundRef::new(shape, compound);
        let fields = seen.fields();
        let editor = self.keeping(shape.is_validated() || fields.validated_parents);
        let undo = match (seen.wrapping_name(), path) {
            (None, _) => editor.payload(reader, shape, compound, path, mode)?,
            (Some(name), [key, rest @ ..]) if *key == Segment::Name(name) => {
                under(reader, *key, |reader| editor.payload(reader, shape, compound, rest, Mode::PLAIN))?
            }
            (Some(_), []) if let (Kind::Enum(choices), Some(_)) = (shape.kind(), seen.tag()) => {
                let mut undos = Vec::new();
                let ok = reader.adjacent(choices, seen.variant_index(), true, &mut |reader| {
                    editor
                        .payload(reader, shape, compound, &[], Mode::PLAIN)
                        .map(|undo| undos.push(undo))
                        .is_some()
                });
                if !ok {
                    Undo::Many(undos).revert_fields(compound);
                    return None;
                }
                Undo::Many(undos)
            }
            (Some(_), []) => {
                let mut undo = None;
                reader.entries(shape, &mut |reader, _| {
                    undo = editor.payload(reader, shape, compound, &[], Mode::PLAIN);
                    undo.as_ref().map(|_| true)
                });
                undo?
            }
            (Some(_), &[key, ..]) => {
                let is_tag = seen.tag().map(Segment::Name) == Some(key);
                reader.state.log.push(if is_tag { lone_tag() } else { absent(compound, key) }.under(key));
                return None;
            }
        };
        if reader.validate(shape, fields, compound) {
            return Some(undo);
        }
        undo.revert_fields(compound);
        None
    }

    /// Changes the fields of a struct or a variant, once any tag or variant name has been taken off the path.
    #[inline]
    fn payload(
        self,
        reader: &mut Reader<'_>,
        shape: &'static Shape,
        compound: &mut dyn Compound,
        path: &[Segment<'_>],
        mode: Mode,
    ) -> Option<Undo> {
        let seen = CompoundRef::new(shape, compound);
        let fields = seen.fields();
        if let (Layout::Newtype, [field]) = (fields.layout(), fields.declared()) {
            let target = Target { field, mode: newtype_mode(fields, field, mode), fields, slot: 0 };
            return self.field(reader, compound, &target, path);
        }
        let Some((&key, rest)) = path.split_first() else {
            return self.merge_fields(reader, shape, compound, mode);
        };
        let Some(found) = find_field(fields, key, self.first_index) else {
            if let Some(FoundField { field, slot, lenient }) = seen.keyless_field_for(key) {
                let target = Target { field, mode: field.mode.lenient_if(lenient), fields, slot };
                return self.field(reader, compound, &target, path);
            }
            let draft = match key {
                Segment::Name(name) if seen.tag() == Some(name) && seen.wrapping_name().is_none() => {
                    lone_tag()
                }
                _ => unknown_field(seen, key),
            };
            reader.state.log.push(draft.under(key));
            return None;
        };
        let target = Target {
            field: found.field,
            mode: found.field.mode.with(fields.shared_mode(mode)).lenient_if(found.lenient),
            fields,
            slot: found.slot,
        };
        under(reader, key, |reader| self.field(reader, compound, &target, rest))
    }

    #[inline]
    fn field(
        self,
        reader: &mut Reader<'_>,
        compound: &mut dyn Compound,
        target: &Target,
        path: &[Segment<'_>],
    ) -> Option<Undo> {
        let (index, parent) = target.fields.route(target.slot);
        let check = target.field.check.filter(|_| parent.is_none());
        let undo = match (compound.__field_mut(index)?, parent) {
            (PartMut::Plain(part), Some((fields, slot))) => self
                .parent(reader, part, &Target { fields, slot, ..*target }, path)?
                .within(|undo| Undo::Field(index, undo)),
            (PartMut::Plain(part), None) => self
                .keeping(check.is_some())
                .apply(reader, part, path, target.mode)?
                .within(|undo| Undo::Field(index, undo)),
            (stand_in, _) => {
                let old = stand_in.change(&mut |part| self.apply(reader, part, path, target.mode).is_some());
                Undo::RealField(index, reader.accept(old)??)
            }
        };
        if check.is_none() || compound.__field(index).is_some_and(|part| reader.check(check, part.real())) {
            return Some(undo);
        }
        undo.revert_fields(compound);
        None
    }

    fn parent(
        self,
        reader: &mut Reader<'_>,
        parent: &mut dyn Dynamic,
        target: &Target,
        path: &[Segment<'_>],
    ) -> Option<Undo> {
        match parent.__erased_mut() {
            ViewMut::Compound(compound) => self.field(reader, compound, target, path),
            ViewMut::Inner(inner) => Some(self.parent(reader, inner, target, path)?.within(Undo::Inner)),
            _ => unreachable!("a flattened parent is a struct or a box of one"),
        }
    }

    fn merge_fields(
        self,
        reader: &mut Reader<'_>,
        shape: &'static Shape,
        compound: &mut dyn Compound,
        mode: Mode,
    ) -> Option<Undo> {
        let fields = shape.variant_fields(compound.__variant());
        let tagged = CompoundRef::new(shape, compound).tagged();
        let action = match self.action {
            Action::Reorder(_) => return reader.refuse(not_a_list()),
            Action::SetEach => Action::Set,
            other => other,
        };
        let mut slot = InPlace { compound, editor: Self { action, keep: true, ..self }, undos: Vec::new() };
        let ok = reader.fields(fields, FieldContext { mode, tagged, patch: true }, &mut [&mut slot]);
        let undo = Undo::Many(slot.undos);
        if ok {
            return Some(undo);
        }
        undo.revert_fields(compound);
        None
    }
}

#[cold]
fn lone_tag() -> Draft {
    Draft::new(ProblemKind::Invalid, "the tag cannot change alone; assign the whole table")
}

#[cold]
fn not_a_list() -> Draft {
    Draft::new(ProblemKind::Invalid, "only the items of a list can be inserted, removed or reordered")
}

/// Runs `change`, and puts `key` into the path of each problem that it logs.
#[inline]
fn under<R>(reader: &mut Reader<'_>, key: Segment<'_>, change: impl FnOnce(&mut Reader<'_>) -> R) -> R {
    let before = reader.state.log.len();
    let result = change(reader);
    if reader.state.log.len() != before {
        reader.state.log.nest(before, key, None);
    }
    result
}

/// Whether a patch merges into `value` key by key, and does not replace it. Gives `None` if the input cannot be read.
fn merges(reader: &mut Reader<'_>, value: &dyn Dynamic) -> Option<bool> {
    match value.__erased() {
        View::Some(inner) => Some(reader.peek()? != Peek::Scalar && merges(reader, inner)?),
        View::Pointer(inner) => merges(reader, inner),
        View::Map(_) => Some(match reader.peek()? {
            Peek::Scalar => false,
            Peek::Items => !matches!(value.shape().kind(), Kind::Value),
            Peek::Empty | Peek::Named => true,
        }),
        View::Compound(compound) => match (compound.shape.kind(), compound.fields().layout()) {
            _ if compound.shape.is_object() => Some(false),
            (Kind::Struct(_), Layout::Named) => Some(true),
            (Kind::Struct(_), Layout::Newtype) => merges(reader, &*compound.part(0)?),
            (Kind::Enum(choices), _) if choices.tag().is_some() => Some(
                reader
                    .find_tag(compound.shape, choices)?
                    .is_none_or(|variant| variant == compound.variant_index()),
            ),
            (Kind::Enum(choices), Layout::Named | Layout::Newtype) if compound.wrapping_name().is_some() => {
                reader.peek_only_key(|name| choices.find(name) == Some(compound.variant_index()))
            }
            _ => Some(false),
        },
        _ => Some(false),
    }
}

/// A [`Slot`] that stands for a whole existing struct, and overwrites its fields in place.
struct InPlace<'a> {
    compound: &'a mut dyn Compound,
    editor: Editor<'a>,
    undos: Vec<Undo>,
}

impl<'a> InPlace<'a> {
    /// A slot that keeps no undo, for a new value that is dropped if anything fails.
    fn overwriting(compound: &'a mut dyn Compound) -> Self {
        Self {
            compound,
            editor: Editor { action: Action::Set, first_index: 0, keep: false },
            undos: Vec::new(),
        }
    }
}

impl Slot for InPlace<'_> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        reader.state.field = target.field.key();
        let Some(undo) = self.editor.field(reader, self.compound, target, &[]) else { return false };
        if self.editor.keep {
            self.undos.push(undo);
        }
        true
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut packed::Unpacker<'_, '_>, step: &packed::Step) -> bool {
        unpacker.field_in_place(self.compound, step)
    }

    fn preset(
        &mut self,
        fields: &'static Fields,
        slot: usize,
        default: &mut dyn FnMut(&mut dyn core::any::Any),
    ) {
        preset_in_place(self.compound, fields, slot, default);
    }
}

/// Reads a struct that has `#[anno(default)]`, by overwriting the fields of its default.
pub fn fill_in_place<T: crate::Reflect>(mut value: T, driver: Driver<'_>) -> Option<T> {
    driver(&mut [&mut InPlace::overwriting(&mut value)]).then_some(value)
}
