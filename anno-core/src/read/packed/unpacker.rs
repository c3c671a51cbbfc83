//! Follows a plan to decode packed bytes into a value, within the limits of the read.

use core::any::Any;
use core::mem;

use super::{Bytes, Container, Op, Plans, Record, Step};
use crate::erased::{Dynamic, PartMut, ViewMut};
use crate::log::Log;
use crate::read::{Reader, References, Slot, State, Token};
use crate::reflect::Compound;
use crate::shape::{Check, Enum, Kind, Mode, Shape};
use crate::{AnyRef, Reflect};

/// The most memory that a list reserves for its stored length, which is not trusted.
const MOST_RESERVED_BYTES: usize = 1 << 20;

/// One attempt to read packed bytes. A method that fails gives no reason.
pub struct Unpacker<'a, 'b> {
    pub(crate) bytes: Bytes<'b>,
    plans: &'a Plans,
    pub(crate) state: &'a mut State,
}

impl Reader<'_> {
    /// Lets `unpack` read the current value, if the source has a plan for `shape`. If it does not
    /// succeed, nothing has changed.
    pub(in crate::read) fn try_packed(
        &mut self,
        shape: &'static Shape,
        unpack: &mut dyn FnMut(&mut Unpacker<'_, '_>, Op) -> bool,
    ) -> bool {
        let state = &mut *self.state;
        // Later passes only explain a failure, which needs the general reader.
        let is_first_pass = matches!(state.references, References::Unchecked);
        is_first_pass
            && !state.log.is_stopped()
            && self.source.__unpack(shape, &mut |bytes, plans, op| {
                let (log, spent) = (mem::replace(&mut state.log, Log::new(1)), state.spent());
                let mut unpacker = Unpacker { bytes: *bytes, plans, state };
                let is_read = unpack(&mut unpacker, op);
                *bytes = unpacker.bytes;
                let is_clean = mem::replace(&mut state.log, log).len() == 0;
                if !(is_read && is_clean) {
                    state.refund(spent);
                }
                is_read && is_clean
            })
    }

    /// Tells `read` which variant of an untagged enum the current value was written as, if the source knows. An
    /// earlier variant may fit the value too, and a stored value must not come back as that one.
    pub(in crate::read) fn with_stored_variant(
        &mut self,
        choices: &Enum,
        read: &mut dyn FnMut(&mut Self, Option<usize>) -> bool,
    ) -> bool {
        let (value, outer) = (self.source.identity(), self.state.unions_at);
        let depth = if outer.0 == value { outer.1 } else { 0 };
        let stored = self.source.__variant_name(depth).and_then(|name| choices.find(name.as_bytes()));
        self.state.unions_at = (value, depth + 1);
        let is_read = read(self, stored);
        self.state.unions_at = outer;
        is_read
    }
}

