//! Collects the problems of one read or link, and turns them into a [`Report`].
//!
//! A problem is logged with an empty path. Each table around it adds its key as the walk returns, so a walk with no
//! problem builds no path.

use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};
use core::cmp::Ordering;

use crate::path::Step;
use crate::shape::{Enum, Fields, FlagsShape, Layout};
use crate::suggest::{EFFORT, suggest, suggest_within};
use crate::{Position, Problem, ProblemKind, Report, Segment, words};

/// The valid names at a place, from which a suggestion is chosen.
#[derive(Clone)]
pub(crate) enum Choices {
    /// The keys of a struct, and its enum's tag.
    Keys(&'static Fields, Option<&'static str>),
    /// The keys of a tag and of its content.
    Pair([&'static str; 2]),
    Variants(&'static Enum),
    UnitVariants(&'static Enum),
    #[cfg_attr(not(feature = "bitflags"), expect(dead_code))]
    Flags(&'static FlagsShape),
    Prototypes(Arc<[Arc<str>]>),
}

impl Choices {
    pub(crate) fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        match self {
            Self::Keys(fields, tag) => Box::new(fields.known_keys(*tag).into_iter()),
            Self::Pair(keys) => Box::new(keys.iter().copied()),
            Self::Variants(choices) => Box::new(choices.variants().iter().map(|variant| variant.name())),
            Self::UnitVariants(choices) => Box::new(
                (choices.variants().iter())
                    .filter(|variant| variant.fields().layout() == Layout::Unit)
                    .map(|variant| variant.name()),
            ),
            Self::Flags(flags) => {
                Box::new(flags.flags().map(|(name, _)| name).filter(|name| !name.is_empty()))
            }
            Self::Prototypes(names) => Box::new(names.iter().map(|name| &**name)),
        }
    }

    pub(crate) fn listed(&self) -> String {
        words::one_of(self.names().map(words::quoted))
    }
}

/// A problem that is not in a report yet. Its path is backwards, since each table around it adds a step.
pub(crate) struct Draft {
    /// Boxed, since results that hold a draft are on the stack at every level.
    pub(crate) problem: Box<Problem>,
    /// Where the problem is in a text.
    pub(crate) offset: Option<usize>,
    /// For something repeated in a text, where it first stands.
    pub(crate) first_offset: Option<usize>,
    /// Whether this is about the key that says which variant a table is.
    pub(crate) picks_variant: bool,
    /// A wrong name and the right ones. The search for a suggestion is slow, so it waits until the problem
    /// is known to be kept.
    misspelt: Option<(String, Choices)>,
}

impl Draft {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Problem::new(kind, message).into()
    }

    pub(crate) fn at(mut self, offset: Option<usize>) -> Self {
        self.offset = offset;
        self
    }

    pub(crate) fn under(mut self, step: impl Into<Step>) -> Self {
        self.problem.path.steps.push(step.into());
        self
    }

    pub(crate) fn misspelt(mut self, word: &str, choices: Choices) -> Self {
        self.misspelt = Some((words::clip(word, LONGEST_NAME), choices));
        self
    }

    pub(crate) fn picking_variant(mut self) -> Self {
        self.picks_variant = true;
        self
    }

    /// Whether this will get a suggestion, and how many names were compared to find that out.
    pub(crate) fn is_near_miss(&self) -> (bool, usize) {
        let Some((word, choices)) = &self.misspelt else { return (self.problem.suggestion.is_some(), 0) };
        let mut tried = 0;
        (suggest(word, choices.names().inspect(|_| tried += 1)).is_some(), tried)
    }

    fn order(&self, other: &Self) -> Ordering {
        let (a, b) = (&self.problem, &other.problem);
        ((a.warning, self.offset).cmp(&(b.warning, other.offset)))
            .then_with(|| a.path.steps.iter().rev().cmp(b.path.steps.iter().rev()))
            .then_with(|| a.message.cmp(&b.message))
    }
}

impl From<Problem> for Draft {
    fn from(problem: Problem) -> Self {
        Self {
            problem: problem.into(),
            offset: None,
            first_offset: None,
            picks_variant: false,
            misspelt: None,
        }
    }
}

pub(crate) const DEFAULT_MAX_PROBLEMS: usize = 100;

/// A longer name is cut short in a path, so that a report cannot outgrow its input.
const LONGEST_NAME: usize = 512;

/// The state of a [`Log`] at one moment, to which it can be rewound.
#[derive(Clone, Copy)]
pub(crate) struct LogMark {
    pub(crate) len: usize,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
    /// How many of the warnings are [advice](Log::push_advice).
    pub(crate) advice: usize,
}

/// The problems so far. The counts include those that have been trimmed from `drafts`.
pub(crate) struct Log {
    drafts: Vec<Draft>,
    errors: usize,
    warnings: usize,
    advice: usize,
    /// How many errors, and how many warnings, the report may list.
    kept: usize,
    stopped: bool,
}

impl Log {
    pub(crate) const fn new(kept: usize) -> Self {
        Self { drafts: Vec::new(), errors: 0, warnings: 0, advice: 0, kept, stopped: false }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.drafts.len()
    }

    /// Whether a syntax error or a limit has ended the walk. That problem is the last one.
    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped
    }

    #[cold]
    pub(crate) fn push(&mut self, draft: Draft) {
        if self.stopped {
            return;
        }
        self.stopped = matches!(draft.problem.kind, ProblemKind::Syntax | ProblemKind::Limit);
        *if draft.problem.warning { &mut self.warnings } else { &mut self.errors } += 1;
        self.drafts.push(draft);
    }

    /// Logs a warning about input of which nothing was dropped. Unlike other warnings, it does not make an untagged
    /// enum try its next variant.
    #[cold]
    pub(crate) fn push_advice(&mut self, problem: Problem) {
        self.advice += usize::from(!self.stopped);
        self.push(Problem { warning: true, ..problem }.into());
    }

    /// Ends the walk with this problem, whatever its kind.
    #[cold]
    pub(crate) fn stop_at(&mut self, problem: &Problem, offset: usize) {
        self.push(Draft::from(problem.clone()).at(Some(offset)));
        self.stopped = true;
    }

    /// Gives the problem at index `from` a suggestion for `word`, if it is about the current entry and has none yet.
    pub(crate) fn suggest(&mut self, from: usize, word: &str, choices: Choices) {
        if let Some(draft) = self.drafts.get_mut(from).filter(|draft| draft.problem.path.is_empty()) {
            draft.misspelt.get_or_insert_with(|| (words::clip(word, LONGEST_NAME), choices));
        }
    }

    /// Replaces the first problem from index `from` on that is of the same kind as `better`.
    pub(crate) fn reword(&mut self, from: usize, better: Draft) {
        if let Some(draft) =
            self.drafts[from..].iter_mut().find(|draft| draft.problem.kind == better.problem.kind)
        {
            *draft = better.at(draft.offset);
        }
    }

    /// Places the problems from index `from` on inside the entry `segment`.
    #[cold]
    pub(crate) fn nest(&mut self, from: usize, segment: Segment<'_>, offset: Option<usize>) {
        for draft in &mut self.drafts[from..] {
            draft.offset = draft.offset.or(offset);
            draft.problem.path.steps.push(match segment {
                Segment::Name(name) => Step::Name(words::clip(name, LONGEST_NAME)),
                Segment::Index(index) => Step::Index(index),
            });
        }
    }

    /// Limits the memory that the problems of one container take. They begin at index `from`.
    pub(crate) fn trim(&mut self, from: usize) {
        if self.len() - from > self.kept.saturating_mul(4) {
            self.sort_and_truncate(from);
        }
    }

    /// Sorts the problems from index `from` on and drops all but the first `kept`, so that the order of the input
    /// does not decide which are listed.
    fn sort_and_truncate(&mut self, from: usize) {
        if !self.stopped {
            let mut tail = self.drafts.split_off(from);
            tail.sort_by(Draft::order);
            let warnings = tail.split_off(tail.partition_point(|draft| !draft.problem.warning));
            self.drafts.extend(tail.into_iter().take(self.kept));
            self.drafts.extend(warnings.into_iter().take(self.kept));
        }
    }

    /// Goes back to `mark`, and gives the problems since then that would have been kept.
    pub(crate) fn take_since(&mut self, mark: LogMark) -> Vec<Draft> {
        if self.len() - mark.len > self.kept {
            self.sort_and_truncate(mark.len);
        }
        let drafts = self.drafts.split_off(mark.len);
        self.rewind(mark);
        drafts
    }

    #[inline]
    pub(crate) fn mark(&self) -> LogMark {
        LogMark { len: self.len(), errors: self.errors, warnings: self.warnings, advice: self.advice }
    }

    pub(crate) fn rewind(&mut self, mark: LogMark) {
        self.drafts.truncate(mark.len);
        (self.errors, self.warnings, self.advice) = (mark.errors, mark.warnings, mark.advice);
    }

    #[inline]
    pub(crate) fn finish(self, locate: &mut dyn FnMut(Option<usize>) -> Option<Position>) -> Report {
        if self.drafts.is_empty() { Report::default() } else { self.into_report(locate) }
    }

    #[cold]
    fn into_report(mut self, locate: &mut dyn FnMut(Option<usize>) -> Option<Position>) -> Report {
        if self.stopped {
            // Earlier problems may be from a variant that was only being tried, so only the last is reported.
            self.drafts.drain(..self.len() - 1);
            (self.errors, self.warnings) = (1, 0);
        }
        self.sort_and_truncate(0);
        let mut effort = EFFORT;
        let problems = self.drafts.into_iter().map(|draft| {
            let mut problem = *draft.problem;
            problem.path.steps.reverse();
            problem.position = locate(draft.offset);
            problem.first_position = draft.first_offset.and_then(|offset| locate(Some(offset))).map(Box::new);
            if let Some((word, choices)) = &draft.misspelt {
                problem.suggestion = suggest_within(word, choices.names(), &mut effort).map(String::from);
                if problem.suggestion.is_none() && problem.kind == ProblemKind::UnknownName {
                    problem.message += &format!("; expected {}", choices.listed());
                }
            }
            problem
        });
        Report { problems: problems.collect(), errors: self.errors, warnings: self.warnings }
    }
}

impl From<Draft> for Report {
    fn from(draft: Draft) -> Self {
        let mut log = Log::new(1);
        log.push(draft);
        log.finish(&mut |_| None)
    }
}
