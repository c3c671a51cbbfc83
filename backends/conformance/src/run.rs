//! Runs the suite on a backend, and collects the cases that fail.

use std::fmt;

use anno::{Loaded, Options, Path, ProblemKind, Reflect, Report, Segment, Value};

use crate::case::parse;
use crate::suite::{Expected, Subject, Suite};

/// A format under test.
pub trait Backend {
    /// What the format writes and reads, such as bytes.
    type Data;

    /// The number of a list's first item in paths.
    const FIRST_INDEX: i64 = 0;

    /// Writes `value`.
    fn write<T: Reflect>(&self, value: &T) -> Result<Self::Data, Report>;

    /// Reads a `T` from what [`write`](Self::write) made of this or any other type.
    fn read<T: Reflect>(&self, data: &Self::Data, options: &Options) -> Result<Loaded<T>, Report>;
}

/// Runs the whole suite on `backend`, and gives every case that it fails.
pub fn check<B: Backend>(backend: &B) -> Result<(), Failures> {
    let mut run = Run { backend, failures: Vec::new() };
    crate::cases::all(&mut run);
    if run.failures.is_empty() { Ok(()) } else { Err(Failures(run.failures)) }
}

/// The cases that a backend fails. It displays one a line, with what happened instead.
pub struct Failures(Vec<(&'static str, String)>);

impl Failures {
    /// The name of each failed case.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|&(name, _)| name)
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the backend fails {} of the conformance cases:", self.0.len())?;
        self.0.iter().try_for_each(|(name, what)| write!(f, "\n  {name}: {what}"))
    }
}

/// The same as `Display`, because `unwrap` prints this.
impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failures {}

struct Run<'a, B> {
    backend: &'a B,
    failures: Vec<(&'static str, String)>,
}

type Outcome = Result<(), String>;

impl<B: Backend> Run<'_, B> {
    fn record(&mut self, name: &'static str, outcome: Outcome) {
        self.failures.extend(outcome.err().map(|what| (name, what)));
    }

    fn write<T: Subject>(&self, value: &T) -> Result<B::Data, String> {
        self.backend.write(value).map_err(|report| format!("writing {value:?} failed: {report}"))
    }

    /// Writes `from`, and expects that to read as `to`.
    fn converts<F: Subject, T: Subject>(&self, from: &F, to: &T) -> Outcome {
        match self.backend.read::<T>(&self.write(from)?, &Options::new()) {
            Ok(loaded) if loaded.value == *to => Ok(()),
            Ok(loaded) => Err(format!("{from:?} read back as {:?}, not {to:?}", loaded.value)),
            Err(report) => Err(format!("{from:?} did not read back: {report}")),
        }
    }
}

fn compare(report: &Report, expected: &[(&str, ProblemKind)], first_index: i64) -> Outcome {
    let shift = |path: Path| -> Path {
        (path.segments())
            .map(|segment| match segment {
                Segment::Index(index) => Segment::Index(index + first_index),
                name => name,
            })
            .collect()
    };
    let mut expected: Vec<_> = parse(expected).into_iter().map(|(path, kind)| (shift(path), kind)).collect();
    let mut found: Vec<_> =
        report.problems().iter().map(|problem| (problem.path().clone(), problem.kind())).collect();
    // A text reports in the order of its lines, and other formats in that of the paths.
    expected.sort_by(|a, b| a.0.cmp(&b.0));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    if found == expected { Ok(()) } else { Err(format!("expected {expected:?}, found {found:?}: {report}")) }
}

impl<B: Backend> Suite for Run<'_, B> {
    fn reads<T: Subject>(&mut self, name: &'static str, input: Value, value: T) {
        self.record(name, self.converts(&input, &value).and_then(|()| self.converts(&value, &value)));
    }

    fn writes<T: Subject>(&mut self, name: &'static str, input: Value, value: T) {
        match self.converts(&value, &input) {
            Ok(()) => self.reads(name, input, value),
            failed => self.record(name, failed),
        }
    }

    fn refuses<T: Subject>(&mut self, name: &'static str, input: Value, problems: Expected) {
        self.reports::<T>(name, Options::new(), input, problems);
    }

    fn reports<T: Subject>(
        &mut self,
        name: &'static str,
        options: Options,
        input: Value,
        problems: Expected,
    ) {
        let outcome = self.write(&input).and_then(|data| {
            let read = self.backend.read::<T>(&data, &options);
            compare(&read.map_or_else(|report| report, |loaded| loaded.warnings), problems, B::FIRST_INDEX)
        });
        self.record(name, outcome);
    }

    fn keeps<T: Subject>(&mut self, name: &'static str, value: T) {
        self.record(name, self.converts(&value, &value));
    }

    fn keeps_or_cannot_write<T: Subject>(&mut self, name: &'static str, value: T, path: &'static str) {
        match self.backend.write(&value) {
            Ok(_) => self.keeps(name, value),
            Err(_) => self.cannot_write(name, value, path),
        }
    }

    fn cannot_write<T: Subject>(&mut self, name: &'static str, value: T, path: &'static str) {
        let outcome = match self.backend.write(&value) {
            Ok(_) => Err(format!("{value:?} was written, though it cannot read back")),
            Err(report) => compare(&report, &[(path, ProblemKind::Unwritable)], B::FIRST_INDEX),
        };
        self.record(name, outcome);
    }
}
