//! A buffer in front of the hasher, which is slow for small writes.

use alloc::vec::Vec;
use core::hash::Hasher;

use twox_hash::XxHash3_64;

const CAPACITY: usize = 4096;

// `len` comes first, which shortens the two instructions that reach it for each field.
#[repr(C)]
pub(crate) struct Output {
    len: usize,
    buffer: [u8; CAPACITY],
    /// Made at the first flush, so that a small value allocates nothing.
    hasher: Option<XxHash3_64>,
    /// The bytes of entries that are captured in order to be sorted, and not hashed yet. The innermost capture is
    /// last.
    captures: Vec<Vec<u8>>,
}

impl Default for Output {
    fn default() -> Self {
        Self { buffer: [0; CAPACITY], len: 0, hasher: None, captures: Vec::new() }
    }
}

impl Output {
    #[inline(always)]
    pub(crate) fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        let mut len = self.len;
        if len > CAPACITY - N {
            self.flush();
            len = 0;
        }
        self.buffer[len..len + N].copy_from_slice(&bytes);
        self.len = len + N;
    }

    #[cold]
    #[inline(never)]
    fn flush(&mut self) {
        self.overflow(&[]);
    }

    #[inline(always)]
    pub(crate) fn put_slice(&mut self, bytes: &[u8]) {
        match self.buffer.get_mut(self.len..).and_then(|free| free.get_mut(..bytes.len())) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.len += bytes.len();
            }
            None => self.overflow(bytes),
        }
    }

    /// The length as a `u64`, and then the bytes.
    #[inline(always)]
    pub(crate) fn put_counted(&mut self, bytes: &[u8]) {
        let count = (bytes.len() as u64).to_le_bytes();
        let room = self.buffer.get_mut(self.len..).and_then(|free| free.get_mut(..8 + bytes.len()));
        let Some((head, tail)) = room.and_then(<[u8]>::split_first_chunk_mut) else {
            return self.overflow_counted(count, bytes);
        };
        self.len += 8 + bytes.len();
        *head = count;
        tail.copy_from_slice(bytes);
    }

    #[cold]
    #[inline(never)]
    fn overflow_counted(&mut self, count: [u8; 8], bytes: &[u8]) {
        self.put(count);
        self.overflow(bytes);
    }

    /// Passes on the buffer, and then `more`.
    #[cold]
    #[inline(never)]
    fn overflow(&mut self, more: &[u8]) {
        let buffered = &self.buffer[..core::mem::take(&mut self.len)];
        for bytes in [buffered, more] {
            match self.captures.last_mut() {
                Some(capture) => capture.extend_from_slice(bytes),
                None => self.hasher.get_or_insert_with(XxHash3_64::new).write(bytes),
            }
        }
    }

    pub(crate) fn begin_capture(&mut self) {
        self.flush();
        self.captures.push(Vec::new());
    }

    pub(crate) fn end_capture(&mut self) -> Vec<u8> {
        self.flush();
        self.captures.pop().unwrap_or_default()
    }

    /// Empties the buffer. Called before each small value, it lets the compiler compute the offset of every field of
    /// a plain struct.
    #[inline(always)]
    pub(crate) fn restart(&mut self) {
        self.len = 0;
    }

    /// As [`finish`](Self::finish). For a struct of a few numbers the length is a constant, so only the hash for that
    /// length is compiled in.
    #[inline(always)]
    pub(crate) fn finish_small(&mut self) -> u64 {
        let bytes = &self.buffer;
        match self.len {
            _ if self.hasher.is_some() => self.finish(),
            0 => of_array::<0>(bytes),
            4 => of_array::<4>(bytes),
            8 => of_array::<8>(bytes),
            12 => of_array::<12>(bytes),
            _ => self.finish(),
        }
    }

    #[inline(never)]
    pub(crate) fn finish(&mut self) -> u64 {
        if self.hasher.is_some() {
            return self.finish_long();
        }
        XxHash3_64::oneshot(&self.buffer[..self.len])
    }

    #[inline(never)]
    fn finish_long(&mut self) -> u64 {
        self.overflow(&[]);
        self.hasher.take().map_or(0, |hasher| hasher.finish())
    }
}

#[inline]
fn of_array<const N: usize>(buffer: &[u8; CAPACITY]) -> u64 {
    XxHash3_64::oneshot(&buffer[..N])
}
