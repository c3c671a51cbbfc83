//! A prototype that may become an example, once it is known to load.

use std::collections::BTreeSet;

use crate::sample::Sample;

/// A new prototype.
#[derive(Clone)]
pub(crate) struct Example {
    pub(crate) kind: usize,
    pub(crate) name: String,
    pub(crate) sample: Sample,
    /// The kinds whose examples must be loaded with it.
    pub(crate) needs: BTreeSet<usize>,
}

/// The example at `first`, and then those that it needs. It is `None` if any of them is missing.
pub(crate) fn with_needs(examples: &[Option<Example>], first: usize) -> Option<Vec<&Example>> {
    let (mut order, mut found) = (vec![first], Vec::new());
    while let Some(&next) = order.get(found.len()) {
        let example = examples[next].as_ref()?;
        order.extend(example.needs.iter().filter(|need| !order.contains(need)).collect::<Vec<_>>());
        found.push(example);
    }
    Some(found)
}

/// `PowerSource` as `power_source`, or with another character between the words.
pub(crate) fn lower_case_words(name: &str, between: char) -> String {
    let mut words = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        words.extend((c.is_uppercase() && before.is_lowercase()).then_some(between));
        words.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { between });
    }
    words
}
