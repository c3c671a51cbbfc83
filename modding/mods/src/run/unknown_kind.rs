//! Tells when a script failed because it used a kind that the game lacks.
//!
//! `data.machin` is nil, so that scripts can ask whether a kind exists. Using it fails like any other nil,
//! and Lua's message names only the last key.

use anno_core::suggest;

use super::{Frame, Quotes, Run};
use crate::report::Diagnostic;
use crate::syntax::{Token, tokens};
use crate::text::Text;

/// `message` is what Lua raised at `failed`.
pub(super) fn explain(run: &Run, message: &str, failed: Frame) -> Option<Diagnostic> {
    let (kind, asked) = run.state().absent_kind.clone()?;
    let kinds: Vec<_> = run.plan.root.kinds.iter().map(|known| known.key).collect();
    let closest = suggest(&kind, kinds.iter().copied().chain(["extend"]));
    let is_iterated = message.contains("(table expected, got nil)");
    let is_certain = asked.script == failed.script
        && if message.contains(&format!("a nil value (field '{kind}')")) {
            is_only_suspect(Quotes::new(run).text(asked.script)?, &kind, asked.line, failed.line)
        } else {
            is_iterated && closest.is_some() && asked.line == failed.line
        };
    if is_certain {
        let diagnostic = Diagnostic::error(format!("unknown kind of prototype `{kind}`"));
        return Some(diagnostic.help(format!("the kinds are {}", kinds.join(", "))).suggest(closest));
    }
    // A nil that is passed on has lost its name, so a near miss is only a hint.
    let label = format!("`{kind}` is an unknown kind, and so nil; did you mean `{}`?", closest?);
    message.contains("nil").then(|| Diagnostic::error(message).see(label, Quotes::new(run).line(asked)))
}

/// Whether the `.kind` that failed must be the one that was looked up in the root, on the line `asked`. Lua reports an
/// assignment at its last line, so another `.kind` on the line `failed` could be the cause.
fn is_only_suspect(text: &Text, kind: &str, asked: usize, failed: usize) -> bool {
    let tokens: Vec<_> = tokens(&text.text).collect();
    let is_key = |opener: &Token<'_>, key: &Token<'_>| {
        opener.text == "." && key.text == kind
            || opener.text == "[" && key.text.trim_matches(['"', '\'']) == kind
    };
    let (mut owners, mut is_used) = (Vec::new(), false);
    for (at, window) in tokens.windows(3).enumerate().filter(|(_, window)| is_key(&window[1], &window[2])) {
        let line = text.line_of(window[2].span.start).unwrap_or_default();
        let after = tokens.get(at + if window[1].text == "[" { 4 } else { 3 }).map_or("", |token| token.text);
        let goes_on = matches!(after, "." | "[" | ":" | "(" | "{");
        if line == asked {
            owners.push(window[0].text);
            is_used |= goes_on;
        } else if goes_on && line == failed {
            return false;
        }
    }
    is_used && asked <= failed && owners.windows(2).all(|pair| pair[0] == pair[1])
}
