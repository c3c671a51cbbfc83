//! The writer's output. Tokens are gathered in a small buffer, where each costs one bounds check, and then appended
//! to a `String`.

use crate::text::special_bytes;

const CAPACITY: usize = 1024;

/// The room that any one write of a short token may use.
const ROOM: usize = 96;

/// The longest string that fits in [`ROOM`] with its punctuation.
const SHORT: usize = ROOM - 8;

pub(crate) struct Output {
    text: String,
    /// It is only flushed between tokens, so it never ends inside a character.
    buffer: [u8; CAPACITY + ROOM],
    len: usize,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self { text: String::new(), buffer: [0; _], len: 0 }
    }

    pub(crate) fn finish(mut self) -> String {
        self.flush();
        self.text
    }

    #[inline(never)]
    fn flush(&mut self) {
        let buffered = &self.buffer[..std::mem::take(&mut self.len)];
        self.text.push_str(str::from_utf8(buffered).expect("tokens are written whole"));
    }

    /// Lends `write` the next [`ROOM`] bytes of the buffer. It returns how many of them it has used.
    #[inline(always)]
    fn write(&mut self, write: impl FnOnce(&mut [u8; ROOM]) -> usize) {
        let mut len = self.len;
        if len > CAPACITY {
            self.flush();
            len = 0;
        }
        let room = self.buffer[len..].first_chunk_mut().expect("the buffer has room past its capacity");
        self.len = len + write(room);
    }

    #[inline(always)]
    pub(crate) fn ascii<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.write(
            #[inline(always)]
            |room| {
                room[..N].copy_from_slice(bytes);
                N
            },
        );
    }

    pub(crate) fn raw(&mut self, text: &str) {
        if text.len() > SHORT {
            self.flush();
            return self.text.push_str(text);
        }
        self.write(
            #[inline(always)]
            |room| {
                room[..text.len()].copy_from_slice(text.as_bytes());
                text.len()
            },
        );
    }

    /// Writes `,"key":`, for a [plain key](anno_core::shape::Field::plain_key) of `len` bytes.
    #[inline(always)]
    pub(crate) fn plain_key(&mut self, comma: bool, key: &[u8; 32], len: usize) {
        self.write(
            #[inline(always)]
            |room| {
                let start = usize::from(comma) + 1;
                let end = start + len.min(key.len());
                room[..2].copy_from_slice(b",\"");
                room[start - 1] = b'"';
                room[start..][..key.len()].copy_from_slice(key);
                room[end..][..2].copy_from_slice(b"\":");
                end + 2
            },
        );
    }

    #[inline]
    pub(crate) fn string(&mut self, text: &str) {
        let (len, mut special) = (text.len(), 0);
        if len <= SHORT {
            self.write(
                #[inline(always)]
                |room| {
                    room[0] = b'"';
                    copy(&mut room[1..=len], text.as_bytes(), |chunk| special |= special_bytes(chunk));
                    room[len + 1] = b'"';
                    if special == 0 { len + 2 } else { 0 }
                },
            );
        }
        if len > SHORT || special != 0 {
            self.escaped(text);
        }
    }

    #[inline(never)]
    fn escaped(&mut self, text: &str) {
        self.raw(&serde_json::to_string(text).expect("any string can be escaped"));
    }

    /// Small numbers are printed in place. `docs/performance.md` has what that gains over itoa and zmij.
    #[inline]
    pub(crate) fn integer(&mut self, value: i64) {
        match u16::try_from(value) {
            Ok(small @ ..10_000) => self.write(
                #[inline(always)]
                |room| leading_digits(room, small),
            ),
            _ => self.raw(itoa::Buffer::new().format(value)),
        }
    }

    /// Writes a float that has at most three digits on each side of its point, as most that people
    /// type do. Six digits always read back, even as an `f32`, so these are also the shortest.
    #[inline]
    pub(crate) fn short_float(&mut self, value: f64, is_nearest: impl FnOnce(f64) -> bool) -> bool {
        let thousandths = (value.abs() * 1000.0 + 0.5) as u32;
        if thousandths >= 1_000_000 || !is_nearest((f64::from(thousandths) / 1000.0).copysign(value)) {
            return false;
        }
        self.write(
            #[inline(always)]
            |room| {
                room[0] = b'-';
                let sign = usize::from(value.is_sign_negative());
                let point = sign + leading_digits(&mut room[sign..], (thousandths / 1000) as u16);
                let fraction = four_digits((thousandths % 1000) as u16);
                room[point..point + 4].copy_from_slice(&(fraction | ZEROS).to_le_bytes());
                room[point] = b'.';
                // Trailing zeros are dropped, but the first digit after the point stays.
                point + 4 - (fraction | 0x100).leading_zeros() as usize / 8
            },
        );
        true
    }
}

const ZEROS: u32 = u32::from_le_bytes([b'0'; 4]);

/// The four decimal digits of `value`, one in each byte, with the first digit in the lowest byte.
#[inline(always)]
fn four_digits(value: u16) -> u32 {
    u32::from_le_bytes([value / 1000, value / 100 % 10, value / 10 % 10, value % 10].map(|digit| digit as u8))
}

/// Writes a number below 10,000 and gives its length.
#[inline(always)]
fn leading_digits(room: &mut [u8], value: u16) -> usize {
    let digits = four_digits(value);
    let zeros = (digits | 1 << 24).trailing_zeros() / 8;
    room[..4].copy_from_slice(&((digits | ZEROS) >> (8 * zeros)).to_le_bytes());
    4 - zeros as usize
}

/// Copies a short text in a few moves that may overlap, which is faster than calling `memcpy`.
/// Every byte is also passed to `see` at least once, so that the caller can look for escapes.
#[inline(always)]
fn copy(to: &mut [u8], from: &[u8], mut see: impl FnMut([u8; 8])) {
    let len = from.len();
    if let Some(last) = from.last_chunk::<8>() {
        let mut at = 0;
        while at < len - 8 {
            let chunk: [u8; 8] = from[at..at + 8].try_into().unwrap_or_default();
            to[at..at + 8].copy_from_slice(&chunk);
            see(chunk);
            at += 8;
        }
        to[len - 8..].copy_from_slice(last);
        see(*last);
    } else if let (Some(&first), Some(&last)) = (from.first_chunk::<4>(), from.last_chunk::<4>()) {
        to[..4].copy_from_slice(&first);
        to[len - 4..].copy_from_slice(&last);
        see((u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))).to_le_bytes());
    } else if len > 0 {
        let (first, middle, last) = (from[0], from[len / 2], from[len - 1]);
        (to[0], to[len / 2], to[len - 1]) = (first, middle, last);
        see([first, middle, last, b' ', b' ', b' ', b' ', b' ']);
    }
}
