//! How a type is written: its fields, its variants, or a phrase.

use std::collections::BTreeSet;

use anno_core::__private::words::{clip, count};
use anno_core::Value;
use anno_core::outline::{Entry, NamedType, Syntax, Table};
use anno_core::shape::Variant;
use anno_lua::__private::{literal, quoted};

use crate::html::{boxed, code, escaped, link, remarks, section};
use crate::owner::{Owner, heading, is_untagged};
use crate::sample::Style;
use crate::sampler::Sampler;
use crate::site::Site;

/// A parent with no more fields than this shows them without being asked.
const OPEN_UP_TO: usize = 8;

const OMITTED: &str = "<span class=\"badge omitted\">not in checksum</span>";
pub(crate) const REQUIRED: &str = "<span class=\"badge required\">required</span>";
pub(crate) const OPTIONAL: &str = "<span class=\"badge\">optional</span>";

impl Site<'_> {
    pub(crate) fn named_body(&self, owner: &Owner, named: &NamedType) -> String {
        let is_untagged = is_untagged(named);
        let Syntax::Variants(variants) = &named.syntax else { return self.body(owner, &named.syntax) };
        let variant = |(number, (variant, syntax)): (usize, &(&Variant, Syntax))| {
            self.variant(owner, variant, syntax, is_untagged.then_some(number))
        };
        let advice = Vec::from_iter(
            is_untagged.then(|| "Write it in any one of these forms, with no key around it.".into()),
        );
        section("One of", &(remarks(&advice) + &(1..).zip(variants).map(variant).collect::<String>()))
    }

    pub(crate) fn body(&self, owner: &Owner, syntax: &Syntax) -> String {
        let Syntax::Table(table) = syntax else {
            let details = self.remarks(syntax, syntax.remarks(None));
            return section("Written as", &format!("<p class=\"type\">{}</p>{details}", self.phrase(syntax)));
        };
        let fields = self.table(owner, table);
        section("Fields", if fields.is_empty() { "<p>None: write <code>{}</code>.</p>" } else { &fields })
    }

    /// An untagged variant has a `form` number for its heading, since a script never writes its name.
    fn variant(&self, owner: &Owner, variant: &Variant, syntax: &Syntax, form: Option<usize>) -> String {
        let owner = owner.variant(variant, syntax, form);
        let heading = |name: &str| link(&owner.id, name);
        let named = || match form {
            Some(number) => format!("<a class=\"form\" href=\"#{}\">Form {number}</a>", owner.id),
            None => heading(variant.name()),
        };
        let (name, ty, rest) = match syntax {
            Syntax::Word(names) => {
                (heading(&quoted(names.written)), String::new(), remarks(&syntax.remarks(None)))
            }
            Syntax::Number(number) => (heading(&number.to_string()), escaped(variant.name()), String::new()),
            Syntax::Table(table) => (named(), "table".into(), self.table(&owner, table)),
            // The table has a second flattened enum.
            Syntax::Variants(inner) => {
                let each = inner.iter().map(|(variant, syntax)| self.variant(&owner, variant, syntax, None));
                (named(), "one of".into(), each.collect())
            }
            _ => (named(), self.phrase(syntax), self.remarks(syntax, syntax.remarks(None))),
        };
        let (open, docs) = (owner.open("variant"), self.prose(variant.docs()));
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
        let inheritance = self.outline.inheritance(table);
        let key = |(position, &entry): (usize, &&'_ Entry)| heading(table, position, entry.names.written);
        let keys: Vec<String> = inheritance.own.iter().enumerate().map(key).collect();

        let mut html = remarks(&notes);
        let fields =
            keys.iter().zip(&inheritance.own).map(|(key, entry)| self.field(&owner.inner(key), key, entry));
        html += &boxed("fields", &fields.chain([self.rest(owner, table)]).collect::<String>());
        let mut shown = inheritance.own.iter().map(|entry| entry.names.written).collect();
        html + &self.inherited(owner, &inheritance.bases, &mut shown)
    }

    /// A link to each ancestor that gives fields. `decoration.js` copies those fields here when the page is shown.
    fn inherited(&self, owner: &Owner, bases: &[usize], shown: &mut BTreeSet<&'static str>) -> String {
        let mut html = String::new();
        for &base in bases {
            let Some(inheritance) = &self.inheritances[base] else { continue };
            let given: Vec<_> =
                inheritance.own.iter().filter(|entry| shown.insert(entry.names.written)).collect();
            let required =
                given.iter().filter(|entry| entry.is_required).map(|entry| code(entry.names.written));
            let required = required.collect::<Vec<_>>().join(", ");
            if !given.is_empty() {
                html += &format!(
                    "<details data-owner=\"{}\" data-from=\"{}\"{}><summary>{} from {}{}</summary></details>\n",
                    owner.id,
                    self.type_id(base),
                    if given.len() <= OPEN_UP_TO { " open" } else { "" },
                    count(given.len(), "field"),
                    self.type_link(base),
                    if required.is_empty() {
                        required
                    } else {
                        format!("<span class=\"needed\">required: {required}</span>")
                    },
                );
            }
            html += &self.inherited(owner, &inheritance.bases, shown);
        }
        html
    }

    /// The entry for the keys that are the modder's to choose, if the table has a `rest` map.
    pub(crate) fn rest(&self, owner: &Owner, table: &Table) -> String {
        let Some(rest) = &table.rest else { return String::new() };
        let Syntax::Map { key, value, .. } = rest.syntax.unbounded() else { return String::new() };
        owner.rest().row(
            "any other key",
            &format!("from {} to {}", self.phrase(key), self.phrase(value)),
            if rest.is_omitted() { OMITTED } else { "" },
            &(self.prose(rest.docs()) + &remarks(&rest.remarks(None))),
        )
    }

    pub(crate) fn default_badge(&self, syntax: &Syntax, default: &Value) -> String {
        let sample =
            Some(Sampler::new(self.outline, None).sample(syntax, default)).filter(|it| it.fits_a_line());
        let shown =
            sample.map_or_else(|| escaped(&clip(&literal(default), 400)), |it| it.text(Style::Html, 0));
        format!("<span class=\"badge\">default <code>{shown}</code></span>")
    }

    pub(crate) fn field(&self, owner: &Owner, key: &str, entry: &Entry) -> String {
        let presence = match entry.default_value() {
            _ if entry.is_required => REQUIRED.into(),
            None => OPTIONAL.into(),
            Some(default) => self.default_badge(&entry.syntax, &default),
        };
        let omitted = if entry.is_omitted() { OMITTED } else { "" };
        let (ty, details) = match &entry.syntax {
            Syntax::Table(table) if entry.field.is_none() => {
                ("table".into(), remarks(&entry.names.remarks()) + &self.table(owner, table))
            }
            other => (self.phrase(other), self.remarks(other, entry.remarks(None))),
        };
        owner.row(key, &ty, &format!("{omitted}{presence}"), &(self.prose(entry.docs()) + &details))
    }
}
