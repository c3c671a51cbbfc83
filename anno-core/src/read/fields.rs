//! Reads a table as a struct: matches its keys to fields, and reports those that are unknown, repeated or missing.

use alloc::{format, string::String, vec::Vec};

use super::absent::fill_presets;
use super::expect::{expected_fields, newtype_mode};
use super::rest::RestOf;
use super::slots::fill;
use super::some_fields::ShownSlots;
use super::table::{OpenTable, TableKind};
use super::{FieldsJob, Mode, Order, Reader, Slot, Target, Token};
use crate::log::{Choices, Draft, LogMark};
use crate::path::Step;
use crate::shape::{Enum, Fields, FoundField, Layout, is_comment_key};
use crate::{ProblemKind, Segment, UnknownKeys, words};

/// How a struct's fields are to be read, as decided by the field, the enum or the edit around them.
#[derive(Clone, Copy)]
pub(crate) struct FieldContext {
    pub(crate) mode: Mode,
    /// The enum whose tag stands among the fields.
    pub(crate) tagged: Option<&'static Enum>,
    /// Whether this patches an existing value, so that no field can be missing.
    pub(crate) patch: bool,
}

/// What a key that names no field turns out to be.
enum ExtraKey {
    Tag,
    /// The tag of a struct that stands alone, whose value has yet to be checked.
    OwnTag,
    /// A comment, a key that the struct allows by name, or one that is read in another pass over the table.
    PassedOver,
    ForRest,
    Item,
    Unknown,
}

/// A bit set of the slots that have been given a value. It allocates only for more than 768 slots.
#[derive(Default)]
pub(super) struct Seen {
    first: u64,
    more: Option<[u64; 11]>,
    rest: Vec<u64>,
}

impl Seen {
    /// Returns whether `slot` is new.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn insert(&mut self, slot: usize) -> bool {
        let word = if slot < 64 { &mut self.first } else { self.later_word(slot / 64 - 1) };
        let before = *word;
        *word |= 1 << (slot % 64);
        *word != before
    }

    #[inline(never)]
    fn later_word(&mut self, index: usize) -> &mut u64 {
        self.more.get_or_insert_default().get_mut(index).unwrap_or_else(|| {
            self.rest.resize(self.rest.len().max(index + 1), 0);
            &mut self.rest[index]
        })
    }
}

/// Counts of a table's entries that name no field.
#[derive(Default)]
struct ExtraKeys {
    tags: usize,
    for_rest: usize,
    /// List items where only named fields are read, or named keys where only items are.
    wrong_sort: usize,
    failed: bool,
}

/// The state in which the fast path hands a partly read table to the general loop. Each key so far has named a
/// different field.
pub(super) struct Progress {
    pub(super) open: OpenTable,
    /// The log as it was before the table.
    pub(super) before: LogMark,
    /// A bit for each slot that has a value.
    pub(super) seen: u64,
    /// How many of those are required.
    pub(super) required: usize,
    pub(super) ok: bool,
}

