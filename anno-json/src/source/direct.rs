//! The fast path for reading JSON that has no comments, no escapes and only the usual white space.

use anno_core::__private::read::{Direct, TableKind};
use anno_core::read::{Cursor, Token};
use anno_core::shape::Field;

use super::{JsonSource, gap_after_key, past_indentation, starts_value};
use crate::number::signed_number;
use crate::text::{plain_string, short_key_len, starts_with_key, window_at};

// In a debug build, inlining would add the stack of these to that of every level of the input.
impl Direct for JsonSource<'_> {
    const IS_TEXT: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn table(&mut self) -> Option<TableKind> {
        let kind = match self.byte()? {
            b'{' => TableKind::Map,
            b'[' => TableKind::List,
            _ => return None,
        };
        self.last = self.at;
        Some(kind)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_scalar(&mut self, mut take: impl FnMut(&Token<'_>) -> bool) -> bool {
        let (text, at) = (self.text, self.at);
        let Some(window) = window_at(text.as_bytes(), at) else { return false };
        let len = if window[0].is_ascii_digit() {
            signed_number::<false, _>(
                window,
                #[inline(always)]
                |token, len| take(token).then_some(len),
            )
        } else if window[0] == b'"' {
            plain_string(text, at + 1)
                .filter(
                    #[inline(always)]
                    |text| take(&Token::Str(text)),
                )
                .map(|text| text.len() + 2)
        } else if window[0] == b'-' {
            signed_number::<true, _>(
                window,
                #[inline(always)]
                |token, len| take(token).then_some(len),
            )
        } else if window.starts_with(b"true") {
            take(&Token::Bool(true)).then_some(4)
        } else {
            (window.starts_with(b"false") && take(&Token::Bool(false))).then_some(5)
        };
        let Some(len) = len else { return false };
        (self.last, self.at) = (at, at + len);
        true
    }

    #[inline(always)]
    fn take_key(&mut self, cursor: &mut Cursor, field: &Field) -> bool {
        let len = field.key().len();
        if let Some((at, window @ [b'"', ..])) = self.next_window::<40>(cursor)
            && len <= 32
            && starts_with_key(&window[1..], field)
            && let Some(gap) = gap_after_key(&window[1 + len..])
        {
            (cursor.entry, self.at) = (at, at + 1 + len + gap);
            return true;
        }
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_name<R>(&mut self, cursor: &mut Cursor, find: impl FnOnce(&[u8]) -> Option<R>) -> Option<R> {
        let (at, [b'"', window @ ..]) = self.next_window::<40>(cursor)? else { return None };
        let len = short_key_len(window)?;
        let gap = gap_after_key(&window[len..])?;
        let found = find(&window[..len])?;
        (cursor.entry, self.at) = (at, at + 1 + len + gap);
        Some(found)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_index(&mut self, cursor: &mut Cursor, _: i64) -> bool {
        let Some((at, &[first])) = self.next_window(cursor) else { return false };
        let is_item = starts_value(first) && first != b']';
        if is_item {
            (cursor.entry, self.at) = (at, at);
        }
        is_item
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_end(&mut self, kind: TableKind) -> bool {
        let bytes = self.text.as_bytes();
        let at = past_indentation(bytes, self.at);
        let is_end = bytes.get(at) == Some(if kind == TableKind::List { &b']' } else { &b'}' });
        if is_end {
            self.at = at + 1;
        }
        is_end
    }
}
