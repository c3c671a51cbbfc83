//! The records of many objects, as two runs of bytes: one for the time when the scripts had loaded, and one for later.
//!
//! | Bytes of each | Hold |
//! |---|---|
//! | 8 | the length of the records |
//! | the records | for each: 0 for a new object or else 1 more than a loaded one's number, its kind, its parts, and a zero |
//! | the rest | each new string, after its length |
//!
//! New objects and strings are numbered as they come, and the second run counts on from the first. Object 0 is the root.

use super::record::{END, Kind, Part, Parts, Record, read_number, write_number};

/// Two runs of bytes, read and checked: each number in a part leads to an object or a string.
#[derive(Clone)]
pub struct Image<'a> {
    /// Each string, once.
    pub texts: Vec<&'a [u8]>,
    /// The objects that loading made, as it left them.
    pub loaded: Vec<Record<'a>>,
    /// The same objects as they are now, and then those that play has made.
    pub now: Vec<Record<'a>>,
}

impl<'a> Image<'a> {
    /// Gives `None` if the bytes are no image. `played` may be empty.
    pub fn read(loaded: &'a [u8], played: &'a [u8]) -> Option<Self> {
        let mut image = Self { texts: Vec::new(), loaded: Vec::new(), now: Vec::new() };
        image.add(loaded)?;
        image.loaded = image.now.clone();
        if !played.is_empty() {
            image.add(played)?;
        }
        (!image.loaded.is_empty()).then_some(image)
    }

    fn add(&mut self, bytes: &'a [u8]) -> Option<()> {
        const KINDS: [Kind; 6] =
            [Kind::Table, Kind::Function, Kind::Variable, Kind::Coroutine, Kind::Builtin, Kind::Foreign];
        let (length, rest) = bytes.split_first_chunk()?;
        let (mut records, mut texts) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        // Two images' numbers must fit one part together.
        u32::try_from(bytes.len()).ok().filter(|length| *length < 1 << 31)?;
        while !texts.is_empty() {
            let length = read_number(&mut texts)?.try_into().ok()?;
            self.texts.push(texts.split_off(..length)?);
        }
        let mut highest_object = 0;
        while !records.is_empty() {
            let changed = usize::try_from(read_number(&mut records)?).ok()?.checked_sub(1);
            let kind = *KINDS.get(usize::from(*records.split_off_first()?))?;
            let (mut parts, mut count) = (Parts(records), 0);
            for part in &mut parts {
                count += 1;
                match part {
                    Part::Object(number) => highest_object = highest_object.max(number),
                    Part::Text(number) if number as usize >= self.texts.len() => return None,
                    _ => {}
                }
            }
            let record = Record { kind, count, bytes: &records[..records.len() - parts.0.len()] };
            records = parts.0.strip_prefix(&[END])?;
            match changed {
                None => self.now.push(record),
                Some(number) if self.loaded.get(number)?.kind == kind => self.now[number] = record,
                Some(_) => return None,
            }
        }
        ((highest_object as usize) < self.now.len()).then_some(())
    }

    /// Whether play has changed an object that loading made.
    pub fn is_changed(&self, object: u32) -> bool {
        let was = self.loaded.get(object as usize);
        was.is_some_and(|was| !std::ptr::eq(was.bytes, self.now[object as usize].bytes))
    }

    /// The bytes of a part that is a string.
    pub fn text(&self, part: Part) -> Option<&'a [u8]> {
        if let Part::Text(number) = part { self.texts.get(number as usize).copied() } else { None }
    }
}

/// Writes one run of an image's bytes.
pub struct ImageWriter(pub(crate) Vec<u8>);

impl Default for ImageWriter {
    fn default() -> Self {
        Self(vec![0; 8])
    }
}

impl ImageWriter {
    /// Begins again in the same memory.
    pub(crate) fn clear(&mut self) {
        self.0.clear();
        self.0.resize(8, 0);
    }

    /// The records so far.
    pub(crate) fn records(&self) -> &[u8] {
        &self.0[8..]
    }

    /// Adds the next new object, or else what has become of the loaded one whose number is `changed`.
    pub fn add(&mut self, changed: Option<u32>, record: Record<'_>) {
        write_number(&mut self.0, changed.map_or(0, |number| u64::from(number) + 1));
        self.0.push(record.kind as u8);
        self.0.extend(record.bytes);
        self.0.push(END);
    }

    /// Adds the new strings, in the order of their numbers.
    pub fn finish<'a>(self, texts: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let Self(mut bytes) = self;
        let length = bytes.len() as u64 - 8;
        bytes[..8].copy_from_slice(&length.to_le_bytes());
        for text in texts {
            write_number(&mut bytes, text.len() as u64);
            bytes.extend(text);
        }
        bytes
    }
}
