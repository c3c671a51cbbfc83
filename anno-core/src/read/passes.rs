//! Runs a whole read, in one pass over the input if it has no problem.
//!
//! A read that fails has no value to link. To report dangling references all the same, one pass collects the
//! prototypes' names, and another checks each reference against them.

use alloc::{boxed::Box, vec::Vec};

use super::linker::link_counting_from;
use super::{Reader, References, Source, State};
use crate::erased::Dynamic;
use crate::link::{CAN_CATCH, Directory, NameTable};
use crate::shape::{HolderTypes, Kind, Mode, Shape};
use crate::{Options, ProblemKind, Reflect, Report};

/// Where the result goes, with its type erased so that [`run`] is compiled once.
pub(super) trait Root {
    fn read(&mut self, reader: &mut Reader<'_>);
    fn value(&mut self) -> Option<&mut dyn Dynamic>;
}

impl<T: Reflect> Root for Option<T> {
    #[inline]
    fn read(&mut self, reader: &mut Reader<'_>) {
        *self = None;
        #[cfg(feature = "packed")]
        if reader.try_packed(T::SHAPE, &mut |unpacker, op| {
            *self = T::__unpack(unpacker, op);
            self.is_some()
        }) {
            return;
        }
        *self = T::__read(reader, Mode::PLAIN);
    }

    #[inline]
    fn value(&mut self) -> Option<&mut dyn Dynamic> {
        self.as_mut().map(|value| value as _)
    }
}

struct Passes<'a> {
    source: &'a mut dyn Source,
    start: usize,
    options: &'a Options,
    root: &'a mut dyn Root,
}

/// The outcome of one pass over the input.
struct Pass {
    report: Report,
    references: References,
    /// Whether a validator looked for a prototype that is not there.
    missed_a_prototype: bool,
}

pub(super) fn run(
    source: &mut dyn Source,
    options: &Options,
    shape: &'static Shape,
    root: &mut dyn Root,
) -> Report {
    let mut passes = Passes { start: source.mark(), source, options, root };
    // Where a panic cannot be caught, the names must be checked before a validator follows them.
    if !CAN_CATCH && options.link && validates(shape, |shape| matches!(shape.kind(), Kind::Prototypes(_))) {
        return passes.read_against_names(shape, None, None);
    }
    // Collecting the names costs little, and saves a pass after a failure. It is done only for a tree, since it would
    // turn off the fast path for packed bytes.
    let collects = CAN_CATCH && options.link && passes.source.is_tree();
    let Pass { report, references, missed_a_prototype } =
        passes.first(if collects { collecting } else { || References::Unchecked });
    let names = collects.then(|| references.into_tables());
    if is_cut_short(&report) || !(options.link || missed_a_prototype) {
        return report;
    }
    match passes.link(&report) {
        // The validators saw a union of references before it had its right variant.
        Some(Ok(true)) if validates(shape, |shape| shape.reference_targets().len() > 1) => {
            passes.read_against_names(shape, names, None)
        }
        Some(Ok(_)) => report,
        outcome => passes.read_against_names(shape, names, outcome.and_then(Result::err)),
    }
}

impl Passes<'_> {
    fn read(&mut self, references: References) -> Pass {
        self.source.rewind(self.start);
        let mut state = State::new(self.options);
        state.references = references;
        self.root.read(&mut Reader::new(self.source, &mut state));
        Pass {
            references: core::mem::take(&mut state.references),
            missed_a_prototype: state.missed_a_prototype,
            report: state.finish(self.source),
        }
    }

    fn first(&mut self, references: fn() -> References) -> Pass {
        let pass = self.read(references());
        // Which entry passes a limit depends on the order of reading, which must not be a hash table's.
        if has(&pass.report, ProblemKind::Limit) && self.source.sort_everything() {
            return self.read(references());
        }
        pass
    }

    /// Links the value, if that is wanted and the pass that gave `report` was good.
    fn link(&mut self, report: &Report) -> Option<Result<bool, Report>> {
        let value = self.root.value().filter(|_| self.options.link && report.error_count() == 0)?;
        Some(link_counting_from(value, self.source.first_index(), self.options.max_problems))
    }

    /// Reads the input again, and checks each reference against `names`. If those are not given, a pass collects them
    /// first. This works without a value, and gives each dangling reference its path as it was typed.
    fn read_against_names(
        &mut self,
        shape: &'static Shape,
        names: Option<Vec<NameTable>>,
        unlinked: Option<Report>,
    ) -> Report {
        let names = match names {
            Some(names) => names,
            None => match self.first(collecting) {
                Pass { report, .. } if is_cut_short(&report) => return report,
                Pass { references, .. } => references.into_tables(),
            },
        };
        let directory = Directory::of_input(shape, names);
        let checked = self.read(References::Checking(Box::new(directory))).report;
        // A reference that is not in the input, such as a default, is known to the linker alone.
        let unlinked = unlinked.or_else(|| self.link(&checked)?.err());
        unlinked.filter(|unlinked| unlinked.error_count() > checked.error_count()).unwrap_or(checked)
    }
}

fn collecting() -> References {
    References::Collecting(Vec::new())
}

fn has(report: &Report, kind: ProblemKind) -> bool {
    report.problems().iter().any(|problem| problem.kind == kind)
}

fn is_cut_short(report: &Report) -> bool {
    has(report, ProblemKind::Limit) || has(report, ProblemKind::Syntax)
}

/// Whether some validator under `root` is shown a value that can hold a `wanted` one.
fn validates(root: &'static Shape, wanted: fn(&'static Shape) -> bool) -> bool {
    let holders = HolderTypes::new(root, wanted);
    root.reachable().into_iter().any(|shape| {
        (shape.is_validated() && holders.includes(shape))
            || shape.all_fields().any(|field| field.is_validated() && holders.includes(field.shape()))
    })
}
