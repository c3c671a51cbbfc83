//! Reading maps, whose keys are read by the same rules as values.

use alloc::{format, vec::Vec};

use super::expect::{Unexpected, expected};
use super::reader::Role;
use super::reference_union::set_variant;
use super::table::{OpenTable, TableKind};
use super::{Mode, Order, Reader, State, Token};
use crate::free_form::Key;
use crate::log::Draft;
use crate::shape::{Kind, Shape};
use crate::{Options, ProblemKind, Reflect, Report, Segment};

impl Reader<'_> {
    /// Reads each entry and hands it to `insert`, which returns `false` for a key that it has.
    pub(crate) fn map<K: Reflect, V: Reflect>(
        &mut self,
        shape: &Shape,
        mode: Mode,
        mut insert: impl FnMut(K, V) -> bool,
    ) -> bool {
        self.entries(shape, &mut |reader, open| {
            let key = reader.key(open, mode.for_keys());
            if const { matches!(V::SHAPE.kind(), Kind::Prototypes(_)) } {
                reader.name_kind_by_key(open);
            }
            let value = V::__read(reader, mode.for_items());
            reader.state.spend_memory(size_of::<(K, V)>());
            Some(insert(key?, value?))
        })
    }

    /// Calls `entry` at each entry of a map. `entry` gives `None` if it failed, and `Some(false)` for a repeated key.
    pub(crate) fn entries(
        &mut self,
        shape: &Shape,
        entry: &mut dyn FnMut(&mut Reader<'_>, &OpenTable) -> Option<bool>,
    ) -> bool {
        let rest = self.state.rest.take();
        let kind = match TableKind::of(self.source.value()) {
            Ok(kind) => kind,
            Err(found) => return self.wrong_type::<()>(found, shape, Mode::PLAIN).is_some(),
        };
        let Some(mut open) = self.enter(kind, Order::Sorted) else { return false };
        let (mut repeats, mut declared, mut ok) = (Vec::new(), None, true);
        let is_wanted = |key: Token<'_>| rest.is_none_or(|rest| rest.takes(key, kind));
        while let Some(key) = self.next_key(&mut open) {
            if rest.is_some() && !is_wanted(key) {
                self.skip();
                continue;
            }
            if kind == TableKind::List {
                self.abandon(open);
                return self
                    .unexpected::<()>(Unexpected::Table("a list"), &expected(shape, Mode::PLAIN))
                    .is_some();
            }
            let logged = self.state.log.len();
            let outcome = entry(self, &open);
            match (rest, outcome) {
                (Some(rest), None) => self.suggest_field(rest, &open, logged),
                (Some(rest), Some(true)) => {
                    self.warn_of_typo(declared.get_or_insert_with(|| rest.declared_keys()), &open)
                }
                _ => {}
            }
            repeats.extend((outcome == Some(false)).then_some(open.cursor.seen));
            ok &= outcome == Some(true);
        }
        // An entry that failed was not inserted, so it may hide a repeat.
        if !repeats.is_empty() || (!ok && kind == TableKind::Map) {
            self.report_repeats(&open, &repeats, &|key| is_wanted(key.into()).then(|| key.into()));
        }
        ok && !self.state.log.is_stopped()
    }

    pub(super) fn key<K: Reflect>(&mut self, open: &OpenTable, mode: Mode) -> Option<K> {
        let role = if open.kind == TableKind::Map { Role::TextKey } else { Role::TypedKey };
        if const { K::SHAPE.is_object() } && !self.check_object_keys(K::SHAPE) {
            return None;
        }
        let mut token = self.source.key(&open.cursor);
        // What was written as a free-form value may be read as a map with integer keys.
        if const { matches!(K::SHAPE.kind(), Kind::Int(_)) } {
            token = token.as_text().and_then(Key::integer_spelt).map_or(token, Token::Int);
        }
        read_key(token, role, mode, self.state)
    }
}

fn read_key<K: Reflect>(mut token: Token<'_>, role: Role, mode: Mode, state: &mut State) -> Option<K> {
    if let Token::List | Token::Map | Token::Table = token {
        state.log.push(Draft::new(
            ProblemKind::WrongType,
            format!("a table cannot be a key; expected {}", expected(K::SHAPE, mode)),
        ));
        return None;
    }
    let outer = core::mem::replace(&mut state.role, role);
    let key = K::__read(&mut Reader::new(&mut token, state), mode);
    state.role = outer;
    key
}

/// The key that a step of a path stands for.
pub(crate) fn key_from_segment<K: Reflect>(segment: Segment<'_>) -> Result<K, Report> {
    let mut state = State::new(&Options::new());
    // A `Key` reads from its spelling, such as `$int:7`, and a step of a path has the plain key.
    let free = (K::SHAPE.id() == Key::SHAPE.id()).then(|| Key::from(segment));
    read_key(
        free.as_ref().map_or(segment.into(), |key| Token::Str(key.spelling())),
        Role::TextKey,
        Mode::PLAIN,
        &mut state,
    )
    .ok_or_else(|| state.log.finish(&mut |_| None))
}

/// As [`key_from_segment`], to look a key up in a map. An untagged enum of references can be any of its variants, so
/// this gives the variant that the map `has`.
pub(crate) fn find_key<K: Reflect>(segment: Segment<'_>, has: impl Fn(&K) -> bool) -> Result<K, Report> {
    if const { matches!(K::SHAPE.kind(), Kind::Enum(_) | Kind::Struct(_)) }
        && let Segment::Name(name) = segment
    {
        for target in K::SHAPE.reference_targets().into_iter().skip(1) {
            let mut key = key_from_segment(segment)?;
            if set_variant(&mut key, name, target).is_ok() && has(&key) {
                return Ok(key);
            }
        }
    }
    key_from_segment(segment)
}
