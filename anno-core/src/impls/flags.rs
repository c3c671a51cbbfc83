//! `Reflect` for types of the `bitflags` crate, through the wrapper [`Flags`].

use alloc::string::String;

use crate::erased::View;
use crate::read::Reader;
use crate::shape::{FlagsShape, Kind, Mode, Shape};
use crate::visit::Visitor;
use crate::{Reflect, StandIn};

/// Reflects a `bitflags` type of up to 64 bits, as a field's type or as its stand-in.
///
/// It reads a list of names or an integer, writes the names, and counts toward the checksum as its bits.
///
/// ```
/// bitflags::bitflags! {
///     #[derive(Debug, Default, PartialEq)]
///     struct Layers: u8 {
///         const GROUND = 1;
///         const WATER = 2;
///     }
/// }
///
/// #[derive(anno::Reflect)]
/// struct Boat {
///     #[anno(with = anno::Flags<Layers>)]
///     collides: Layers,
/// }
///
/// let boat: Boat = anno::json::from_str(r#"{"collides": 3}"#)?;
/// assert_eq!(anno::json::to_string(&boat)?, r#"{"collides":["GROUND","WATER"]}"#);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags<F>(pub F);

impl<F: bitflags::Flags<Bits: Into<u64> + TryFrom<u64>>> Reflect for Flags<F> {
    const SHAPE: &'static Shape = &Shape::new::<Self>(
        "Flags",
        Kind::Flags(FlagsShape {
            nth: |n| F::FLAGS.get(n).map(|flag| (flag.name(), flag.value().bits().into())),
        }),
    );

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        let Kind::Flags(flags) = Self::SHAPE.kind() else { return None };
        let bits = reader.flags(Self::SHAPE, flags)?.try_into();
        let bits = reader.accept(bits.map_err(|_| "these flags have too many bits".into()))?;
        Some(Self(F::from_bits_retain(bits)))
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.flags(Self::SHAPE, self.0.bits().into());
    }

    fn __view(&self) -> View<'_> {
        View::Flags(self.0.bits().into())
    }
}

impl<F: bitflags::Flags<Bits: Into<u64> + TryFrom<u64>>> StandIn<F> for Flags<F> {
    fn from_real(real: &F) -> Self {
        Self(F::from_bits_retain(real.bits()))
    }

    fn into_real(self) -> Result<F, String> {
        Ok(self.0)
    }
}
