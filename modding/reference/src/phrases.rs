//! A type in a few words, as it stands beside a field.

use anno_core::__private::words::count;
use anno_core::outline::Syntax;
use anno_core::shape::{Shape, Variant};
use anno_lua::__private::quoted;

use crate::html::{code, escaped, remarks};
use crate::site::Site;

/// A family with more kinds than this is named in their place.
pub(crate) const MOST_KINDS_NAMED: usize = 3;

/// Whether one item may stand for a list of one.
pub(crate) fn is_single_or_list(syntax: &Syntax) -> bool {
    matches!(syntax, Syntax::Either(ways) if matches!(&ways[..], [list, _] if matches!(list.unbounded(), Syntax::List { .. })))
}

impl Site<'_> {
    /// Adds what the modder would otherwise have to follow a link for: a unit's spelling, or a few choices.
    pub(crate) fn remarks(&self, syntax: &Syntax, mut sentences: Vec<String>) -> String {
        match self.outline.resolve(syntax) {
            _ if matches!(syntax, Syntax::Named(index) if self.outline.types()[*index].shape.is_object()) => {
            }
            text @ Syntax::Text { .. } if !std::ptr::eq(text, syntax) => {
                sentences.splice(..0, text.remarks(None)).for_each(drop)
            }
            Syntax::Variants(variants) if (1..=8).contains(&variants.len()) => {
                let word = |(variant, syntax): &(&Variant, Syntax)| match syntax {
                    Syntax::Word(_) => Some(quoted(variant.name())),
                    Syntax::Number(number) => Some(format!("{number} ({})", variant.name())),
                    _ => None,
                };
                let words: Option<Vec<_>> = variants.iter().map(word).collect();
                sentences
                    .splice(..0, words.map(|words| format!("One of {}.", words.join(", "))))
                    .for_each(drop);
            }
            either if is_single_or_list(either) => {
                sentences.push("A data script finds whichever of the two was written.".into());
            }
            _ => {}
        }
        remarks(&sentences)
    }

    /// The kinds that a reference may land in. A large family is linked, and lists them on its own page.
    pub(crate) fn family_phrase(&self, target: &Shape) -> String {
        match (self.directory.family(target), self.outline.index_of(target)) {
            ([], _) => escaped(target.name()),
            (kinds, Some(index)) if kinds.len() > MOST_KINDS_NAMED => self.family_link(index),
            (kinds, _) => kinds.iter().map(|&kind| self.kind_link(kind)).collect::<Vec<_>>().join(" / "),
        }
    }

    /// A type in a few words, with links.
    pub(crate) fn phrase(&self, syntax: &Syntax) -> String {
        let grouped = |inner: &Syntax| match inner {
            Syntax::Either(_) | Syntax::Flags(_) => format!("({})", self.phrase(inner)),
            _ => self.phrase(inner),
        };
        match syntax {
            Syntax::Bool => "boolean".into(),
            Syntax::Entity => self.entity_link().unwrap_or_else(|| "entity".into()),
            Syntax::Integer { .. } => "integer".into(),
            Syntax::Number(number) => code(&number.to_string()),
            Syntax::Float { .. } | Syntax::Fraction { .. } => "number".into(),
            Syntax::Digits { .. } | Syntax::Char | Syntax::String | Syntax::Text { .. } => "string".into(),
            Syntax::Word(names) => code(&quoted(names.written)),
            Syntax::Ref(target) => format!("{} name", self.family_phrase(target)),
            Syntax::Flags(flags) => {
                let named = flags.flags().filter(|(name, _)| !name.is_empty());
                let names: Vec<_> =
                    named.map(|(name, bits)| format!("{} ({bits})", code(&quoted(name)))).collect();
                format!("list of {}, or their bits as an integer", names.join(", "))
            }
            Syntax::Nullable(inner) | Syntax::Bounded { inner, .. } => self.phrase(inner),
            Syntax::List { item, len: Some(len @ 1..=4), .. } => {
                format!("{{{}}}", vec![self.phrase(item); *len].join(", "))
            }
            Syntax::List { item, len: Some(len), .. } => {
                format!("list of {}, each {}", count(*len, "item"), grouped(item))
            }
            Syntax::List { item, .. } => format!("list of {}", grouped(item)),
            Syntax::Map { key, value, .. } => format!("table from {} to {}", grouped(key), grouped(value)),
            Syntax::Prototypes { prototype, .. } => format!("table from name to {}", grouped(prototype)),
            Syntax::Table(_) => {
                format!(
                    "{{{}}}",
                    syntax.parts().into_iter().map(|part| self.phrase(part)).collect::<Vec<_>>().join(", ")
                )
            }
            Syntax::Either(ways) => match &ways[..] {
                [list, single] if is_single_or_list(syntax) => {
                    format!("{} or {}", self.phrase(single), self.phrase(list))
                }
                [above @ Syntax::Integer { .. }, Syntax::Integer { .. }] => self.phrase(above),
                _ => ways.iter().map(|way| self.phrase(way)).collect::<Vec<_>>().join(" or "),
            },
            Syntax::Named(index) => self.type_link(*index),
            _ => "any value".into(),
        }
    }
}