impl<'a> Unpacker<'a, '_> {
    /// Takes a scalar, and has `T` read it by its own rules.
    #[inline]
    pub(crate) fn by_rules<T: Reflect>(&mut self, op: Op) -> Option<T> {
        let mut token = scalar(&mut self.bytes, op)?;
        T::__read(&mut Reader::new(&mut token, self.state), Mode::PLAIN)
    }

    /// An integer of any stored width. One of more than 64 bits is left to the driver.
    #[inline(always)]
    pub(crate) fn integer<T: TryFrom<u64> + TryFrom<i64>>(&mut self, op: Op) -> Option<T> {
        if let Op::Unsigned = op {
            self.bytes.narrow()?.try_into().ok()
        } else if let Op::Byte = op {
            u64::from(self.bytes.byte()?).try_into().ok()
        } else if let Op::Signed = op {
            let folded = self.bytes.narrow()?;
            ((folded >> 1).cast_signed() ^ -(folded & 1).cast_signed()).try_into().ok()
        } else {
            i64::from(self.bytes.byte().filter(|_| matches!(op, Op::SignedByte))?.cast_signed())
                .try_into()
                .ok()
        }
    }

    #[inline(always)]
    pub(crate) fn f32(&mut self, op: Op) -> Option<f32> {
        let Op::F32 = op else { return None };
        self.bytes.array().map(f32::from_le_bytes).filter(|value| !value.is_nan())
    }

    #[inline(always)]
    pub(crate) fn f64(&mut self, op: Op) -> Option<f64> {
        let Op::F64 = op else { return self.f32(op).map(f64::from) };
        self.bytes.array().map(f64::from_le_bytes).filter(|value| !value.is_nan())
    }

    #[inline]
    pub(crate) fn text(&mut self, op: Op) -> Option<&str> {
        let bytes = self
            .bytes
            .string()
            .filter(|bytes| matches!(op, Op::String) && self.state.spend_memory(bytes.len()))?;
        str::from_utf8(bytes).ok()
    }

    #[inline(never)]
    pub(crate) fn reference(&mut self, op: Op, target: &'static Shape) -> Option<AnyRef> {
        let reference = AnyRef::new(self.text(op)?.into(), target);
        let Some(catalog) = &self.state.options.catalog else { return Some(reference) };
        let mut linked = reference;
        catalog.link(&mut linked).is_ok().then_some(linked)
    }

    /// The plan of an option's content, or the inner `None` if it has none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn option(&mut self, op: Op) -> Option<Option<Op>> {
        let index = match op {
            Op::Option(_) if !self.bytes.bool()? => return Some(None),
            Op::Option(index) | Op::Some(index) => index,
            _ => return None,
        };
        Some(Some(self.plans.containers.get(index as usize)?.item))
    }

    /// Enters a list or a map whose entries take `size` bytes of memory each, and gives its length.
    /// [`leave`](Self::leave) must follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter(&mut self, op: Op, is_map: bool, size: usize) -> Option<(usize, Container)> {
        let ((Op::List(index), false) | (Op::Map(index), true)) = (op, is_map) else { return None };
        let container = *self.plans.containers.get(index as usize)?;
        let len = if let Some(len) = container.len { len } else { self.bytes.size()? };
        if len > self.bytes.0.len() {
            return None;
        }
        (self.state.descend(1, len) && (size == 0 || self.state.spend_memory(len.saturating_mul(size))))
            .then_some((len, container))
    }

    #[inline]
    pub(crate) fn leave(&mut self) {
        self.state.depth -= 1;
    }

    /// How many of `len` items of `size` bytes to reserve room for.
    #[inline]
    pub(crate) fn room_for(len: usize, size: usize) -> usize {
        len.min(MOST_RESERVED_BYTES / size.max(1))
    }

    /// Runs a `range`, `len` or `validate` attribute.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn check(&mut self, check: Option<Check>, value: &dyn Any) -> bool {
        check.is_none() || self.run_check(check, value)
    }

    #[cold]
    #[inline(never)]
    fn run_check(&mut self, check: Option<Check>, value: &dyn Any) -> bool {
        Reader::new(&mut Token::Null, self.state).check(check, value)
    }

    #[inline(never)]
    fn validate(&mut self, shape: &Shape, record: &Record, value: &dyn Dynamic) -> bool {
        Reader::new(&mut Token::Null, self.state).validate(shape, record.fields, value)
    }

    /// Takes one step in a struct that exists already, as one with `#[anno(default)]` does.
    pub(crate) fn field_in_place(&mut self, compound: &mut dyn Compound, step: &Step) -> bool {
        let Some(PartMut::Plain(mut part)) = compound.__field_mut(step.index) else { return false };
        let Some(step) = &step.in_parent else {
            return part.__unpack_over(self, step.op) && self.check(step.check, part);
        };
        loop {
            part = match part.__erased_mut() {
                ViewMut::Inner(boxed) => boxed,
                ViewMut::Compound(parent) => return self.field_in_place(parent, step),
                _ => return false,
            };
        }
    }

    /// The variant that is stored, and its plan. A struct is variant 0.
    #[inline(always)]
    fn record(&mut self, op: Op, is_enum: bool) -> Option<(usize, &'a Record)> {
        match (op, is_enum) {
            (Op::Record(index), false) => Some((0, self.plans.records.get(index as usize)?.as_ref()?)),
            (Op::Choice(index), true) => {
                let (variant, record) =
                    self.plans.choices.get(index as usize)?.get(self.bytes.size()?)?.as_ref()?;
                Some((*variant, record))
            }
            _ => None,
        }
    }

    /// As [`record`](Self::record), if the limits leave room for it. It also gives the levels that it has entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_record(
        &mut self,
        op: Op,
        is_enum: bool,
        owns_memory: bool,
    ) -> Option<(usize, &'a Record, usize)> {
        let (variant, record) = self.record(op, is_enum)?;
        // A variant may stand in a table under its name or beside its tag. Counting too much only hands a
        // value near a limit over to the driver.
        let (levels, values) = if is_enum { (2, record.steps.len() + 2) } else { (1, record.steps.len()) };
        let has_room = !owns_memory
            || (self.state.has_stack()
                && (record.fields.boxed == 0 || self.state.spend_memory(record.fields.boxed)));
        (has_room && self.state.descend(levels, values)).then_some((variant, record, levels))
    }

    /// The function that fills a struct's slots by the steps of `record`, and then leaves `levels` of depth. It has
    /// one type for all structs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&mut self, record: &Record, levels: usize) -> impl FnMut(&mut [&mut dyn Slot]) -> bool {
        move |slots| {
            let is_read = record.steps.iter().all(|step| slots[step.slot].unpack(self, step));
            self.state.depth -= levels;
            is_read
        }
    }

    /// As [`steps`](Self::steps), for a [tiny](is_tiny) struct whose plan is plain. The optimiser would not
    /// unroll a loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tiny_steps(&mut self, record: &Record) -> impl FnMut(&mut [&mut dyn Slot]) -> bool {
        #[inline(always)]
        move |slots| {
            let is_read = self.step_at(0, slots, record)
                && self.step_at(1, slots, record)
                && self.step_at(2, slots, record)
                && self.step_at(3, slots, record);
            self.leave();
            is_read
        }
    }

    #[inline(always)]
    fn step_at(&mut self, index: usize, slots: &mut [&mut dyn Slot], record: &Record) -> bool {
        let plain = |op| Step { op, index, in_parent: None, slot: index, check: None };
        index >= slots.len() || slots[index].unpack(self, &plain(record.steps[index].op))
    }
}

