//! The [`Reader`], which applies the reading rules to a source, and the state of one read: its limits and its log of
//! problems.
//!
//! The other files of this module add methods to `Reader`, each for one sort of value.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::any::{Any, TypeId};

use super::expect::{Unexpected, expected};
use super::flattened_enum::OuterStruct;
use super::rest::RestOf;
use super::{Mode, References, Source};
use crate::link::{CAN_CATCH, guarded};
use crate::log::{Draft, Log};
use crate::options::StackGauge;
use crate::shape::{Check, Shape};
use crate::{Options, ProblemKind, Report, words};

/// Whether a map's key is being read, and from which sort of table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Value,
    TypedKey,
    /// The format has only strings for keys, so digits stand for an integer.
    TextKey,
}

/// All that one read keeps, apart from its source.
pub(crate) struct State {
    pub(super) options: Options,
    pub(crate) log: Log,
    pub(super) depth: usize,
    values_left: usize,
    memory: usize,
    stack: StackGauge,
    pub(super) role: Role,
    /// The key of the field being read, which is the kind's name if it holds prototypes.
    pub(crate) field: &'static str,
    /// Names the next kind in place of `field`, where that kind stands in a map.
    pub(super) kind_key: Option<String>,
    pub(super) references: References,
    /// Set for the next map that is read, if that is a struct's `rest`.
    pub(super) rest: Option<RestOf>,
    /// Set for the next struct that is read, if its fields are only to be shown.
    pub(super) see_field: Option<super::some_fields::SeeField>,
    /// The structs whose flattened enums are being read, from the outermost in.
    pub(super) outer_structs: Vec<OuterStruct>,
    /// The least depth at which a table of prototypes has been read.
    pub(super) prototypes_depth: usize,
    /// Whether a validator has looked for a prototype that is not there.
    pub(super) missed_a_prototype: bool,
    /// The identity of the value that untagged enums are reading, and how many of them are nested directly inside
    /// each other there.
    #[cfg(feature = "packed")]
    pub(super) unions_at: (usize, usize),
    /// How many unions around this value are trying their variants.
    pub(super) trials: usize,
    /// The variant that each untagged enum chose for each table, while an outer one tries its variants. Without this
    /// cache, nested untagged enums take exponential time.
    pub(super) winners: BTreeMap<(usize, TypeId, Mode), Option<usize>>,
}

impl State {
    #[inline]
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            log: Log::new(options.max_problems),
            depth: 0,
            values_left: options.max_values,
            memory: 0,
            stack: StackGauge::here(),
            role: Role::Value,
            field: "",
            kind_key: None,
            references: References::Unchecked,
            rest: None,
            see_field: None,
            outer_structs: Vec::new(),
            prototypes_depth: usize::MAX,
            missed_a_prototype: false,
            #[cfg(feature = "packed")]
            unions_at: (0, 0),
            trials: 0,
            winners: BTreeMap::new(),
        }
    }

    /// Checks that the input has ended, and gives the report.
    #[inline]
    pub(crate) fn finish(mut self, source: &mut dyn Source) -> Report {
        if !self.log.is_stopped()
            && let Err(problem) = source.end()
        {
            let draft = Draft::from(problem.clone());
            self.log.push(draft.at(source.offset()));
        }
        self.log.finish(&mut |offset| source.locate(offset.unwrap_or(0)))
    }

    #[inline]
    pub(super) fn has_values_left(&self) -> bool {
        self.values_left > 0
    }

    /// Counts a value for which [`has_values_left`](Self::has_values_left) has found room.
    #[inline]
    pub(super) fn count_value(&mut self) {
        self.values_left -= 1;
    }

    #[inline]
    pub(super) fn spend_values(&mut self, count: usize) -> bool {
        let Some(left) = self.values_left.checked_sub(count) else {
            self.values_left = 0;
            return self.stop(|options| {
                format!("the input has more than the limit of {} values (max_values)", options.max_values)
            });
        };
        self.values_left = left;
        true
    }

    #[inline]
    pub(crate) fn spend_memory(&mut self, bytes: usize) -> bool {
        self.memory = self.memory.saturating_add(bytes);
        self.memory <= self.options.max_memory
            || self.stop(|options| {
                let limit = words::size(options.max_memory);
                format!("the input needs more than the memory limit of {limit} (max_memory)")
            })
    }

    #[inline]
    pub(super) fn has_memory(&self, bytes: usize) -> bool {
        self.memory.saturating_add(bytes) <= self.options.max_memory
    }

    /// Whether the limits allow one more level of tables.
    #[inline]
    pub(super) fn can_descend(&self) -> bool {
        self.depth < self.options.max_depth && self.stack.used() <= self.options.max_stack
    }

    #[inline]
    pub(super) fn has_stack(&mut self) -> bool {
        self.stack.used() <= self.options.max_stack
            || self.stop(|options| words::too_much_stack(options.max_stack))
    }

    #[cold]
    pub(super) fn stop(&mut self, message: fn(&Options) -> String) -> bool {
        self.log.push(Draft::new(ProblemKind::Limit, message(&self.options)));
        false
    }
}

