//! The warning about a variable that starts afresh when the mods change, at the line that declares it.

use anno_mods::__private::{Frame, Quotes, Token, tokens};
use anno_mods::{Diagnostic, Location};

use super::Controls;
use crate::state::{Reset, Scope};

impl Controls {
    /// `when` says when the variable starts afresh. It gives nothing for a mod that is gone.
    pub(crate) fn warn_of(&self, reset: &Reset, when: &str) -> Option<Diagnostic> {
        let Reset { mod_name, scope, name, path, values } = reset;
        let package = self.package_of(mod_name)?;
        let what = match scope {
            Scope::Global => format!("the global `{name}`"),
            Scope::Local(..) => format!("the local `{name}`"),
            Scope::Module => format!("the value that {name} returns"),
        };
        let part = if path.is_empty() { "it".into() } else { format!("its `{path}`") };
        let notes = values
            .iter()
            .map(|[now, was]| format!("{part} is {now}, and was {was} when the scripts had loaded"));
        let warning =
            Diagnostic::warning(format!("{what} has changed outside `storage`, and starts afresh {when}"))
                .help("keep it in `storage`, if it must outlast a change of the mods")
                .in_mod(mod_name);
        Some(
            self.declaration_of(reset, package)
                .into_iter()
                .fold(notes.fold(warning, Diagnostic::note), Diagnostic::at),
        )
    }

    fn declaration_of(&self, Reset { scope, name, .. }: &Reset, package: usize) -> Option<Location> {
        let mut quotes = Quotes::new(&self.run);
        let mut lines_where = |script, is_wanted: fn(&[Token<'_>], usize) -> bool| {
            let Some(text) = quotes.text(script) else { return Vec::new() };
            let all: Vec<_> = tokens(&text.text).collect();
            let places = (0..all.len()).filter(|&at| all[at].text == name && is_wanted(&all, at));
            places.filter_map(|at| Some(Frame { script, line: text.line_of(all[at].span.start)? })).collect()
        };
        let frame = match scope {
            Scope::Module => return Some(quotes.file(self.run.named(name)?)),
            Scope::Local(file, line) => {
                // The file may have been edited since, so the declaration can be anywhere.
                let found = lines_where(self.run.named(file)?, is_declared);
                *found.iter().rfind(|it| it.line <= *line).or(found.first())?
            }
            Scope::Global => {
                let main = self.members.get(&package)?.script;
                let files = self.lua_half.get::<anno_lua::mlua::Function>("files_of").ok()?;
                let mut files = [main].into_iter().chain(files.call::<Vec<_>>(package).ok()?);
                match files.find_map(|script| lines_where(script, is_assigned).pop()) {
                    Some(frame) => frame,
                    None => return Some(quotes.file(main)),
                }
            }
        };
        Some(quotes.line(frame))
    }
}

/// Whether the name at `at` stands in the list after `local`.
fn is_declared(tokens: &[Token<'_>], at: usize) -> bool {
    let mut before =
        tokens[..at].rchunks(2).skip_while(|pair| matches!(pair, [_, comma] if comma.text == ","));
    before.next().and_then(<[_]>::last).is_some_and(|token| matches!(token.text, "local" | "function"))
}

fn is_assigned(tokens: &[Token<'_>], at: usize) -> bool {
    let is_field = at > 0 && matches!(tokens[at - 1].text, "." | "local" | "{");
    !is_field && tokens.get(at + 1).is_some_and(|next| next.text == "=")
}
