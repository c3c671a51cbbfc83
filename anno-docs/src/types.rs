//! How a type is written: its fields, its variants, or a phrase.

use anno_core::outline::{Entry, Syntax, Table};
use anno_core::shape::Variant;
use anno_core::words::{clip, count};
use anno_lua::definitions::source::{literal, quoted};

use crate::html::{anchor, boxed, code, escaped, link, remarks, section};
use crate::markdown::prose;
use crate::sample::Sampler;
use crate::site::Site;

/// A table with more fields than this starts with an index of them.
const INDEXED_FROM: usize = 10;

const OMITTED: &str = "<span class=\"badge omitted\">not in checksum</span>";

/// Where some fields stand: the start of their ids, and of their names in a search.
pub(crate) struct Owner {
    pub(crate) id: String,
    pub(crate) title: String,
}

impl Owner {
    fn inner(&self, name: &str) -> Self {
        Self { id: format!("{}.{}", self.id, anchor(name)), title: format!("{}.{name}", self.title) }
    }

    /// The start of an element that can be linked to and searched for.
    pub(crate) fn open(&self, class: &str) -> String {
        format!("<div class=\"{class}\" id=\"{}\" data-title=\"{}\">", self.id, escaped(&self.title))
    }
}

impl Site<'_> {
    pub(crate) fn body(&self, owner: &Owner, syntax: &Syntax) -> String {
        match syntax {
            Syntax::Table(table) => {
                let fields = self.table(owner, table);
                section(
                    "Fields",
                    if fields.is_empty() { "<p>None: write <code>{}</code>.</p>" } else { &fields },
                )
            }
            Syntax::Variants(variants) => section(
                "One of",
                &variants
                    .iter()
                    .map(|(variant, syntax)| self.variant(owner, variant, syntax))
                    .collect::<String>(),
            ),
            _ => section(
                "Written as",
                &format!(
                    "<p class=\"type\">{}</p>{}",
                    self.phrase(syntax),
                    self.remarks(syntax, syntax.remarks(None))
                ),
            ),
        }
    }

    fn variant(&self, owner: &Owner, variant: &Variant, syntax: &Syntax) -> String {
        let owner = owner.inner(variant.name());
        let (name, ty, rest) = match syntax {
            Syntax::Word(names) => (quoted(names.written), String::new(), remarks(&syntax.remarks(None))),
            Syntax::Number(number) => (number.to_string(), escaped(variant.name()), String::new()),
            Syntax::Table(table) => (variant.name().into(), "table".into(), self.table(&owner, table)),
            _ => (variant.name().into(), self.phrase(syntax), self.remarks(syntax, syntax.remarks(None))),
        };
        let (open, name, docs) = (owner.open("variant"), link(&owner.id, &name), prose(variant.docs()));
        format!("{open}<h3>{name}<span class=\"type\">{ty}</span></h3>{docs}{rest}</div>\n")
    }

    fn table(&self, owner: &Owner, table: &Table) -> String {
        let mut notes = Vec::new();
        match (table.by_key, table.by_position) {
            (true, true) => notes.push("Fields may also be listed in this order, without their keys.".into()),
            (false, _) => notes.push("A list, in this order.".into()),
            _ => {}
        }
        notes.extend(table.allows_unknown.then(|| "Other keys are allowed and ignored.".into()));
        notes.extend(table.remarks());
        let key = |position: usize, entry: &Entry| {
            if table.by_key { entry.names.written.into() } else { format!("[{}]", position + 1) }
        };
        let mut entries: Vec<_> =
            table.entries.iter().enumerate().map(|(position, entry)| (key(position, entry), entry)).collect();
        if !table.by_position {
            entries.sort_by_key(|(_, entry)| entry.parent);
        }

        let mut html = remarks(&notes);
        if entries.len() > INDEXED_FROM {
            let mut keys: Vec<_> = entries.iter().map(|(key, _)| key).collect();
            keys.sort();
            let links: String = keys.iter().map(|key| link(&owner.inner(key).id, key)).collect();
            html += &boxed("index", &links);
        }
        for group in entries.chunk_by(|(_, a), (_, b)| a.parent == b.parent) {
            let from = |parent| format!("<h4>From {}</h4>", self.type_link(parent));
            html.extend(group[0].1.parent.map(from));
            let fields: String =
                group.iter().map(|(key, entry)| self.field(&owner.inner(key), key, entry)).collect();
            html += &boxed("fields", &fields);
        }
        html + &boxed("fields", &self.rest(owner, table))
    }

    /// The entry for the keys that are the modder's to choose, if the table has a `rest` map.
    pub(super) fn rest(&self, owner: &Owner, table: &Table) -> String {
        let Some(rest) = &table.rest else { return String::new() };
        let Syntax::Map { key, value, .. } = rest.syntax.unbounded() else { return String::new() };
        // No field can have this id, since `anchor` escapes a colon.
        let owner = Owner { id: format!("{}:rest", owner.id), title: format!("{}.*", owner.title) };
        let omitted = if rest.is_omitted() { OMITTED } else { "" };
        format!(
            "{}<h3>{}<span class=\"type\">from {} to {}</span><span class=\"badges\">{omitted}</span></h3>{}{}</div>\n",
            owner.open("field"),
            link(&owner.id, "any other key"),
            self.phrase(key),
            self.phrase(value),
            prose(rest.docs()),
            remarks(&rest.remarks(None)),
        )
    }

    pub(crate) fn field(&self, owner: &Owner, key: &str, entry: &Entry) -> String {
        let presence = match entry.default_value() {
            _ if entry.is_required => "<span class=\"badge required\">required</span>".into(),
            None => "<span class=\"badge\">optional</span>".into(),
            Some(default) => {
                let sample = Sampler::new(self.outline)
                    .sample(&entry.syntax, &default)
                    .filter(|sample| sample.fits_a_line());
                let shown = sample
                    .map_or_else(|| escaped(&clip(&literal(&default), 400)), |sample| sample.html(0, 0));
                format!("<span class=\"badge\">default <code>{shown}</code></span>")
            }
        };
        let omitted = if entry.is_omitted() { OMITTED } else { "" };
        let (ty, details) = match &entry.syntax {
            Syntax::Table(table) if entry.field.is_none() => {
                ("table".into(), remarks(&entry.names.remarks()) + &self.table(owner, table))
            }
            other => (self.phrase(other), self.remarks(other, entry.remarks(None))),
        };
        format!(
            "{}<h3>{}<span class=\"type\">{ty}</span><span class=\"badges\">{omitted}{presence}</span></h3>{}{details}</div>\n",
            owner.open(if entry.parent.is_some() { "field inherited" } else { "field" }),
            link(&owner.id, key),
            prose(entry.docs()),
        )
    }

    /// Adds what the modder would otherwise have to follow a link for: a unit's spelling, or a few choices.
    fn remarks(&self, syntax: &Syntax, mut sentences: Vec<String>) -> String {
        match self.outline.resolve(syntax) {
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
            _ => {}
        }
        remarks(&sentences)
    }

    /// A type in a few words, with links.
    pub(crate) fn phrase(&self, syntax: &Syntax) -> String {
        let grouped = |inner: &Syntax| match inner {
            Syntax::Either(_) | Syntax::Flags(_) => format!("({})", self.phrase(inner)),
            _ => self.phrase(inner),
        };
        match syntax {
            Syntax::Bool => "boolean".into(),
            Syntax::Integer { .. } => "integer".into(),
            Syntax::Number(number) => code(&number.to_string()),
            Syntax::Float { .. } | Syntax::Fraction { .. } => "number".into(),
            Syntax::Digits { .. } | Syntax::Char | Syntax::String | Syntax::Text { .. } => "string".into(),
            Syntax::Word(names) => code(&quoted(names.written)),
            Syntax::Ref(target) => {
                let kinds: Vec<_> = self
                    .kinds
                    .iter()
                    .filter(|kind| kind.answers(target))
                    .map(|kind| self.kind_link(kind))
                    .collect();
                format!("{} name", if kinds.is_empty() { escaped(target.name()) } else { kinds.join(" / ") })
            }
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
                [list, single] if matches!(list.unbounded(), Syntax::List { .. }) => {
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
