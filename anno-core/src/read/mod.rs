//! The one reading driver. A backend presents its input as a [`Source`], and [`from_source`] applies
//! every rule to it: required fields, unknown keys, unions, limits, paths and suggestions.

mod choice;
mod compound;
mod expect;
mod fields;
mod list;
mod map;
pub(crate) mod number;
mod prototypes;
mod reader;
mod scalar;
mod slots;
mod source;
mod table;
mod value;

pub(crate) use choice::Peek;
#[doc(hidden)]
pub use compound::read_compound;
pub(crate) use expect::newtype_mode;
pub(crate) use fields::Context;
pub(crate) use list::ListBuilder;
pub(crate) use map::key_from_segment;
pub(crate) use prototypes::References;
#[doc(hidden)]
pub use reader::Reader;
pub(crate) use reader::State;
#[doc(hidden)]
pub use scalar::read_text;
#[doc(hidden)]
pub use slots::{Driver, Frame, Slot, Target};
pub use source::{Cursor, Order, Source, Token};

use crate::erased::Dynamic;
use crate::link::{Directory, link_counting_from};
#[doc(hidden)]
pub use crate::shape::Mode;
use crate::shape::Shape;
use crate::{Options, ProblemKind, Reflect, Report};

/// A value that was read, and what its input should still mend.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The value.
    pub value: T,
    /// Unknown keys, where [`Options::unknown_keys`] made them warnings.
    pub warnings: Report,
}

/// Reads a `T` from a backend's input.
///
/// ```
/// use anno::read::{Token, from_source};
///
/// // A scalar token is the smallest source.
/// assert_eq!(from_source::<u8>(&mut Token::Int(7), &Default::default())?.value, 7);
/// # Ok::<(), anno::Report>(())
/// ```
pub fn from_source<T: Reflect>(source: &mut dyn Source, options: &Options) -> Result<Loaded<T>, Report> {
    let mut root = None::<T>;
    let warnings = run(source, options, T::SHAPE, &mut root);
    match root {
        Some(value) if warnings.error_count() == 0 => Ok(Loaded { value, warnings }),
        _ => Err(warnings),
    }
}

/// Where the result goes, with its type erased so that [`run`] is compiled once.
trait Root {
    fn read(&mut self, reader: &mut Reader<'_>);
    fn value(&mut self) -> Option<&mut dyn Dynamic>;
}

impl<T: Reflect> Root for Option<T> {
    fn read(&mut self, reader: &mut Reader<'_>) {
        *self = None;
        *self = T::__read(reader, Mode::PLAIN);
    }

    fn value(&mut self) -> Option<&mut dyn Dynamic> {
        self.as_mut().map(|value| value as _)
    }
}

fn run(source: &mut dyn Source, options: &Options, shape: &'static Shape, root: &mut dyn Root) -> Report {
    let start = source.mark();
    let pass = |source: &mut dyn Source, root: &mut dyn Root, references: References| {
        source.rewind(start);
        let mut state = State::new(options);
        state.references = references;
        root.read(&mut Reader::new(source, &mut state));
        (core::mem::take(&mut state.references), state.finish(source))
    };
    let stopped_by = |report: &Report, kind| report.problems().iter().any(|problem| problem.kind == kind);

    let (_, mut report) = pass(source, root, References::Unchecked);
    // Which entry meets a limit depends on the order, which must not be a hash table's.
    if stopped_by(&report, ProblemKind::Limit) && source.sort_everything() {
        (_, report) = pass(source, root, References::Unchecked);
    }
    if !options.link || stopped_by(&report, ProblemKind::Limit) || stopped_by(&report, ProblemKind::Syntax) {
        return report;
    }
    let value = root.value().filter(|_| report.error_count() == 0);
    let unlinked =
        match value.map(|value| link_counting_from(value, source.first_index(), options.max_problems)) {
            Some(Ok(())) => return report,
            Some(Err(unlinked)) => Some(unlinked),
            None => None,
        };

    // There may be no value to link, so learn the names from the input and check it against them.
    let (names, _) = pass(source, root, References::Collecting(Default::default()));
    let directory = Directory::of_input(shape, names.into_tables());
    let (_, checked) = pass(source, root, References::Checking(directory.into()));
    // A reference that is not in the input, such as a default, is known to the linker alone.
    unlinked.filter(|unlinked| unlinked.error_count() > checked.error_count()).unwrap_or(checked)
}
