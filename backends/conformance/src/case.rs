//! The suite as a list of inputs, for a tool that judges input but does not read it into a type.

use anno::shape::Shape;
use anno::{Path, ProblemKind, Value};

use crate::suite::{Expected, Subject, Suite};

/// One input for one type, and whether it reads with the default options.
#[derive(Clone, Debug)]
pub struct Case {
    name: &'static str,
    shape: &'static Shape,
    input: Value,
    problems: Vec<(Path, ProblemKind)>,
}

/// Every good and bad input of the suite. Later versions add cases.
///
/// ```
/// for case in anno::conformance::cases() {
///     let verdict = if case.is_good() { "accept" } else { "refuse" };
///     println!("{} must {verdict} {}", case.shape().name(), anno::json::to_string(case.input())?);
/// }
/// # Ok::<(), anno::Report>(())
/// ```
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    crate::cases::all(&mut cases);
    cases
}

impl Case {
    /// The rule that this case shows, in a few words. No two cases share a name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type that is read.
    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    /// The input, which every format can hold.
    pub fn input(&self) -> &Value {
        &self.input
    }

    /// Whether the input reads without a problem.
    pub fn is_good(&self) -> bool {
        self.problems.is_empty()
    }

    /// The path and kind of each problem of a bad input. Lists count from 0.
    pub fn problems(&self) -> &[(Path, ProblemKind)] {
        &self.problems
    }
}

impl Suite for Vec<Case> {
    fn reads<T: Subject>(&mut self, name: &'static str, input: Value, _: T) {
        self.refuses::<T>(name, input, &[]);
    }

    fn refuses<T: Subject>(&mut self, name: &'static str, input: Value, problems: Expected) {
        self.push(Case { name, shape: T::SHAPE, input, problems: parse(problems) });
    }
}

pub(crate) fn parse(problems: &[(&str, ProblemKind)]) -> Vec<(Path, ProblemKind)> {
    problems.iter().map(|&(path, kind)| (path.parse().expect("the suite's paths are valid"), kind)).collect()
}
