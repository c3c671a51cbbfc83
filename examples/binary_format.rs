//! A compact binary format for sending values to other players, built on the public API alone.
//!
//! Each value is one tag byte and then its content. A table's entries follow its tag, up to [`END`].
//! `docs/writing-a-backend.md` walks through this file.

use std::collections::HashMap;

use anno::read::{Cursor, Order, Source, Token, from_source};
use anno::shape::Field;
use anno::visit::{Int, Visit};
use anno::write::{Sink, to_sink};
use anno::{Loaded, Options, Problem, ProblemKind, Reflect, Report, Segment};

/// This format's own annotation.
pub enum Replicate {
    /// The field is not sent, so the receiver has its default.
    Never,
}

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
/// A varint, with the sign in its lowest bit.
const INT: u8 = 3;
const F32: u8 = 4;
const F64: u8 = 5;
/// A varint length, then that many bytes.
const TEXT: u8 = 6;
/// The varint offset of the length of an earlier `TEXT`.
const SAME_TEXT: u8 = 7;
const LIST: u8 = 8;
/// Each entry is a key and then a value.
const TABLE: u8 = 9;
const END: u8 = 10;

/// Writes `value`, without its `Replicate::Never` fields.
pub fn to_bytes<T: Visit + ?Sized>(value: &T) -> Result<Vec<u8>, Report> {
    to_sink(value, Encoder::default(), &Options::new()).map(|encoder| encoder.bytes)
}

/// Reads a `T` from bytes, which need not be trusted.
pub fn from_bytes<T: Reflect>(bytes: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
    let damaged = Problem::new(ProblemKind::Syntax, "the data is damaged or cut short");
    from_source(&mut Decoder { bytes, at: 0, damaged: &damaged }, options)
}

#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
    /// Where each text was first written.
    texts: HashMap<String, usize>,
}

impl Encoder {
    fn put(&mut self, tag: u8, mut varint: u64) {
        self.bytes.push(tag);
        while varint >= 0x80 {
            self.bytes.push(varint as u8 | 0x80);
            varint >>= 7;
        }
        self.bytes.push(varint as u8);
    }

    fn put_int(&mut self, value: i64) {
        self.put(INT, ((value << 1) ^ (value >> 63)).cast_unsigned());
    }
}

impl Sink for Encoder {
    fn includes(&self, field: &'static Field) -> bool {
        !matches!(field.get(), Some(Replicate::Never))
    }

    fn null(&mut self) {
        self.bytes.push(NULL);
    }

    fn bool(&mut self, value: bool) {
        self.bytes.push(if value { TRUE } else { FALSE });
    }

    fn int(&mut self, value: Int) -> Result<(), String> {
        self.put_int(
            value.to_i64().ok_or_else(|| format!("{value} does not fit in a signed 64-bit integer"))?,
        );
        Ok(())
    }

    fn f32(&mut self, value: f32) {
        self.bytes.push(F32);
        self.bytes.extend(value.to_le_bytes());
    }

    fn f64(&mut self, value: f64) {
        self.bytes.push(F64);
        self.bytes.extend(value.to_le_bytes());
    }

    fn str(&mut self, value: &str) {
        if let Some(&offset) = self.texts.get(value) {
            return self.put(SAME_TEXT, offset as u64);
        }
        self.texts.insert(value.into(), self.bytes.len() + 1);
        self.put(TEXT, value.len() as u64);
        self.bytes.extend(value.as_bytes());
    }

    fn begin_list(&mut self) {
        self.bytes.push(LIST);
    }

    fn end_list(&mut self) {
        self.bytes.push(END);
    }

    fn begin_map(&mut self) {
        self.bytes.push(TABLE);
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        match key {
            Segment::Index(index) => self.put_int(index),
            Segment::Name(name) => self.str(name),
        }
        Ok(())
    }

    fn end_map(&mut self) {
        self.bytes.push(END);
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    bytes: &'a [u8],
    /// The offset of the current value, which is also its mark.
    at: usize,
    damaged: &'a Problem,
}

impl<'a> Decoder<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..)?.get(..len)?;
        self.at += len;
        Some(taken)
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0_u128;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok();
            }
        }
        None
    }

    fn text(&mut self) -> Option<Token<'a>> {
        let len = self.varint()?.try_into().ok()?;
        self.take(len).map(Token::Bytes)
    }

    /// Takes a scalar, or else gives `None`.
    fn scalar(&mut self) -> Option<Token<'a>> {
        Some(match self.take(1)?[0] {
            NULL => Token::Null,
            FALSE => Token::Bool(false),
            TRUE => Token::Bool(true),
            INT => self.varint().map(|n| Token::Int((n >> 1).cast_signed() ^ -(n & 1).cast_signed()))?,
            F32 => Token::Float(f32::from_le_bytes(self.take(4)?.try_into().ok()?).into()),
            F64 => Token::Float(f64::from_le_bytes(self.take(8)?.try_into().ok()?)),
            TEXT => self.text()?,
            SAME_TEXT => Self { at: self.varint()?.try_into().ok()?, ..*self }.text()?,
            _ => return None,
        })
    }

    fn next_key(&mut self, cursor: &Cursor) -> Token<'a> {
        if self.bytes[cursor.start] == LIST {
            return Token::Int(cursor.entry as i64);
        }
        self.scalar().unwrap_or(Token::Broken(self.damaged))
    }
}

impl Source for Decoder<'_> {
    fn value(&mut self) -> Token<'_> {
        match self.bytes.get(self.at) {
            Some(&LIST) => Token::List,
            Some(&TABLE) => Token::Table,
            _ => self.scalar().unwrap_or(Token::Broken(self.damaged)),
        }
    }

    fn open(&mut self, cursor: &mut Cursor, _: Order) -> Result<(), &Problem> {
        cursor.start = self.at;
        self.at += 1;
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        if self.bytes.get(self.at) == Some(&END) {
            self.at += 1;
            return None;
        }
        cursor.entry = if self.bytes[cursor.start] == LIST { cursor.seen } else { self.at };
        Some(self.next_key(cursor))
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        Self { at: cursor.entry, ..*self }.next_key(cursor)
    }

    fn mark(&self) -> usize {
        self.at
    }

    fn rewind(&mut self, mark: usize) {
        self.at = mark;
    }

    fn end(&mut self) -> Result<(), &Problem> {
        if self.at == self.bytes.len() { Ok(()) } else { Err(self.damaged) }
    }
}

#[derive(Reflect, Debug)]
struct Player {
    name: String,
    position: [f32; 2],
    #[anno(@Replicate::Never)]
    password: String,
}

fn main() -> Result<(), Report> {
    let player = |name: &str| Player { name: name.into(), position: [1.5, -2.0], password: "secret".into() };
    let bytes = to_bytes(&[player("Tux"), player("Dixon")])?;
    println!("{} bytes: {}", bytes.len(), bytes.escape_ascii());
    println!("{:?}", from_bytes::<Vec<Player>>(&bytes, &Options::new())?.value);
    Ok(())
}
