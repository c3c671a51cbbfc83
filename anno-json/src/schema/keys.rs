//! Schemas for names, and for the keys of maps, which JSON writes as strings.

use anno_core::outline::{Names, Syntax};

use super::{Generator, Object, any_of, list, number, object};

/// One of the spellings. Those in `enum` are the ones that an editor offers.
pub(super) fn word(names: &Names) -> Object {
    let any_case = names.ignores_case.then(|| object("type", "string").with("pattern", in_any_case(names)));
    any_of([object("enum", list(names.all()))].into_iter().chain(any_case))
}

/// JSON Schema's patterns have no flag for ignoring case.
pub(super) fn in_any_case(names: &Names) -> String {
    let letter = |c: char| match c {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        _ if r"^$\.*+?()[]{}|".contains(c) => format!(r"\{c}"),
        _ => c.into(),
    };
    let spellings: Vec<String> = names.all().map(|name| name.chars().map(letter).collect()).collect();
    format!("^({})$", spellings.join("|"))
}

impl Generator<'_> {
    /// `None` where any key will do. `inside` holds the named types that are being looked through.
    pub(super) fn key(&mut self, syntax: &Syntax, inside: &mut Vec<usize>) -> Option<Object> {
        Some(match syntax {
            Syntax::Any | Syntax::String | Syntax::Ref(_) => return None,
            Syntax::Bool => object("enum", list(["true", "false"])),
            Syntax::Integer { min, max, .. } => object("pattern", number::integer_key(*min, *max)),
            Syntax::Number(number) => object("const", number.to_string()),
            Syntax::Float { .. } => object("pattern", "^(0|-?[1-9][0-9]*|-?Infinity)$"),
            Syntax::Named(index) if !inside.contains(index) => {
                inside.push(*index);
                let key = self.key(&self.outline.types()[*index].syntax, inside);
                inside.pop();
                key?
            }
            Syntax::Nullable(_) | Syntax::Either(_) | Syntax::Variants(_) => {
                let ways = syntax.parts().into_iter().map(|part| self.key(part, inside));
                any_of(ways.collect::<Option<Vec<_>>>()?)
            }
            Syntax::Bounded { .. }
            | Syntax::Digits { .. }
            | Syntax::Entity
            | Syntax::Char
            | Syntax::Text { .. }
            | Syntax::Word(_) => self.schema(syntax),
            _ => any_of([]),
        })
    }
}
