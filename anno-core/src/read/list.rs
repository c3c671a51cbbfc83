//! Reading lists, arrays, sets and flags.

use alloc::{format, vec::Vec};

use super::expect::{TokenClass, Unexpected, expected, may_be_list, may_be_null};
use super::table::{OpenTable, TableKind};
use super::{ItemsJob, Mode, Order, Peek, Reader, Token};
use crate::log::Draft;
use crate::shape::{Kind, Shape};
use crate::{ProblemKind, Segment, words};

/// A list, an array or a set that is being filled, with its type erased.
pub(crate) trait ListBuilder: core::any::Any {
    /// Starts again with no items, and room for about `len`.
    fn restart(&mut self, len: usize);

    /// Reads the current value as one more item.
    fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool;

    /// A fast path for `read_item`, which gives the bytes of memory that the item takes. It may always decline with
    /// `None`.
    fn put_item(&mut self, _: &Token<'_>) -> Option<usize> {
        None
    }
}

impl Reader<'_> {
    /// Reads the current value into `list`, which must be empty.
    pub(crate) fn list(&mut self, shape: &'static Shape, mode: Mode, list: &mut dyn ListBuilder) -> bool {
        let takes_single = mode.has(Mode::SINGLE_OR_LIST);
        let is_plain =
            !(mode.has(Mode::SPARSE) || takes_single && item_shape(shape).is_some_and(may_be_list));
        if is_plain
            && let Some(ok) = self.source.__items(&mut ItemsJob { state: self.state, shape, mode, list })
        {
            ok
        } else if takes_single {
            self.single_or_list(shape, mode, list)
        } else {
            self.items(shape, mode, list)
        }
    }

    #[inline(never)]
    fn single_or_list(&mut self, shape: &'static Shape, mode: Mode, list: &mut dyn ListBuilder) -> bool {
        const LIST: usize = 0;
        const SINGLE: usize = 1;
        let mut attempt = |reader: &mut Reader<'_>, form: usize| {
            if form == LIST { reader.items(shape, mode, list) } else { reader.single_item(mode, list) }
        };
        match self.peek() {
            None => false,
            Some(Peek::Scalar | Peek::Named) => attempt(self, SINGLE),
            Some(Peek::Items) if item_shape(shape).is_some_and(may_be_list) => {
                // Writing always gives a list, so in a value that was stored that reading wins.
                let stored = self.state.options.keeps_broken_values.then_some(LIST);
                self.choose(
                    shape,
                    mode,
                    TokenClass::Table,
                    stored,
                    &mut [LIST, SINGLE].into_iter(),
                    &mut attempt,
                )
            }
            Some(Peek::Items | Peek::Empty) => attempt(self, LIST),
        }
    }

    fn single_item(&mut self, mode: Mode, list: &mut dyn ListBuilder) -> bool {
        list.restart(1);
        list.read_item(self, mode.for_items())
    }

    #[inline(never)]
    fn items(&mut self, shape: &'static Shape, mode: Mode, list: &mut dyn ListBuilder) -> bool {
        let kind = match TableKind::of(self.source.value()) {
            Ok(kind) => kind,
            Err(found) => return self.not_a_list(found, shape),
        };
        let mut open = OpenTable::new(kind);
        if !self.enter_in_place(&mut open, Order::Sorted) {
            return false;
        }
        list.restart(open.room());
        self.remaining_items(shape, mode, open, list)
    }

    /// The general loop. It reads the rest of an open table, whose entries so far were the list's first items.
    #[inline(never)]
    pub(super) fn remaining_items(
        &mut self,
        shape: &'static Shape,
        mode: Mode,
        mut open: OpenTable,
        list: &mut dyn ListBuilder,
    ) -> bool {
        let fixed_len = if let Kind::List(list) = shape.kind() { list.fixed_len() } else { None };
        let (sparse, kind) = (mode.has(Mode::SPARSE), open.kind);
        let null_is_hole = sparse && !item_shape(shape).is_some_and(may_be_null);
        let (mut next, mut holes, mut ok) = (kind.first_index() + open.cursor.seen as i64, Vec::new(), true);

        while let Some(key) = self.next_key(&mut open) {
            let Token::Int(index) = key else {
                if open.cursor.seen == 1 {
                    self.abandon(open);
                    if mode.has(Mode::SINGLE_OR_LIST) {
                        return !self.state.log.is_stopped() && self.single_item(mode, list);
                    }
                    return self.not_a_list(Unexpected::Table("a table with named keys"), shape);
                }
                self.reject_entry(Draft::new(ProblemKind::UnknownKey, "a list has no named keys"));
                ok = false;
                continue;
            };
            if index < next {
                self.reject_entry(if index < kind.first_index() {
                    kind.before_the_start()
                } else {
                    Draft::new(ProblemKind::Invalid, "this item comes after one with a later index")
                });
                ok = false;
                continue;
            }
            if index != next && !sparse {
                holes.push(next);
            }
            next = index.saturating_add(1);
            if fixed_len.is_some_and(|len| open.cursor.seen > len) {
                self.skip();
            } else if !(null_is_hole && self.source.take_null()) {
                ok &= list.read_item(self, mode.for_items());
            }
        }

        let len = usize::try_from(next - kind.first_index()).unwrap_or(usize::MAX);
        if holes.is_empty() && fixed_len.is_none_or(|fixed| fixed == len) {
            return ok && !self.state.log.is_stopped();
        }
        if holes.is_empty() {
            let message = format!("expected {}, found {}", expected(shape, mode), words::count(len, "item"));
            self.state.log.push(Draft::new(ProblemKind::Invalid, message));
        }
        for hole in holes {
            let message = "this item is missing, and a list cannot have holes";
            self.state.log.push(Draft::new(ProblemKind::Missing, message).under(Segment::Index(hole)));
            self.state.log.trim(open.first_problem);
        }
        false
    }

    #[cold]
    fn not_a_list(&mut self, found: Unexpected, shape: &Shape) -> bool {
        let is_one_item = !matches!(found, Unexpected::Null)
            && matches!(shape.kind(), Kind::List(list) if list.fixed_len().is_none());
        let brackets = if self.source.first_index() == 0 { "brackets: [ .. ]" } else { "braces: { .. }" };
        let is_table = found.is_table();
        let mut draft = found.into_draft(&expected(shape, Mode::PLAIN), self.state);
        if is_one_item && draft.problem.kind == ProblemKind::WrongType {
            draft.problem.message += &format!("; for a list of one, add {brackets}");
        }
        self.refuse::<()>(draft);
        if is_table {
            self.skip();
        }
        false
    }

    /// Reads a list of flag names or an integer, and gives the bits.
    #[cfg(feature = "bitflags")]
    pub(crate) fn flags(
        &mut self,
        shape: &'static Shape,
        flags: &'static crate::shape::FlagsShape,
    ) -> Option<u64> {
        use crate::Reflect;

        struct FlagBits(&'static crate::shape::FlagsShape, u64);

        impl ListBuilder for FlagBits {
            fn restart(&mut self, _: usize) {
                self.1 = 0;
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, _: Mode) -> bool {
                let bits = reader.text(alloc::string::String::SHAPE, |name| {
                    let flag = self.0.flags().find(|(known, _)| *known == name && !name.is_empty());
                    flag.ok_or_else(|| super::expect::unknown_name(name, crate::log::Choices::Flags(self.0)))
                });
                bits.map(|(_, bits)| self.1 |= bits).is_some()
            }
        }

        let mark = self.source.mark();
        let class = TokenClass::of(self.source.value());
        self.source.rewind(mark);
        if class != TokenClass::Number {
            let mut names = FlagBits(flags, 0);
            return self.items(shape, Mode::PLAIN, &mut names).then_some(names.1);
        }
        let bits = u64::__read(self, Mode::PLAIN)?;
        match flags.flags().fold(bits, |rest, (_, known)| rest & !known) {
            0 => Some(bits),
            rest => {
                let message = format!("{bits} has bits that are no flag: {rest:#x}");
                self.tolerate(Draft::new(ProblemKind::Invalid, message).at(self.source.offset()))
                    .then_some(bits)
            }
        }
    }
}

fn item_shape(shape: &Shape) -> Option<&'static Shape> {
    if let Kind::List(list) = shape.kind() { Some(list.item()) } else { None }
}