/// Whether `T` is a struct such as a vector, for which finding the slots would cost more than reading them.
pub(crate) const fn is_tiny<T: Reflect>() -> bool {
    let has_few_fields = matches!(T::SHAPE.fields(), Some(fields) if fields.slots <= 4);
    has_few_fields
        && size_of::<T>() <= 32
        && !mem::needs_drop::<T>()
        && !T::SHAPE.is_transparent()
        && !may_validate(T::SHAPE)
}

/// As [`unpack_compound`]. Where the struct is unchanged, the optimiser sees each slot and keeps it in a register.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn unpack_tiny<T: Reflect>(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<T> {
    let (_, record) = unpacker.record(op, false)?;
    if !record.is_plain {
        return unpack_compound(unpacker, op);
    }
    if !unpacker.state.descend(1, record.steps.len()) {
        return None;
    }
    T::__build(0, &mut unpacker.tiny_steps(record))
}

/// Reads a derived type, as the driver does from tokens.
#[inline]
#[allow(clippy::question_mark, reason = "one function less to compile for each type")]
pub(crate) fn unpack_compound<T: Reflect>(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<T> {
    if const { T::SHAPE.is_transparent() } {
        let check = T::SHAPE.variant_fields(0).declared()[0].check;
        let step = Step { op, index: 0, in_parent: None, slot: 0, check };
        // A type that owns no memory cannot hold itself, so its use of the stack is bounded.
        if mem::needs_drop::<T>() && !unpacker.state.has_stack() {
            return None;
        }
        let value = T::__build(0, &mut |slots| slots[0].unpack(unpacker, &step))?;
        return unpacker.check(T::SHAPE.check, &value).then_some(value);
    }
    let is_enum = const { T::SHAPE.fields().is_none() };
    let Some((variant, record, levels)) =
        unpacker.enter_record(op, is_enum, const { mem::needs_drop::<T>() })
    else {
        return None;
    };
    let value = T::__build(variant, &mut unpacker.steps(record, levels));
    if const { may_validate(T::SHAPE) } {
        value.filter(|built| unpacker.validate(T::SHAPE, record, built))
    } else {
        value
    }
}

/// Whether the type or a parent that it flattens has a validator.
const fn may_validate(shape: &Shape) -> bool {
    let groups = match shape.kind() {
        Kind::Enum(choices) => choices.variants().len(),
        Kind::Struct(_) => 1,
        _ => 0,
    };
    let mut group = 0;
    while group < groups && !shape.variant_fields(group).validated_parents {
        group += 1;
    }
    shape.check.is_some() || group < groups
}

#[inline(always)]
fn scalar<'b>(bytes: &mut Bytes<'b>, op: Op) -> Option<Token<'b>> {
    Some(match op {
        Op::Bool => Token::Bool(bytes.bool()?),
        Op::Byte => Token::Int(bytes.byte()?.into()),
        Op::SignedByte => Token::Int(bytes.byte()?.cast_signed().into()),
        Op::Unsigned => Token::Int(bytes.unsigned()?.try_into().ok()?),
        Op::Signed => Token::Int(bytes.signed()?.try_into().ok()?),
        Op::F32 => Token::Float(f32::from_le_bytes(bytes.array()?).into()),
        Op::F64 => Token::Float(f64::from_le_bytes(bytes.array()?)),
        Op::String => Token::Bytes(bytes.string()?),
        _ => return None,
    })
}
