//! Sentences for schemas and generated docs, on the rules that their types cannot express, such as ranges and
//! aliases.

use alloc::{format, string::String, vec, vec::Vec};

use super::{Entry, KindOutline, NamedType, Names, Syntax, Table};
use crate::shape::Kind;
use crate::words::{MOST_KINDS_LISTED, families, lengths, one_of, quoted};

const VALIDATED: &str = "The game checks this value further.";

impl Syntax {
    /// Sentences on ranges, spellings and the like, here and in the unnamed types inside.
    ///
    /// If `kinds` is given, the sentence on a reference also lists the kinds that it may name.
    pub fn remarks(&self, kinds: Option<&[KindOutline<'_>]>) -> Vec<String> {
        let about = |part: &str, syntax: &Self| -> Vec<String> {
            let remarks = syntax.remarks(kinds).join(" ");
            let Some((first, rest)) = remarks.split_at_checked(1) else { return Vec::new() };
            vec![format!("{part}: {}{rest}", first.to_ascii_lowercase())]
        };
        let when = |holds: bool, remark: &str| Vec::from_iter(holds.then(|| remark.into()));
        match self {
            // The limits of a 64-bit integer are not worth a sentence.
            Self::Integer { min, max } => {
                match (*min > i64::MIN.into(), max.filter(|&max| max < i64::MAX.into())) {
                    (true, Some(max)) => vec![format!("An integer from {min} to {max}.")],
                    (true, None) => vec![format!("An integer of at least {min}.")],
                    (false, Some(max)) => vec![format!("An integer of at most {max}.")],
                    (false, None) => Vec::new(),
                }
            }
            Self::Float { range: Some(range), .. } => vec![format!("Must be {range}.")],
            Self::Digits { .. } => vec!["The number may stand in quotes.".into()],
            Self::Fraction { .. } => vec!["A fraction is cut off, toward zero.".into()],
            Self::Bounded { inner, min, max } => {
                let unit = match **inner {
                    Self::String => "character",
                    Self::Map { .. } => "key",
                    Self::Prototypes { .. } => "prototype",
                    _ => "item",
                };
                [vec![format!("Must have {}.", lengths(*min, *max, unit))], inner.remarks(kinds)].concat()
            }
            Self::Word(Names { written: "", .. }) => vec!["An empty string is the same as none.".into()],
            Self::Char => vec!["One character.".into()],
            Self::Text { example, .. } => vec![format!("A string such as {}.", quoted(example))],
            Self::Word(names) => names.remarks(),
            Self::Ref(target) => {
                let named = kinds.map(|kinds| {
                    let answering = kinds.iter().filter(|kind| kind.answers(target));
                    let names: Vec<String> = answering.map(|kind| kind.name().into()).collect();
                    let sort = match names.len() {
                        0 => format!("the kind {}", target.name()),
                        1..=MOST_KINDS_LISTED => format!("the kind {}", one_of(names)),
                        _ => families([target.name()]),
                    };
                    format!("The name of a prototype of {sort}.")
                });
                [
                    Vec::from_iter(named),
                    when(target.ignores_name_case(), "The name matches in any letter case."),
                ]
                .concat()
            }
            Self::Nullable(inner) => inner.remarks(kinds),
            Self::List { item, is_set, is_sparse, .. } => [
                when(*is_set, "No item may be repeated."),
                when(*is_sparse, "The list may have holes."),
                about("Each item", item),
            ]
            .concat(),
            Self::Map { key, value } => [about("Each key", key), about("Each value", value)].concat(),
            Self::Prototypes { prototype, .. } => about("Each value", prototype),
            Self::Table(table) if !table.by_key => (1..)
                .zip(&table.entries)
                .flat_map(|(place, entry)| about(&format!("Item {place}"), &entry.syntax))
                .collect(),
            Self::Either(ways) => match &ways[..] {
                [list, _single] if matches!(list.unbounded(), Self::List { .. }) => list.remarks(kinds),
                [Self::Integer { min: 1, max }, Self::Integer { min, max: Some(-1) }] => {
                    [Self::Integer { min: *min, max: *max }.remarks(kinds), vec!["Must not be 0.".into()]]
                        .concat()
                }
                _ => ways.iter().flat_map(|way| way.remarks(kinds)).collect(),
            },
            _ => Vec::new(),
        }
    }
}

impl Names {
    /// Sentences on the other spellings.
    pub fn remarks(&self) -> Vec<String> {
        let aliases = one_of(self.aliases.iter().map(|alias| quoted(alias)));
        let aliases = (!self.aliases.is_empty()).then(|| format!("Also read as {aliases}."));
        aliases.into_iter().chain(self.ignores_case.then(|| "Read in any letter case.".into())).collect()
    }
}

impl Entry {
    /// The [remarks](Syntax::remarks) on the value, and those on the entry's other keys and checks.
    pub fn remarks(&self, kinds: Option<&[KindOutline<'_>]>) -> Vec<String> {
        let mut remarks = [self.syntax.remarks(kinds), self.names.remarks()].concat();
        if let Some(field) = &self.field {
            remarks.extend(field.is_name().then(|| "Names the prototype.".into()));
            remarks.extend(field.is_validated().then(|| VALIDATED.into()));
        }
        remarks.dedup();
        remarks
    }
}

impl NamedType {
    /// The [remarks](Syntax::remarks) on the type as a whole. Its fields have their own.
    pub fn remarks(&self, kinds: Option<&[KindOutline<'_>]>) -> Vec<String> {
        let mut remarks =
            if let Syntax::Table(_) = self.syntax { Vec::new() } else { self.syntax.remarks(kinds) };
        remarks.extend(self.remarks_on_variants());
        remarks.extend(self.shape.is_validated().then(|| VALIDATED.into()));
        remarks
    }

    /// Those of the [remarks](Self::remarks) that say how an enum's variant is chosen.
    pub fn remarks_on_variants(&self) -> Vec<String> {
        let Kind::Enum(choices) = self.shape.kind() else { return Vec::new() };
        let default = (choices.tag().zip(choices.default_variant()))
            .map(|(tag, variant)| format!("Without {}, it is {}.", quoted(tag), quoted(variant.name())));
        let union = (self.shape.reference_targets().len() > 1)
            .then(|| "A name means the first of these kinds that has it.".into());
        default.into_iter().chain(union).collect()
    }
}

impl Table {
    /// Sentences on the keys that name no entry and are passed over.
    pub fn remarks(&self) -> Vec<String> {
        let allowed = self.allowed_keys.iter().map(|key| quoted(key.written)).collect::<Vec<_>>().join(", ");
        Vec::from_iter(
            (!allowed.is_empty()).then(|| format!("These keys are allowed and ignored: {allowed}.")),
        )
    }
}
