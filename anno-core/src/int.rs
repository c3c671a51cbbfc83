//! One representation for integers of every width and sign, so that a backend needs only one method for them.

use core::fmt;

/// The width and sign of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    bytes: u8,
    signed: bool,
    has_zero: bool,
}

impl IntType {
    pub(crate) const fn new(bytes: u8, signed: bool) -> Self {
        Self { bytes, signed, has_zero: true }
    }

    pub(crate) const fn without_zero(self) -> Self {
        Self { has_zero: false, ..self }
    }

    /// Whether 0 is a value of the type, as it is of all but the `NonZero` types.
    pub const fn has_zero(self) -> bool {
        self.has_zero
    }

    /// The width in bytes. It is 8 for `usize` and `isize` on every target.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.bytes as usize
    }

    /// The smallest value of the type.
    pub const fn min(self) -> i128 {
        if self.signed { i128::MIN >> (128 - 8 * self.bytes()) } else { !self.has_zero as i128 }
    }

    /// The largest value of the type.
    pub const fn max(self) -> u128 {
        u128::MAX >> (128 - 8 * self.bytes() + self.signed as usize)
    }
}

/// An integer of any Rust type. It displays as its decimal digits.
#[derive(Clone, Copy, Debug)]
pub struct Int {
    bits: u128,
    ty: IntType,
}

impl Int {
    /// `bits` is the value, sign-extended if the type is signed.
    #[inline]
    pub(crate) const fn new(bits: u128, ty: IntType) -> Self {
        Self { bits, ty }
    }

    pub(crate) const fn of_i64(value: i64) -> Self {
        Self::new(value as u128, IntType::new(8, true))
    }

    /// The type that the value has in Rust.
    #[inline]
    pub const fn ty(self) -> IntType {
        self.ty
    }

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        self.to_i128()?.try_into().ok()
    }

    /// The value, unless it is a `u128` above `i128::MAX`.
    #[inline]
    pub fn to_i128(self) -> Option<i128> {
        let value = self.bits.cast_signed();
        (self.ty.signed || value >= 0).then_some(value)
    }

    /// The value in two's complement. The first [`IntType::bytes`] bytes are its own.
    #[inline]
    pub const fn to_le_bytes(self) -> [u8; 16] {
        self.bits.to_le_bytes()
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i128() {
            Some(value) => value.fmt(f),
            None => self.bits.fmt(f),
        }
    }
}
