//! Reading the keys that no field has into a struct's `rest` map.
//!
//! The table is read a second time as that map, with the other keys passed over. So the map's own
//! rules apply, and a struct without one pays nothing.

use alloc::vec::Vec;

use super::slots::fill;
use super::table::{OpenTable, TableKind};
use super::{FieldContext, Mode, Reader, Slot, Target, Token};
use crate::log::Choices;
use crate::path::Step;
use crate::shape::{Enum, Fields, FoundField, is_comment_key};
use crate::suggest::is_one_typo_from;
use crate::{Problem, ProblemKind};

/// Tells which keys of a table are left for the `rest` map.
#[derive(Clone, Copy)]
pub(super) struct RestOf {
    pub(super) fields: &'static Fields,
    pub(super) tagged: Option<&'static Enum>,
}

impl RestOf {
    /// The struct's own keys, of which a key in the `rest` map may be a misspelling.
    pub(super) fn declared_keys(self) -> Vec<&'static str> {
        self.fields.known_keys(self.tagged.and_then(Enum::tag))
    }

    #[inline(never)]
    pub(super) fn takes(self, key: Token<'_>, kind: TableKind) -> bool {
        match (key, key.as_text()) {
            (Token::Int(_), _) => kind != TableKind::List && !self.fields.is_positional(),
            (_, Some(name)) if kind == TableKind::Map && is_comment_key(name.as_bytes()) => false,
            (_, name) => name.is_none_or(|name| !self.fields.reserves(name, self.tagged)),
        }
    }
}

impl Reader<'_> {
    /// Reads the `rest` field from the `finished` table, which has `left` entries for it.
    #[inline(never)]
    pub(super) fn rest(
        &mut self,
        fields: &'static Fields,
        context: FieldContext,
        finished: &OpenTable,
        left: usize,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        let Some(FoundField { field, slot, lenient }) = fields.find_rest() else { return true };
        // With no entries, only a check or a default that is not empty could tell the difference.
        if left == 0 && (context.patch || (field.check.is_none() && fields.is_plainly_defaulted())) {
            return true;
        }
        if self.state.log.is_stopped() {
            return false;
        }
        self.source.rewind(finished.cursor.start);
        self.state.rest = Some(RestOf { fields, tagged: context.tagged });
        let target = Target { field, mode: Mode::lenient_if(field.mode, lenient), fields, slot };
        let ok = fill(slots, context.patch || fields.default.is_some(), self, &target);
        self.state.rest = None;
        ok
    }

    /// Warns if the current key, which went into the `rest` map, is one typo from a `declared` key.
    pub(super) fn warn_of_typo(&mut self, declared: &[&'static str], open: &OpenTable) {
        // Input that is read with `keep_broken_values` was written by a program, so it has no typos.
        let is_typed = !self.state.options.keeps_broken_values;
        let Some(key) = self.source.key(&open.cursor).as_text().filter(|_| is_typed) else { return };
        if let Some(close) = declared.iter().copied().find(|declared| is_one_typo_from(key, declared)) {
            let problem = Problem::new(ProblemKind::UnknownKey, "unknown key, kept as a free one");
            self.state.log.push_advice(problem.with_suggestion(Some(close)));
        }
    }

    /// An entry that does not fit the map may be a misspelt field. Its problems begin at `first`.
    #[cold]
    pub(super) fn suggest_field(&mut self, rest: RestOf, open: &OpenTable, first: usize) {
        if let Step::Name(key) = self.step(open) {
            self.state.log.suggest(first, &key, Choices::Keys(rest.fields, None));
        }
    }
}
