//! The parts of a string pattern that stand for one byte: a literal, `.`, `%a` or `[a-z]`.
//!
//! Letters and digits are those of ASCII, whatever the C locale says.

/// The letters that name a class after `%`. Their capitals name its opposite.
const NAMES: &[u8] = b"acdglpsuwxz";

/// For each byte, a bit for each named class that holds it. The opposites are in the upper half.
static CLASSES_OF_BYTE: [u32; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 256 * NAMES.len() {
        let (byte, name) = ((index / NAMES.len()) as u8, index % NAMES.len());
        let is_member = match NAMES[name] {
            b'a' => byte.is_ascii_alphabetic(),
            b'c' => byte.is_ascii_control(),
            b'd' => byte.is_ascii_digit(),
            b'g' => byte.is_ascii_graphic(),
            b'l' => byte.is_ascii_lowercase(),
            b'p' => byte.is_ascii_punctuation(),
            b's' => byte.is_ascii_whitespace() || byte == 0x0B,
            b'u' => byte.is_ascii_uppercase(),
            b'w' => byte.is_ascii_alphanumeric(),
            b'x' => byte.is_ascii_hexdigit(),
            _ => byte == 0,
        };
        table[byte as usize] |= 1 << (name + if is_member { 0 } else { 16 });
        index += 1;
    }
    table
};

/// For each byte after a `%`, the bit of the class that it names, or 0.
static CLASS_OF_NAME: [u32; 256] = {
    let (mut table, mut name) = ([0; 256], 0);
    while name < NAMES.len() {
        table[NAMES[name] as usize] = 1 << name;
        table[NAMES[name].to_ascii_uppercase() as usize] = 1 << (name + 16);
        name += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) enum Class<'a> {
    Byte(u8),
    /// Any byte that has one of these bits in [`CLASSES_OF_BYTE`].
    Named(u32),
    /// What stands between the brackets.
    Set(&'a [u8]),
}

impl<'a> Class<'a> {
    /// The class that `pattern` starts with, and its length there. The error is in Lua's words.
    #[inline(always)]
    pub(super) fn parse(pattern: &'a [u8]) -> Result<(Self, usize), &'static str> {
        match *pattern {
            [b'%', name, ..] => Ok((Self::escaped(name), 2)),
            [] | [b'%'] => Err("malformed pattern (ends with '%')"),
            [b'[', ref inside @ ..] => {
                let length = length_of_set(inside).ok_or("malformed pattern (missing ']')")?;
                Ok((Self::Set(&inside[..length]), length + 2))
            }
            [b'.', ..] => Ok((Self::Named(u32::MAX), 1)),
            [byte, ..] => Ok((Self::Byte(byte), 1)),
        }
    }

    #[inline(always)]
    fn escaped(name: u8) -> Self {
        match CLASS_OF_NAME[usize::from(name)] {
            0 => Self::Byte(name),
            bit => Self::Named(bit),
        }
    }

    #[inline(always)]
    pub(super) fn has(self, byte: u8) -> bool {
        match self {
            Self::Byte(only) => only == byte,
            Self::Named(bits) => CLASSES_OF_BYTE[usize::from(byte)] & bits != 0,
            Self::Set([b'^', members @ ..]) => !is_member(members, byte),
            Self::Set(members) => is_member(members, byte),
        }
    }

    /// How many of the matcher's steps it takes to test a byte.
    #[inline(always)]
    pub(super) fn steps(self) -> usize {
        if let Self::Set(members) = self { 1 + members.len() } else { 1 }
    }
}

/// How many bytes come before the closing bracket.
fn length_of_set(inside: &[u8]) -> Option<usize> {
    // The first member may be `]`.
    let mut length = usize::from(inside.first() == Some(&b'^'));
    loop {
        length += if *inside.get(length)? == b'%' { 2 } else { 1 };
        if inside.get(length) == Some(&b']') {
            return Some(length);
        }
    }
}

fn is_member(mut members: &[u8], byte: u8) -> bool {
    loop {
        let is_found;
        (is_found, members) = match *members {
            [] => return false,
            [b'%', name, ref rest @ ..] => (Class::escaped(name).has(byte), rest),
            // After a range that ends in `%`, Lua takes the closing bracket for the escaped character.
            [b'%'] => return byte == b']',
            [low, b'-', high, ref rest @ ..] => ((low..=high).contains(&byte), rest),
            [only, ref rest @ ..] => (only == byte, rest),
        };
        if is_found {
            return true;
        }
    }
}