/// A source with the rules applied to it. A method that fails has logged why, and has moved past
/// the value.
pub struct Reader<'a> {
    pub(super) source: &'a mut dyn Source,
    pub(crate) state: &'a mut State,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(source: &'a mut dyn Source, state: &'a mut State) -> Self {
        Self { source, state }
    }

    /// Logs a problem with the scalar that was just taken.
    #[cold]
    pub(crate) fn refuse<T>(&mut self, draft: Draft) -> Option<T> {
        self.state.log.push(draft.at(self.source.offset()));
        None
    }

    /// Logs that the value just taken or announced is not what `shape` reads.
    #[cold]
    pub(super) fn wrong_type<T>(&mut self, found: Unexpected, shape: &Shape, mode: Mode) -> Option<T> {
        let mode = if self.state.options.is_from_script { mode.with(Mode::OF_SCRIPT) } else { mode };
        self.unexpected(found, &expected(shape, mode))
    }

    #[cold]
    pub(super) fn unexpected<T>(&mut self, found: Unexpected, expected: &str) -> Option<T> {
        let is_table = found.is_table();
        let role = if self.state.role == Role::Value { "" } else { " as the key" };
        let draft = found.into_draft(&format!("{expected}{role}"), self.state);
        self.refuse::<T>(draft);
        if is_table {
            self.skip();
        }
        None
    }

    /// Logs that a value breaks a rule, and says whether it is [kept](Options::keep_broken_values) all the same.
    #[cold]
    pub(crate) fn tolerate(&mut self, mut draft: Draft) -> bool {
        draft.problem.warning = self.state.options.keeps_broken_values;
        self.state.log.push(draft);
        self.state.options.keeps_broken_values
    }

    /// Takes the result of a user's conversion.
    pub(crate) fn accept<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.state.log.push(Draft::new(ProblemKind::Invalid, message))).ok()
    }

    /// Runs a `range` or `validate` attribute.
    #[inline]
    pub(crate) fn check(&mut self, check: Option<Check>, value: &dyn Any) -> bool {
        check.is_none_or(|check| self.run_check(check, value))
    }

    fn run_check(&mut self, check: Check, value: &dyn Any) -> bool {
        if !CAN_CATCH && self.may_miss_a_prototype() {
            return false;
        }
        let may_hold_broken_values = self.state.options.keeps_broken_values;
        match guarded(|| if may_hold_broken_values { without_a_panic(check, value) } else { check(value) }) {
            Ok(Ok(())) => true,
            Ok(Err(message)) => self.tolerate(Draft::new(ProblemKind::Invalid, message)),
            Err(missed) => {
                self.missed_a_prototype(missed);
                false
            }
        }
    }

    /// Whether the value just read may hold both prototypes and a dangling reference, on which a validator could
    /// panic.
    fn may_miss_a_prototype(&self) -> bool {
        let is_unsure =
            matches!(self.state.references, References::Collecting(_)) || self.has_reported_names();
        is_unsure
            && self.state.prototypes_depth != usize::MAX
            && self.state.depth <= self.state.prototypes_depth
    }

    /// Whether this pass reports each dangling reference where it stands, and has found something wrong.
    fn has_reported_names(&self) -> bool {
        matches!(self.state.references, References::Checking(_)) && self.state.log.mark().errors > 0
    }

    #[cold]
    fn missed_a_prototype(&mut self, missed: Report) {
        self.state.missed_a_prototype = true;
        if !self.has_reported_names() {
            missed.problems.into_iter().for_each(|problem| self.state.log.push(problem.into()));
        }
    }
}

/// Runs `check`, and turns a panic into an error. A validator may rely on the rules of its fields, which
/// `keep_broken_values` lets a value break.
fn without_a_panic(check: Check, value: &dyn Any) -> Result<(), String> {
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(|| check(value)))
        .unwrap_or_else(|_| Err("the validator of this value cannot check it".into()));
    #[cfg(not(feature = "std"))]
    check(value)
}

/// The accounting of limits for the fast path in `packed`, which must be able to undo an attempt.
#[cfg(feature = "packed")]
impl State {
    pub(super) fn spent(&self) -> [usize; 3] {
        [self.depth, self.values_left, self.memory]
    }

    pub(super) fn refund(&mut self, spent: [usize; 3]) {
        [self.depth, self.values_left, self.memory] = spent;
    }

    /// Goes `levels` tables deeper and counts their entries, if the limits allow it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn descend(&mut self, levels: usize, values: usize) -> bool {
        let (left, is_spent) = self.values_left.overflowing_sub(values);
        (self.depth, self.values_left) = (self.depth + levels, left);
        !is_spent && self.depth <= self.options.max_depth
    }
}
