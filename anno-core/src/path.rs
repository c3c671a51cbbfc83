//! Paths such as `machine.press.collision[0]`, which say where a value is inside another: their steps, printing and
//! parsing.

use alloc::{string::String, vec::Vec};
use core::fmt;

/// One step of a [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment<'a> {
    /// A position in a list, or a map's integer key.
    Index(i64),
    /// A field's key, or a map's text key.
    Name(&'a str),
}

impl Segment<'_> {
    pub(crate) fn position(index: usize) -> Self {
        Self::Index(index.try_into().unwrap_or(i64::MAX))
    }
}

impl<'a> From<&'a str> for Segment<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

/// A [`Segment`] that owns its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    Index(i64),
    Name(String),
}

impl Step {
    pub(crate) fn segment(&self) -> Segment<'_> {
        match self {
            Self::Index(index) => Segment::Index(*index),
            Self::Name(name) => Segment::Name(name),
        }
    }
}

impl From<Segment<'_>> for Step {
    fn from(segment: Segment<'_>) -> Self {
        match segment {
            Segment::Index(index) => Self::Index(index),
            Segment::Name(name) => Self::Name(name.into()),
        }
    }
}

/// Where a value is inside another, such as `machine.press.collision[0].mask`.
///
/// A name that is not a plain word stands in quotes: `item["iron plate"]`.
///
/// ```
/// use anno::{Path, Segment};
///
/// let path: Path = r#"item["iron plate"].tags[0]"#.parse()?;
/// assert_eq!(path.segments().nth(1), Some(Segment::Name("iron plate")));
/// assert_eq!(path.to_string(), r#"item["iron plate"].tags[0]"#);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path {
    pub(crate) steps: Vec<Step>,
}

impl Path {
    /// The steps from the root.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Segment<'_>> + ExactSizeIterator + Clone {
        self.steps.iter().map(Step::segment)
    }

    /// Whether this is the root itself.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Goes one step further in.
    pub fn push(&mut self, segment: Segment<'_>) {
        self.steps.push(segment.into());
    }
}

impl<'a> FromIterator<Segment<'a>> for Path {
    fn from_iter<I: IntoIterator<Item = Segment<'a>>>(segments: I) -> Self {
        Self { steps: segments.into_iter().map(Step::from).collect() }
    }
}

fn is_plain_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.segments().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Name(name) if !is_plain_word(name) => write!(f, "[{name:?}]")?,
                Segment::Name(name) if position == 0 => f.write_str(name)?,
                Segment::Name(name) => write!(f, ".{name}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Path {
    /// Reads what `Display` writes. The error is the rest of `text` from the first step that is wrong.
    pub(crate) fn parse(text: &str) -> Result<Self, &str> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (step, after) = first_step(rest, steps.is_empty()).ok_or(rest)?;
            steps.push(step);
            rest = after;
        }
        Ok(Self { steps })
    }
}

fn first_step(text: &str, at_start: bool) -> Option<(Step, &str)> {
    if let Some(inside) = text.strip_prefix('[') {
        let (step, rest) = match inside.chars().next()? {
            quote @ ('"' | '\'') => unquote(&inside[1..], quote)?,
            _ => {
                let (digits, rest) = inside.split_at(inside.find(']')?);
                (Step::Index(digits.trim().parse().ok()?), rest)
            }
        };
        return Some((step, rest.strip_prefix(']')?));
    }
    let text = if at_start { text } else { text.strip_prefix('.')? };
    let (name, rest) = text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (Step::Name(name.into()), rest))
}

/// Undoes the escapes of `{:?}`, up to the closing quote.
fn unquote(text: &str, quote: char) -> Option<(Step, &str)> {
    let (mut name, mut chars) = (String::new(), text.chars());
    loop {
        name.push(match chars.next()? {
            c if c == quote => return Some((Step::Name(name), chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (hex, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
                    chars = rest.chars();
                    char::from_u32(u32::from_str_radix(hex, 16).ok()?)?
                }
                c @ ('\\' | '"' | '\'') => c,
                _ => return None,
            },
            c => c,
        });
    }
}
