//! Puts examples through the game's own reader and rules, and drops those that would not load.

use std::collections::{BTreeMap, BTreeSet};

use anno_core::outline::KindOutline;
use anno_core::value::Key;
use anno_core::{Path, Segment, Value};

use crate::candidate::{Example, with_needs};

/// Rules run only on data that reads, and the findings that are kept are limited. So there are several rounds.
const MOST_ROUNDS: usize = 12;
/// How many examples may be tried one by one. Each try reads all of the game's data.
const MOST_TRIED_ALONE: usize = 64;

pub(crate) struct Trial<'a> {
    pub(crate) kinds: &'a [KindOutline<'a>],
    /// The game's data, to which examples are added for a moment.
    pub(crate) data: Value,
    pub(crate) check: &'a dyn Fn(&Value) -> Vec<Path>,
    /// The faults of the data with no example in it, once they have been needed.
    pub(crate) known: Option<BTreeSet<String>>,
}

impl Trial<'_> {
    /// Leaves only the examples that load. The first are those of the kinds, which the others may need.
    pub(crate) fn sift(&mut self, examples: &mut [Option<Example>]) {
        for _ in 0..MOST_ROUNDS {
            let whole: Vec<_> =
                (0..examples.len()).map(|index| with_needs(examples, index).is_some()).collect();
            examples.iter_mut().zip(whole).for_each(|(example, is_whole)| _ = example.take_if(|_| !is_whole));
            let all: Vec<_> = examples.iter().flatten().collect();
            if all.is_empty() {
                return;
            }
            let faults = self.faults_with(&all);
            let beginnings: BTreeSet<String> =
                faults.iter().flat_map(|path| self.prototype_of(path)).collect();
            let is_named = |example: &mut Example| beginnings.contains(&self.path_of(example).to_string());
            if examples.iter_mut().filter_map(|example| example.take_if(is_named)).count() == 0 {
                return self.sift_one_by_one(examples, &faults);
            }
        }
        examples.fill_with(|| None);
    }

    /// For faults that name no example, such as a limit on the number of prototypes.
    fn sift_one_by_one(&mut self, examples: &mut [Option<Example>], faults: &[Path]) {
        if faults.is_empty() {
            return;
        }
        let known = self.known.take();
        let known = known.unwrap_or_else(|| self.faults_with(&[]).iter().map(Path::to_string).collect());
        self.known = Some(known.clone());
        let are_known = |faults: &[Path]| faults.iter().all(|fault| known.contains(&fault.to_string()));
        if are_known(faults) {
            return;
        }
        let present: Vec<_> = (0..examples.len()).filter(|&index| examples[index].is_some()).collect();
        for (tried, index) in present.into_iter().enumerate() {
            let together = with_needs(examples, index).filter(|_| tried < MOST_TRIED_ALONE);
            if !together.is_some_and(|together| are_known(&self.faults_with(&together))) {
                examples[index] = None;
            }
        }
    }

    fn path_of(&self, example: &Example) -> Path {
        let keys = self.kinds[example.kind].path.iter().map(|entry| entry.names.written);
        keys.chain([example.name.as_str()]).map(Segment::Name).collect()
    }

    /// The beginnings of `path` that are short enough to be a prototype's.
    fn prototype_of(&self, path: &Path) -> Vec<String> {
        let longest = self.kinds.iter().map(|kind| kind.path.len() + 1).max().unwrap_or(0);
        (1..=longest).map(|len| path.segments().take(len).collect::<Path>().to_string()).collect()
    }

    fn faults_with(&mut self, examples: &[&Example]) -> Vec<Path> {
        let mut replaced = Vec::new();
        for example in examples {
            if let Some(table) = table_mut(&self.kinds[example.kind], &mut self.data) {
                replaced
                    .push((example, table.insert(example.name.as_str().into(), example.sample.to_value())));
            }
        }
        let faults = (self.check)(&self.data);
        for (example, old) in replaced.into_iter().rev() {
            let Some(table) = table_mut(&self.kinds[example.kind], &mut self.data) else { continue };
            table.remove(example.name.as_str());
            table.extend(old.map(|old| (example.name.as_str().into(), old)));
        }
        faults
    }
}

/// The prototypes of a kind. This makes the tables on the way.
fn table_mut<'a>(kind: &KindOutline<'_>, data: &'a mut Value) -> Option<&'a mut BTreeMap<Key, Value>> {
    let Value::Map(root) = data else { return None };
    kind.path.iter().try_fold(root, |table, entry| {
        match table.entry(entry.names.written.into()).or_insert_with(|| BTreeMap::new().into()) {
            Value::Map(inner) => Some(inner),
            _ => None,
        }
    })
}
