//! Reading structs and enums: choosing the variant, then building and validating the value.

use alloc::format;

use super::expect::{TokenClass, expected, may_accept, newtype_mode, unknown_name};
use super::fields::is_comment;
use super::reference_union::{Referent, leads_to};
use super::table::TableKind;
use super::{Build, FieldContext, FromToken, Mode, Order, Reader, References, Target};
use crate::erased::Dynamic;
use crate::log::{Choices, Draft};
use crate::shape::{Enum, Fields, Kind, Layout, Shape, Tagging};
use crate::{ProblemKind, Reflect, Segment, words};

/// `Reflect::__FROM_TOKEN` for a `transparent` struct. It is `None` if the struct or its field has a check.
pub const fn transparent_from_token<T: Reflect>() -> FromToken<T> {
    let shape = T::SHAPE;
    if !shape.is_validated() && !shape.is_object() && shape.variant_fields(0).declared()[0].check.is_none() {
        Some(|token| T::__build(0, &mut |slots| slots[0].put(token)))
    } else {
        None
    }
}

impl Reader<'_> {
    /// Reads a `transparent` struct. Most wrap one number, and inlining leaves only the reading of that.
    #[inline]
    pub(crate) fn transparent<T: Reflect>(&mut self, mode: Mode) -> Option<T> {
        let fields = T::SHAPE.variant_fields(0);
        let field = &fields.declared()[0];
        let target = Target { field, mode: newtype_mode(fields, field, mode), fields, slot: 0 };
        let value = T::__build(0, &mut |slots| self.state.has_stack() && slots[0].fill(self, &target))?;
        self.check(T::SHAPE.check, &value).then_some(value)
    }

    /// Reads a struct or an enum into `out`, which after a failure may hold anything.
    pub(crate) fn compound(&mut self, shape: &'static Shape, mode: Mode, out: &mut dyn Build) -> bool {
        #[cfg(feature = "packed")]
        if self.try_packed(shape, &mut |unpacker, op| out.unpack(unpacker, op)) {
            return true;
        }
        if !self.state.has_stack() {
            return false;
        }
        match shape.kind() {
            Kind::Enum(choices) => self.enumeration(shape, choices, out),
            _ => self.build(shape, 0, mode, None, out),
        }
    }

    #[inline(never)]
    fn enumeration(&mut self, shape: &'static Shape, choices: &'static Enum, out: &mut dyn Build) -> bool {
        match choices.tagging() {
            Tagging::ByName => self.by_name(shape, choices, out),
            #[cfg(feature = "packed")]
            Tagging::Untagged => self.with_stored_variant(choices, &mut |reader, first| {
                reader.untagged(shape, choices, first, out)
            }),
            #[cfg(not(feature = "packed"))]
            Tagging::Untagged => self.untagged(shape, choices, None, out),
            Tagging::Number => {
                self.numbered(shape, choices).is_some_and(|variant| self.build_unit(shape, variant, out))
            }
            Tagging::Tag(tag) => (self.tagged_variant(shape, choices, tag))
                .is_some_and(|variant| self.build(shape, variant, Mode::PLAIN, Some(choices), out)),
            Tagging::Adjacent { tag, .. } => (self.tagged_variant(shape, choices, tag))
                .is_some_and(|variant| self.build_from_content(shape, choices, variant, out)),
        }
    }

    #[inline(never)]
    fn build_from_content(
        &mut self,
        shape: &'static Shape,
        choices: &'static Enum,
        variant: usize,
        out: &mut dyn Build,
    ) -> bool {
        let fields = shape.variant_fields(variant);
        let context = FieldContext { mode: Mode::PLAIN, tagged: None, patch: false };
        let value = out.build(variant, &mut |slots| {
            self.state.spend_memory(fields.boxed)
                && self.adjacent(choices, variant, false, &mut |reader| reader.fields(fields, context, slots))
        });
        value.is_some_and(|value| self.validate(shape, fields, value))
    }

    #[inline(always)]
    fn build(
        &mut self,
        shape: &'static Shape,
        variant: usize,
        mode: Mode,
        tagged: Option<&'static Enum>,
        out: &mut dyn Build,
    ) -> bool {
        let fields = shape.variant_fields(variant);
        if fields.boxed != 0 && !self.state.spend_memory(fields.boxed) {
            return false;
        }
        let value = out.build(variant, &mut |slots| {
            self.fields(fields, FieldContext { mode, tagged, patch: false }, slots)
        });
        value.is_some_and(|value| self.validate(shape, fields, value))
    }

    fn build_unit(&mut self, shape: &'static Shape, variant: usize, out: &mut dyn Build) -> bool {
        out.build(variant, &mut |_| true).is_some_and(|value| self.check(shape.check, value))
    }

    /// Runs the validators of the flattened parents, and then the type's own.
    #[inline]
    pub(crate) fn validate(&mut self, shape: &Shape, fields: &Fields, value: &dyn Dynamic) -> bool {
        (!fields.validated_parents || self.validate_parents(value)) && self.check(shape.check, value)
    }

    fn validate_parents(&mut self, value: &dyn Dynamic) -> bool {
        let mut ok = true;
        for (field, part) in value.compound().into_iter().flat_map(|compound| compound.parts()) {
            if let Some(fields) = field.flattened() {
                ok &= self.validate(field.shape(), fields, part.unboxed());
            }
        }
        ok
    }

    fn by_name(&mut self, shape: &'static Shape, choices: &'static Enum, out: &mut dyn Build) -> bool {
        let token = self.source.value();
        let Some(name) = token.as_text() else {
            return match TableKind::of(token) {
                Ok(kind) => self.one_entry(shape, choices, kind, out),
                Err(found) => self.wrong_type::<()>(found, shape, Mode::PLAIN).is_some(),
            };
        };
        let draft = match choices.find(name.as_bytes()) {
            Some(index) if choices.variants()[index].fields().layout() == Layout::Unit => {
                return self.build_unit(shape, index, out);
            }
            Some(_) => {
                let message =
                    format!("{} needs a value; write a table with it as the one key", words::quoted(name));
                Draft::new(ProblemKind::Invalid, message)
            }
            None if self.state.spend_memory(name.len()) => unknown_name(name, Choices::Variants(choices)),
            None => return false,
        };
        self.refuse::<()>(draft).is_some()
    }

    /// Reads `{Name = ..}`.
    fn one_entry(
        &mut self,
        shape: &'static Shape,
        choices: &'static Enum,
        kind: TableKind,
        out: &mut dyn Build,
    ) -> bool {
        let before = self.state.log.mark();
        let Some(mut open) = self.enter(kind, Order::Sorted) else { return false };
        let (mut named, mut items, mut ok) = (0, 0, false);
        while let Some(key) = self.next_key(&mut open) {
            let name = key.as_text();
            let variant = name.and_then(|name| choices.find(name.as_bytes()));
            match (variant, name) {
                (Some(variant), _) if named == 0 => ok = self.build(shape, variant, Mode::PLAIN, None, out),
                (None, Some(name)) if is_comment(name.as_bytes(), kind) => {
                    self.skip();
                    continue;
                }
                (None, Some(name)) if named == 0 => {
                    let draft = unknown_name(name, Choices::Variants(choices)).picking_variant();
                    self.reject_entry(draft);
                }
                _ => {
                    items += usize::from(name.is_none());
                    self.skip();
                }
            }
            named += 1;
        }
        if self.state.log.is_stopped() || (named == 1 && items == 0) {
            return ok && !self.state.log.is_stopped();
        }
        self.state.log.rewind(before);
        self.report_repeats(&open, &[], &|key| {
            matches!(key, Segment::Name(name) if !is_comment(name.as_bytes(), kind)).then(|| key.into())
        });
        if self.state.log.len() == before.len {
            let keys = format!("a table with {}", words::count(named, "key"));
            let found = if items > 0 { "a list" } else { &keys };
            let message = format!("expected {}, found {found}", expected(shape, Mode::PLAIN));
            self.state.log.push(Draft::new(ProblemKind::WrongType, message));
        }
        false
    }

    /// Tries the variant `first`, if given, and then the others in their order.
    fn untagged(
        &mut self,
        shape: &'static Shape,
        choices: &'static Enum,
        first: Option<usize>,
        out: &mut dyn Build,
    ) -> bool {
        let mark = self.source.mark();
        let token = self.source.value();
        let class = TokenClass::of(token);
        let named = token.as_bytes().and_then(|name| choices.find(name));
        self.source.rewind(mark);

        let is_unit = |index: usize| choices.variants()[index].fields().layout() == Layout::Unit;
        let indices = 0..choices.variants().len();
        // A wrong name is still tried as one unit variant, to get a suggestion.
        let unit =
            named.filter(|&index| is_unit(index)).or_else(|| indices.clone().rfind(|&index| is_unit(index)));
        let is_key = self.state.role != super::reader::Role::Value;
        let referent = if class == TokenClass::Text { self.referent(shape) } else { Referent::Unknown };
        let is_forced = matches!(self.state.references, References::Referent(_));
        let indices = first.into_iter().chain(indices.filter(|&index| Some(index) != first));
        let mut candidates = indices.filter(|&index| {
            let fields = choices.variants()[index].fields();
            if let Referent::In(wanted) = referent
                && let Some(verdict) = leads_to(fields, wanted, is_forced)
            {
                return verdict;
            }
            match is_unit(index) {
                true => class == TokenClass::Text && unit == Some(index),
                false => is_key || may_accept(fields, class),
            }
        });
        let before = self.state.log.len();
        let ok = self.choose(shape, Mode::PLAIN, class, first, &mut candidates, &mut |reader, index| {
            if !is_unit(index) {
                return reader.build(shape, index, Mode::PLAIN, None, out);
            }
            let chosen = reader.text(shape, |name| match named {
                Some(named) if named == index => Ok(()),
                _ => Err(unknown_name(name, Choices::UnitVariants(choices))),
            });
            chosen.is_some() && reader.build_unit(shape, index, out)
        });
        if let Referent::Nowhere(in_any_kind) = referent {
            self.state.log.reword(before, in_any_kind);
        }
        ok
    }
}
