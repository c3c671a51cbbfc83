//! Decodes the integers and strings of the binary format.

/// The bytes that have yet to be read. Each method gives `None` if they end early or hold no such value.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    /// One byte.
    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A byte that is 0 or 1.
    #[inline]
    pub fn bool(&mut self) -> Option<bool> {
        self.byte().filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    /// `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(taken)
    }

    /// A number with seven bits in each byte, the lowest first. The high bit says that more follow.
    pub fn unsigned(&mut self) -> Option<u128> {
        let mut value = 0;
        for shift in (0..128).step_by(7) {
            let byte = self.byte()?;
            let bits = u128::from(byte & 0x7f);
            value |= Some(bits << shift).filter(|shifted| shifted >> shift == bits)?;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// An [`unsigned`](Self::unsigned) of at most 64 bits. It makes no call, so its callers stay small.
    #[inline(always)]
    pub(super) fn narrow(&mut self) -> Option<u64> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = self.byte()?;
            if byte < 0x80 {
                return (shift < 63 || byte <= 1).then(|| value | u64::from(byte) << shift);
            }
            value |= u64::from(byte & 0x7f) << shift;
            shift += 7;
            if shift > 63 {
                return None;
            }
        }
    }

    /// An [`unsigned`](Self::unsigned) in which 0, 1, 2, 3 stand for 0, -1, 1, -2.
    pub fn signed(&mut self) -> Option<i128> {
        self.unsigned().map(|folded| (folded >> 1).cast_signed() ^ -(folded & 1).cast_signed())
    }

    /// A count or an index.
    #[inline(always)]
    pub fn size(&mut self) -> Option<usize> {
        self.narrow()?.try_into().ok()
    }

    /// A [`size`](Self::size), and that many bytes.
    #[inline]
    pub fn string(&mut self) -> Option<&'a [u8]> {
        let len = self.size()?;
        self.0.split_off(..len)
    }
}
