//! Reading the key that says which variant, or which struct, a table is.

use alloc::{format, string::String};

use super::expect::{Unexpected, may_be_null, unknown_name};
use super::fields::is_comment;
use super::table::TableKind;
use super::{Mode, Order, Reader, Token};
use crate::log::{Choices, Draft};
use crate::shape::{Enum, Fields, Layout, Shape, Tagging, spells};
use crate::{Problem, ProblemKind, Reflect, Segment, words};

impl Reader<'_> {
    /// Looks ahead for the tag, and stands at the table again. The inner `None` is an absent tag.
    pub(crate) fn find_tag(&mut self, shape: &Shape, choices: &'static Enum) -> Option<Option<usize>> {
        let kind = match TableKind::of(self.source.value()) {
            // The default variant may be read by position, or from an empty table.
            Ok(TableKind::List) if choices.default.is_some() => return Some(None),
            Ok(TableKind::List) => return self.wrong_type(Unexpected::Table("a list"), shape, Mode::PLAIN),
            Ok(kind) => kind,
            Err(found) => return self.wrong_type(found, shape, Mode::PLAIN),
        };
        // Only where case is ignored can two keys be the tag, and then their order decides which counts.
        let mut open = self.enter(kind, if choices.ignores_case() { Order::Sorted } else { Order::Any })?;
        let mut bad_tag = false;
        while let Some(key) = self.next_key(&mut open) {
            if bad_tag || !key.as_bytes().is_some_and(|key| choices.is_tag(key)) {
                self.skip();
            } else if let Some(variant) = self.variant_name(choices) {
                self.abandon(open);
                return (!self.state.log.is_stopped()).then_some(Some(variant));
            } else {
                bad_tag = true;
            }
        }
        if bad_tag || self.state.log.is_stopped() {
            return None;
        }
        self.source.rewind(open.cursor.start);
        Some(None)
    }

    /// Reports that the tag is missing. If a key is the tag in another letter case, it reports that key instead.
    #[cold]
    fn report_missing_tag(&mut self, choices: &'static Enum, tag: &'static str) {
        let Ok(kind) = TableKind::of(self.source.value()) else { return };
        let start = self.source.offset();
        let Some(mut open) = self.enter(kind, Order::Sorted) else { return };
        while let Some(key) = self.next_key(&mut open) {
            if key.as_text().is_some_and(|key| key.eq_ignore_ascii_case(tag)) {
                let problem = Problem::new(ProblemKind::UnknownKey, "unknown key").with_suggestion(Some(tag));
                self.state.log.push(problem.into());
            }
            self.skip();
        }
        if self.state.log.len() == open.first_problem {
            let message = format!("this key is missing; expected {}", Choices::Variants(choices).listed());
            let draft = Draft::new(ProblemKind::Missing, message).at(start).picking_variant();
            self.state.log.push(draft.under(Segment::Name(tag)));
        }
    }

    fn variant_name(&mut self, choices: &'static Enum) -> Option<usize> {
        let unknown = |name: &str| unknown_name(name, Choices::Variants(choices));
        self.text(String::SHAPE, |name| choices.find(name.as_bytes()).ok_or_else(|| unknown(name)))
    }

    /// The variant that the table's tag names, or else the default one. The table stays current.
    pub(super) fn tagged_variant(
        &mut self,
        shape: &Shape,
        choices: &'static Enum,
        tag: &'static str,
    ) -> Option<usize> {
        let variant = self.find_tag(shape, choices)?.or(choices.default);
        if variant.is_none() {
            self.report_missing_tag(choices, tag);
        }
        variant
    }

    /// Checks the value of a struct's own tag.
    pub(super) fn own_tag(&mut self, fields: &'static Fields) -> bool {
        let Some((_, name)) = fields.tag() else { return true };
        let checked = self.text(String::SHAPE, |given| {
            if spells(given.as_bytes(), name, fields.any_case) {
                return Ok(());
            }
            let message = format!("expected {}, found {}", words::quoted(name), words::quoted(given));
            Err(Draft::new(ProblemKind::Invalid, message).picking_variant())
        });
        checked.is_some()
    }

    /// Reads a table of a tag and a content, whose tag is known to name `variant`. `read` takes the
    /// content, which a `patch` may leave out.
    pub(crate) fn adjacent(
        &mut self,
        choices: &'static Enum,
        variant: usize,
        patch: bool,
        read: &mut dyn FnMut(&mut Reader<'_>) -> bool,
    ) -> bool {
        let Tagging::Adjacent { tag, content } = choices.tagging() else { return false };
        let fields = choices.variants()[variant].fields();
        let is_content =
            |key: &[u8]| fields.layout() != Layout::Unit && spells(key, content, choices.ignores_case());
        let Ok(kind) = TableKind::of(self.source.value()) else { return false };
        let Some(mut open) = self.enter(kind, Order::Sorted) else { return false };
        let (mut tags, mut contents, mut ok) = (0, 0, true);
        while let Some(key) = self.next_key(&mut open) {
            match key.as_bytes() {
                Some(key) if is_content(key) => {
                    contents += 1;
                    ok &= read(self);
                    continue;
                }
                Some(key) if choices.is_tag(key) => tags += 1,
                Some(key) if is_comment(key, kind) => {}
                _ => {
                    if !self.is_key_of_outer_struct(&open) {
                        let known = if fields.layout() == Layout::Unit { [tag, tag] } else { [tag, content] };
                        let draft = self.unknown_key(Choices::Pair(known), &open);
                        ok &= draft.problem.warning;
                        self.state.log.push(draft);
                    }
                }
            }
            self.skip();
        }
        if tags > 1 || contents > 1 {
            self.report_repeats(&open, &[], &|key| match key {
                Segment::Name(key) if choices.is_tag(key.as_bytes()) => Some(Segment::Name(tag).into()),
                Segment::Name(key) if is_content(key.as_bytes()) => Some(Segment::Name(content).into()),
                _ => None,
            });
            return false;
        }
        if contents == 0 && !patch {
            ok &= self.absent_content(fields, content, read);
        }
        ok && !self.state.log.is_stopped()
    }

    /// Lua cannot tell a null from an absent key, so a content that may be null may be absent.
    fn absent_content(
        &mut self,
        fields: &Fields,
        content: &'static str,
        read: &mut dyn FnMut(&mut Reader<'_>) -> bool,
    ) -> bool {
        let mut nothing = match fields.layout() {
            Layout::Unit => Token::Map,
            _ if fields.wrapped().is_some_and(may_be_null) => Token::Null,
            _ => {
                let draft = Draft::new(ProblemKind::Missing, "this required field is missing");
                self.state.log.push(draft.under(Segment::Name(content)));
                return false;
            }
        };
        read(&mut Reader::new(&mut nothing, self.state))
    }
}
