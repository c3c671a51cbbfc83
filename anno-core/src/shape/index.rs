//! Hash tables over keys and variant names, built at compile time.
//!
//! The derive builds its own, with a copy of [`ends`] and of the hash in its `expand/keys.rs`.

/// Each bucket is 0, or one more than the index of an item, in little-endian bytes. Their number is a power of two.
pub(super) type Buckets = [[u8; 2]];

/// The names that one field or variant answers to.
#[derive(Clone, Copy)]
pub(super) struct Spellings {
    pub(super) written: &'static str,
    /// The [`ends`] of `written`.
    pub(super) ends: (u64, u64),
    pub(super) aliases: &'static [&'static str],
}

impl Spellings {
    pub(super) const fn new(written: &'static str) -> Self {
        Self { written, ends: ends(written.as_bytes()), aliases: &[] }
    }

    /// The written name, and then each alias.
    pub(super) const fn nth(&self, n: usize) -> Option<&'static str> {
        match n {
            0 => Some(self.written),
            _ if n <= self.aliases.len() => Some(self.aliases[n - 1]),
            _ => None,
        }
    }

    /// The common case of [`matches`](Self::matches): the written name, and short.
    #[inline(always)]
    pub(super) const fn is_plainly(&self, key: &HashedKey<'_>) -> bool {
        let len = key.bytes.len();
        (self.written.len() == len) & (self.ends.0 == key.ends.0) & (self.ends.1 == key.ends.1) && len <= 16
    }

    #[inline]
    pub(super) const fn matches(&self, key: &HashedKey<'_>, any_case: bool) -> bool {
        key.is(self.written, self.ends)
            || ((any_case || !self.aliases.is_empty()) && self.matches_loosely(key, any_case))
    }

    const fn matches_loosely(self, key: &HashedKey<'_>, any_case: bool) -> bool {
        let mut n = 0;
        while let Some(name) = self.nth(n) {
            if key.is(name, ends(name.as_bytes()))
                || (any_case && key.bytes.eq_ignore_ascii_case(name.as_bytes()))
            {
                return true;
            }
            n += 1;
        }
        false
    }
}

/// The bytes of a table over the names of one of the library's own types, which have up to four.
pub(crate) const fn buckets(names: &[&str]) -> [u8; 16] {
    let (mut bytes, mut index) = ([0; 16], 0);
    let (buckets, _) = bytes.as_chunks_mut::<2>();
    while index < names.len() {
        let mut probe = HashedKey::new(names[index].as_bytes()).hash % buckets.len();
        while buckets[probe % buckets.len()][0] != 0 {
            probe += 1;
        }
        index += 1;
        buckets[probe % buckets.len()][0] = index as u8;
    }
    bytes
}

/// A key to look up. Its first and last bytes are held as integers, which decide most comparisons.
pub(super) struct HashedKey<'a> {
    bytes: &'a [u8],
    ends: (u64, u64),
    /// Keys that differ only in ASCII case have the same hash.
    pub(super) hash: usize,
}

impl<'a> HashedKey<'a> {
    #[inline(always)]
    pub(super) const fn new(bytes: &'a [u8]) -> Self {
        const ANY_CASE: u64 = u64::from_le_bytes([0x20; 8]);
        let ends = ends(bytes);
        let head = ((ends.0 | ANY_CASE) ^ 0x9E37_79B9_7F4A_7C15).wrapping_add(bytes.len() as u64);
        let product = head as u128 * ((ends.1 | ANY_CASE) ^ 0xD6E8_FEB8_6659_FD93) as u128;
        Self { bytes, ends, hash: ((product >> 64) ^ product) as usize }
    }

    #[inline]
    const fn is(&self, name: &str, (head, tail): (u64, u64)) -> bool {
        let name = name.as_bytes();
        if name.len() != self.bytes.len() {
            return false;
        }
        let mut same = head == self.ends.0 && tail == self.ends.1;
        let mut middle = 8;
        while same && middle + 8 < name.len() {
            same = name[middle] == self.bytes[middle];
            middle += 1;
        }
        same
    }

    /// The index in the `attempt`th bucket of this key's probe sequence, or `None` at an empty bucket.
    #[inline]
    pub(super) const fn candidate(&self, buckets: &Buckets, attempt: usize) -> Option<usize> {
        (u16::from_le_bytes(buckets[self.hash.wrapping_add(attempt) & (buckets.len() - 1)]) as usize)
            .checked_sub(1)
    }
}

/// The first and the last bytes of a key, as two integers. With its length, they identify a key of up to 16 bytes.
#[inline(always)]
pub(super) const fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*head) as u64, u32::from_le_bytes(*tail) as u64)
    } else if let [first, ..] = bytes {
        (*first as u64, bytes[bytes.len() / 2] as u64 | (bytes[bytes.len() - 1] as u64) << 8)
    } else {
        (0, 0)
    }
}

/// A compile error whose message is `before`, a key, and `after`.
///
/// It and its callers are `track_caller`, which keeps their frames out of that error.
#[track_caller]
pub(super) const fn refuse_key(before: &str, key: &str, after: &str) -> ! {
    let (mut message, mut len, mut part) = ([0; 512], 0, 0);
    let parts = [before, if key.len() < 200 { key } else { ".." }, after];
    while part < parts.len() {
        let text = parts[part].as_bytes();
        message.split_at_mut(len).1.split_at_mut(text.len()).0.copy_from_slice(text);
        len += text.len();
        part += 1;
    }
    match core::str::from_utf8(message.split_at(len).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
