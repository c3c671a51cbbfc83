//! A view as one line of text.

use mlua::Result;

use super::View;
use crate::place_text::text;

/// What `tostring` gives: the value on one line, much as Lua would write it.
pub fn view_text(view: &View) -> Result<String> {
    view.0.look(text)
}
