//! Messages that carry a fingerprint of their types in place of the types themselves.

use std::fmt;
use std::marker::PhantomData;

use anno_core::read::from_source;
use anno_core::{Loaded, Options, Reflect, Report};
use twox_hash::XxHash3_64;

use crate::planner::Planner;
use crate::schema::Description;
use crate::source::BinarySource;
use crate::{VERSION, encoder, syntax};

/// Writes and reads messages of the type `T` without their types, for two programs that have the same ones.
///
/// Each packet begins with four bytes that stand for the types, so one from a program whose types differ
/// is refused. Make one of these and keep it, since it works those out once.
///
/// ```
/// use anno::binary::Packets;
///
/// #[derive(anno::Reflect, Debug, PartialEq)]
/// enum Input {
///     Jump,
///     Aim { angle: f32 },
/// }
///
/// let mut packets = Packets::<Input>::new();
/// let packet = packets.write(&Input::Aim { angle: 0.5 })?;
/// assert_eq!(packet.len(), 4 + 1 + 4);
/// assert_eq!(packets.read(&packet)?, Input::Aim { angle: 0.5 });
/// assert!(Packets::<(u8, f32)>::new().read(&packet).is_err());
/// # Ok::<(), anno::Report>(())
/// ```
pub struct Packets<T> {
    description: Description,
    fingerprint: [u8; 4],
    planner: Planner,
    message: PhantomData<fn(T) -> T>,
}

impl<T: Reflect> Packets<T> {
    /// Works out the types of `T`.
    pub fn new() -> Self {
        let (description, mut types) = (Description::of(T::SHAPE), vec![VERSION]);
        description.schema.encode(&mut types);
        let fingerprint = (XxHash3_64::oneshot(&types) as u32).to_le_bytes();
        Self { description, fingerprint, planner: Planner::default(), message: PhantomData }
    }

    /// Writes one packet. It fails where [`to_vec`](crate::to_vec) does.
    pub fn write(&self, message: &T) -> Result<Vec<u8>, Report> {
        self.write_with(message, &Options::new())
    }

    /// Writes one packet, with other limits.
    pub fn write_with(&self, message: &T, options: &Options) -> Result<Vec<u8>, Report> {
        let mut bytes = Vec::with_capacity(64);
        bytes.extend(self.fingerprint);
        encoder::append(message, self.description.needs_review, encoder::EntryOrder::ByKey, bytes, options)
    }

    /// Reads one whole packet. Fails if it is malformed, was written for other types, or breaks a reading rule.
    pub fn read(&mut self, packet: &[u8]) -> Result<T, Report> {
        self.read_with(packet, &Options::new()).map(|loaded| loaded.value)
    }

    /// Reads one whole packet, with options.
    pub fn read_with(&mut self, packet: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
        let value = packet.strip_prefix(&self.fingerprint).ok_or_else(|| match packet.len() {
            ..4 => syntax("the packet is cut short"),
            _ => syntax(format!(
                "this packet is no `{}` as this program has it; the two sides may be of different versions",
                T::SHAPE.name()
            )),
        })?;
        from_source(&mut BinarySource::new(&self.description.schema, &mut self.planner, value), options)
    }
}

impl<T: Reflect> Default for Packets<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Reflect> fmt::Debug for Packets<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Packets<{}>", T::SHAPE.name())
    }
}
