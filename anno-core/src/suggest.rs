//! Finds the word that a misspelling was meant to be.

/// The candidate that `word` was most likely meant to be, if any is close.
///
/// A difference in letter case is closest; the first of equally close candidates wins. Without the
/// `std` feature, only differences in case are found.
///
/// ```
/// assert_eq!(anno::suggest("helth", ["speed", "health"]), Some("health"));
/// assert_eq!(anno::suggest("colour", ["speed", "health"]), None);
/// ```
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut effort = EFFORT;
    suggest_within(word, candidates, &mut effort)
}

/// How many pairs of letters the suggestions of one report may compare. That takes a few seconds.
pub(crate) const EFFORT: usize = 400_000_000;

/// As [`suggest`], and subtracts its work from `effort`. It gives up when that runs out.
pub(crate) fn suggest_within<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    effort: &mut usize,
) -> Option<&'a str> {
    let letters = letter_counts(word);
    let mut most_edits = (word.len() / 3).clamp(1, 3);
    let mut best = None;
    for candidate in candidates {
        *effort = effort.checked_sub(1)?;
        if candidate.eq_ignore_ascii_case(word) {
            return Some(candidate);
        }
        // An edit changes at most two counts, which rules out most names cheaply.
        if most_edits == 0
            || candidate.len().abs_diff(word.len()) > most_edits
            || count_difference(&letters, &letter_counts(candidate)) > 2 * most_edits
        {
            continue;
        }
        let Some(left) = effort.checked_sub(word.len().saturating_mul(candidate.len())) else { break };
        *effort = left;
        let edits = edit_distance(word, candidate);
        if edits <= most_edits && edits < candidate.len().max(word.len()) {
            best = Some(candidate);
            most_edits = edits.saturating_sub(1);
        }
    }
    best
}

/// Whether `word` is `candidate` with one typo: a letter added, lost, changed or swapped, or the wrong case. Any two
/// very short words are that close, so those do not count.
pub(crate) fn is_one_typo_from(word: &str, candidate: &str) -> bool {
    let (a, b) = (word.as_bytes(), candidate.as_bytes());
    let is_same = |a: Option<&u8>, b: Option<&u8>| a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    // One typo leaves the first or the last letter alone, which rules out most words cheaply.
    word.eq_ignore_ascii_case(candidate)
        || (a.len().max(b.len()) > 2
            && a.len().abs_diff(b.len()) <= 1
            && (is_same(a.first(), b.first()) || is_same(a.last(), b.last()))
            && edit_distance(word, candidate) <= 1)
}

fn letter_counts(word: &str) -> [u8; 64] {
    let mut counts = [0_u8; 64];
    for byte in word.bytes().take(255).filter(u8::is_ascii) {
        counts[usize::from(byte.to_ascii_uppercase() % 64)] += 1;
    }
    counts
}

fn count_difference(a: &[u8; 64], b: &[u8; 64]) -> usize {
    a.iter().zip(b).map(|(a, b)| u16::from(a.abs_diff(*b))).sum::<u16>().into()
}

#[cfg(feature = "std")]
fn edit_distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())
}

#[cfg(not(feature = "std"))]
fn edit_distance(_: &str, _: &str) -> usize {
    usize::MAX
}