impl Reader<'_> {
    /// Reads the current table into `slots`, and returns whether that succeeded.
    #[inline(always)]
    pub(crate) fn fields(
        &mut self,
        fields: &'static Fields,
        context: FieldContext,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        if fields.layout() == Layout::Named
            && !context.patch
            && fields.default.is_none()
            && self.state.see_field.is_none()
            && let Some(ok) =
                self.source.__fields(&mut FieldsJob { state: self.state, fields, context: &context, slots })
        {
            return ok;
        }
        self.any_fields(fields, context, slots)
    }

    #[inline(never)]
    fn any_fields(
        &mut self,
        fields: &'static Fields,
        context: FieldContext,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        let in_place = context.patch || fields.default.is_some();
        if let (Layout::Newtype, [field]) = (fields.layout(), fields.declared()) {
            let mode = newtype_mode(fields, field, context.mode);
            return fill(slots, in_place, self, &Target { field, mode, fields, slot: 0 });
        }
        if let Some(see) = self.state.see_field.take() {
            self.any_fields(
                fields,
                FieldContext { patch: true, ..context },
                &mut [&mut ShownSlots { slots, see }],
            );
            return false;
        }
        let kind = match TableKind::of(self.source.value()) {
            Ok(kind) => kind,
            Err(found) => return self.unexpected::<()>(found, &expected_fields(fields)).is_some(),
        };
        let before = self.state.log.mark();
        let mut open = OpenTable::new(kind);
        if !self.enter_in_place(&mut open, Order::Any) {
            return false;
        }
        let progress = Progress { open, before, seen: 0, required: 0, ok: true };
        self.remaining_fields(fields, context, progress, slots)
    }

    /// The general loop. It reads the rest of an open table, and then applies the rules for the table as a whole.
    #[inline(never)]
    pub(super) fn remaining_fields(
        &mut self,
        fields: &'static Fields,
        context: FieldContext,
        progress: Progress,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        let Progress { mut open, before, seen, mut required, mut ok } = progress;
        let (in_place, kind) = (context.patch || fields.default.is_some(), open.kind);
        let mode = fields.shared_mode(context.mode);
        let (mut seen, mut extra_keys, mut repeated) =
            (Seen { first: seen, ..Seen::default() }, ExtraKeys::default(), false);
        while let Some(key) = self.next_key(&mut open) {
            let Some(FoundField { field, slot, lenient }) = find(fields, key, kind) else {
                let extra_key = classify(key, kind, fields, context);
                self.extra_key(extra_key, fields, context, &open, &mut extra_keys);
                continue;
            };
            if seen.insert(slot) {
                required += usize::from(field.is_required());
            } else {
                repeated = true;
            }
            let mode = field.mode.with(mode).lenient_if(lenient);
            ok &= fill(slots, in_place, self, &Target { field, mode, fields, slot });
        }

        if self.state.log.is_stopped() {
            return false;
        }
        if extra_keys.wrong_sort > 0 && extra_keys.wrong_sort == open.cursor.seen {
            self.state.log.rewind(before);
            let found = if fields.layout() == Layout::Tuple { "a table with named keys" } else { "a list" };
            let message = format!("expected {}, found {found}", expected_fields(fields));
            self.state.log.push(Draft::new(ProblemKind::WrongType, message));
            return false;
        }
        if repeated || extra_keys.tags > 1 {
            self.report_repeated_fields(fields, context, &open);
            ok = false;
        }
        if required < fields.required && !context.patch {
            self.report_missing(fields, &mut seen, kind);
            ok = false;
        } else if fields.has_overrides && !context.patch {
            fill_presets(fields, &mut seen, slots);
        }
        if fields.has_enums {
            ok &= self.flattened_enums(fields, context, &open, slots);
        }
        if fields.has_rest {
            ok &= self.rest(fields, context, &open, extra_keys.for_rest, slots);
        }
        ok && !extra_keys.failed
    }

    /// Handles an entry whose key names no field, and moves past its value.
    #[inline(never)]
    fn extra_key(
        &mut self,
        extra_key: ExtraKey,
        fields: &'static Fields,
        context: FieldContext,
        open: &OpenTable,
        extra_keys: &mut ExtraKeys,
    ) {
        let is_tuple = fields.layout() == Layout::Tuple;
        let by_position = is_tuple || fields.is_positional();
        let draft = match extra_key {
            _ if self.is_key_of_outer_struct(open) => None,
            ExtraKey::Tag => {
                extra_keys.tags += 1;
                None
            }
            ExtraKey::OwnTag => {
                extra_keys.tags += 1;
                extra_keys.failed |= !self.own_tag(fields);
                return;
            }
            ExtraKey::ForRest => {
                extra_keys.for_rest += 1;
                None
            }
            ExtraKey::PassedOver => None,
            ExtraKey::Item if by_position => Some(match self.step(open) {
                Step::Index(index) if index < open.kind.first_index() => open.kind.before_the_start(),
                _ => {
                    let most = words::count(fields.flat().len(), "item");
                    Draft::new(ProblemKind::UnknownKey, format!("this list takes at most {most}"))
                }
            }),
            ExtraKey::Unknown if is_tuple => {
                extra_keys.wrong_sort += 1;
                Some(Draft::new(ProblemKind::UnknownKey, "a list has no named keys"))
            }
            ExtraKey::Item | ExtraKey::Unknown => {
                extra_keys.wrong_sort += usize::from(matches!(extra_key, ExtraKey::Item));
                let known = Choices::Keys(fields, context.tagged.and_then(Enum::tag));
                (!fields.allows_unknown() && !self.outer_struct_allows_unknown())
                    .then(|| self.unknown_key(known, open))
            }
        };
        if let Some(draft) = draft {
            extra_keys.failed |= !draft.problem.warning;
            self.state.log.push(draft);
        }
        self.skip();
    }

    #[cold]
    pub(super) fn unknown_key(&mut self, known: Choices, open: &OpenTable) -> Draft {
        let mut draft = match self.step(open) {
            Step::Name(key) => Draft::new(ProblemKind::UnknownKey, "unknown key").misspelt(&key, known),
            Step::Index(_) => {
                Draft::new(ProblemKind::UnknownKey, "this value has no key, and every field here needs one")
            }
        };
        draft.problem.warning = self.state.options.unknown_keys == UnknownKeys::Warn;
        draft
    }

    #[cold]
    fn report_repeated_fields(&mut self, fields: &'static Fields, context: FieldContext, open: &OpenTable) {
        self.report_repeats(open, &[], &|segment| {
            let key = Token::from(segment);
            match find(fields, key, open.kind) {
                Some(found) => Some(Segment::position(found.slot).into()),
                None => matches!(classify(key, open.kind, fields, context), ExtraKey::Tag | ExtraKey::OwnTag)
                    .then(|| Step::Name(String::new())),
            }
        });
    }

    #[cold]
    fn report_missing(&mut self, fields: &'static Fields, seen: &mut Seen, kind: TableKind) {
        for (flat, position) in fields.flat().iter().zip(kind.first_index()..) {
            if flat.is_required() && seen.insert(flat.found.slot) {
                let (what, segment) = match fields.layout() {
                    Layout::Tuple => ("item", Segment::Index(position)),
                    _ => ("field", Segment::Name(flat.key())),
                };
                let draft = Draft::new(ProblemKind::Missing, format!("this required {what} is missing"));
                self.state.log.push(draft.under(segment));
            }
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn find(fields: &'static Fields, key: Token<'_>, kind: TableKind) -> Option<FoundField> {
    match key {
        Token::Int(index) if fields.is_positional() || fields.layout() == Layout::Tuple => {
            fields.at(index.checked_sub(kind.first_index())?.try_into().ok()?)
        }
        _ => fields.find(key.as_bytes()?),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn classify(key: Token<'_>, kind: TableKind, fields: &'static Fields, context: FieldContext) -> ExtraKey {
    match key.as_bytes() {
        Some(key) if context.tagged.is_some_and(|choices| choices.is_tag(key)) => ExtraKey::Tag,
        _ => classify_unusual(key, kind, fields, context),
    }
}

#[inline(never)]
fn classify_unusual(
    key: Token<'_>,
    kind: TableKind,
    fields: &'static Fields,
    context: FieldContext,
) -> ExtraKey {
    match key.as_bytes() {
        Some(key) if fields.is_own_tag(key) => ExtraKey::OwnTag,
        Some(key) if is_comment(key, kind) || fields.allows_key(key, false) => ExtraKey::PassedOver,
        Some(key) if fields.has_enums && fields.enum_for(key).is_some() => ExtraKey::PassedOver,
        _ if fields.has_rest && (RestOf { fields, tagged: context.tagged }).takes(key, kind) => {
            ExtraKey::ForRest
        }
        None if matches!(key, Token::Int(_)) => ExtraKey::Item,
        _ => ExtraKey::Unknown,
    }
}

/// Whether `key` is one that people and editors add to JSON, which has no comments of its own.
pub(super) fn is_comment(key: &[u8], kind: TableKind) -> bool {
    kind == TableKind::Map && is_comment_key(key)
}
