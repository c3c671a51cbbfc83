//! The phrases that messages share, and the clipping and escaping of a user's text in them.

use alloc::{format, string::String, vec::Vec};

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "1 to 3 items", "at least 1 item" or "exactly 2 items".
pub(crate) fn lengths(min: usize, max: Option<usize>, noun: &str) -> String {
    match (min, max) {
        (_, None) => format!("at least {}", count(min, noun)),
        (_, Some(max)) if min == max => format!("exactly {}", count(max, noun)),
        (0, Some(max)) => format!("at most {}", count(max, noun)),
        (_, Some(max)) => format!("{min} to {}", count(max, noun)),
    }
}

/// The start of a text that may be huge.
pub fn clip(text: &str, bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(bytes)) {
        (all, "") => all.into(),
        (start, _) => format!("{start}…"),
    }
}

/// A user's text in quotes, shortened and escaped.
pub fn quoted(text: &str) -> String {
    format!("{:?}", clip(text, 80))
}

/// "a, b or c", cut short when there are many.
pub fn one_of(choices: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 16;
    let mut choices: Vec<String> = choices.into_iter().collect();
    if choices.len() > SHOWN + 1 {
        let more = choices.drain(SHOWN..).count();
        choices.push(format!("one of {more} more"));
    }
    match choices.split_last() {
        None => "nothing".into(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
    }
}

/// Past this many kinds, a message names their family instead.
pub(crate) const MOST_KINDS_LISTED: usize = 5;

/// "the Entity family", or "the Item or Fluid family".
pub(crate) fn families<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    format!("the {} family", one_of(names.into_iter().map(String::from)))
}

/// "1 GiB", "64 KiB" or "1000 bytes".
pub fn size(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.iter().find(|(shift, _)| bytes != 0 && bytes.trailing_zeros() >= *shift) {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => count(bytes, "byte"),
    }
}

pub(crate) fn too_deep(levels: usize) -> String {
    format!("this is nested deeper than the limit of {} (max_depth)", count(levels, "level"))
}

pub(crate) fn too_much_stack(bytes: usize) -> String {
    format!("this is nested so deeply that it passes the stack limit of {} (max_stack)", size(bytes))
}

/// Escapes what a terminal would act on, such as escape codes and changes of direction.
pub fn printable(text: String) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text;
    }
    let mut safe = String::new();
    for c in text.chars() {
        if acts(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// A key that sorts names without regard to letter case, and runs of digits by their value.
pub fn natural(name: &str) -> Vec<(char, usize, String)> {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let part = |run: &[char]| match run {
        [letter] if !letter.is_ascii_digit() => (*letter, 0, String::new()),
        digits => {
            let number: String = digits.iter().skip_while(|digit| **digit == '0').collect();
            ('0', number.len(), number)
        }
    };
    letters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(part).collect()
}
