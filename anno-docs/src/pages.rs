//! The pages of the reference. A browser shows one at a time.

use std::collections::BTreeSet;

use anno_core::outline::{KindOutline, Syntax};
use anno_lua::definitions::source::{index, literal};

use crate::html::{self, anchor, code, escaped, link, remarks, section};
use crate::markdown::{prose, summary};
use crate::site::{Home, Site};
use crate::types::Owner;

fn article(owner: &Owner, sort: &str, body: &str) -> String {
    let title = escaped(&owner.title);
    format!(
        "<article id=\"{}\" data-title=\"{title}\"><h1>{title} <small>{sort}</small></h1>\n{body}</article>\n",
        owner.id
    )
}

/// The fields, and then an example that a link at the top leads to.
fn with_example(owner: &Owner, fields: String, lua: Option<&String>) -> String {
    let Some(lua) = lua else { return fields };
    let id = format!("{}:example", owner.id);
    let example = section("Example", &format!("<pre class=\"example\" id=\"{id}\"><code>{lua}</code></pre>"));
    format!("<a class=\"jump\" href=\"#{id}\">Example</a>{fields}{example}")
}

/// Calls `see` on `syntax` and on all inside it, up to the named types.
fn walk<'a>(syntax: &'a Syntax, see: &mut impl FnMut(&'a Syntax)) {
    see(syntax);
    syntax.parts().into_iter().for_each(|part| walk(part, see));
}

/// Who mentions whom.
struct Uses {
    /// For each type, those that hold it.
    holders: Vec<BTreeSet<usize>>,
    /// For each type, those that flatten it.
    heirs: Vec<BTreeSet<usize>>,
    /// For each kind, the types that refer to it.
    referrers: Vec<BTreeSet<usize>>,
    /// The types that can stand somewhere that the checksum counts.
    counted: BTreeSet<usize>,
}

impl Site<'_> {
    pub(crate) fn pages(&self) -> String {
        let uses = self.uses();
        let kinds =
            self.kinds.iter().enumerate().map(|(position, kind)| self.kind_page(position, kind, &uses));
        let types = self.own_pages().into_iter().map(|index| self.type_page(index, &uses));
        [self.overview(), self.defines()].into_iter().chain(kinds).chain(types).collect()
    }

    fn uses(&self) -> Uses {
        let types = self.outline.types();
        let (mut holders, mut referrers) =
            (vec![BTreeSet::new(); types.len()], vec![BTreeSet::new(); self.kinds.len()]);
        let mut heirs = holders.clone();
        for (user, named) in types.iter().enumerate() {
            named.parents.iter().for_each(|&parent| _ = heirs[parent].insert(user));
            walk(&named.syntax, &mut |part| match part {
                Syntax::Named(held) => _ = holders[*held].insert(user),
                Syntax::Ref(target) => {
                    let answering =
                        self.kinds.iter().zip(&mut referrers).filter(|(kind, _)| kind.answers(target));
                    answering.for_each(|(_, referrers)| _ = referrers.insert(user));
                }
                _ => {}
            });
        }
        let (mut counted, mut pending) = (BTreeSet::new(), vec![self.outline.root()]);
        while let Some(syntax) = pending.pop() {
            match syntax {
                Syntax::Named(index) if counted.insert(*index) => pending.push(&types[*index].syntax),
                Syntax::Table(table) => pending.extend(
                    table
                        .entries
                        .iter()
                        .chain(table.rest.as_deref())
                        .filter(|entry| !entry.is_omitted())
                        .map(|entry| &entry.syntax),
                ),
                _ => pending.extend(syntax.parts()),
            }
        }
        Uses { holders, heirs, referrers, counted }
    }

    fn overview(&self) -> String {
        let owner = Owner { id: "overview".into(), title: self.game.name.into() };
        let row = |kind| {
            let docs = [self.kind_docs(kind), kind.shape.docs()].into_iter().find(|docs| !docs.is_empty());
            format!(
                "<tr><th>{}</th><td>{}</td></tr>\n",
                self.kind_link(kind),
                summary(docs.unwrap_or_default())
            )
        };
        let rows: String = self.kinds.iter().map(row).collect();
        let kinds = if rows.is_empty() { rows } else { format!("<table>{rows}</table>") };

        let root = self.game.root;
        let (docs, values) = match self.outline.root() {
            Syntax::Named(index) => {
                (self.outline.types()[*index].shape.docs(), &self.outline.types()[*index].syntax)
            }
            other => ("", other),
        };
        let values = match values {
            Syntax::Table(table) => {
                let others = table.entries.iter().filter(|entry| {
                    !matches!(self.outline.resolve(&entry.syntax), Syntax::Prototypes { .. })
                });
                let field = |entry: &anno_core::outline::Entry| {
                    let key = entry.names.written;
                    self.field(
                        &Owner { id: format!("overview.{}", anchor(key)), title: format!("{root}.{key}") },
                        key,
                        entry,
                    )
                };
                let fields: String = others.map(field).chain([self.rest(&owner, table)]).collect();
                let body = html::boxed("fields", &fields) + &html::remarks(&table.remarks());
                section(&format!("Other values in {}", code(root)), &body)
            }
            other => self.body(&owner, other),
        };
        let stages: Vec<_> = self.game.stages.iter().map(|stage| code(stage)).collect();
        let guide = format!(
            include_str!("guide.html"),
            root = escaped(root),
            stages = stages.join(", then every mod's ")
        );
        article(
            &owner,
            "modding reference",
            &[prose(docs), section("Kinds of prototype", &kinds), values, guide].concat(),
        )
    }

    fn defines(&self) -> String {
        let row = |(name, value): (&String, _)| {
            let (id, path) = (anchor(name), escaped(&name.split('.').map(index).collect::<String>()));
            let link = link(&format!("defines.{id}"), &format!("defines.{name}"));
            format!(
                "<tr id=\"defines.{id}\" data-title=\"defines{path}\"><th>{link}</th><td>{}</td></tr>\n",
                code(&literal(value))
            )
        };
        let rows: String = self.game.defines.iter().map(row).collect();
        let owner = Owner { id: "defines".into(), title: "defines".into() };
        let body = format!(
            "<p>The game's constants. Scripts can read them and cannot change them.</p><table>{rows}</table>"
        );
        if rows.is_empty() { rows } else { article(&owner, "constants", &body) }
    }

    fn kind_docs(&self, kind: &KindOutline<'_>) -> &'static str {
        kind.path.last().map_or("", |entry| entry.docs())
    }

    fn kind_page(&self, position: usize, kind: &KindOutline<'_>, uses: &Uses) -> String {
        let owner = Owner { id: self.kind_id(kind), title: self.kind_title(kind) };
        let named = if let Syntax::Named(index) = kind.prototype { Some(*index) } else { None };
        let syntax = named.map_or(kind.prototype, |index| &self.outline.types()[index].syntax);
        let aliases = kind.path.last().map_or(&[][..], |entry| entry.names.aliases);
        let mut notes: Vec<_> =
            aliases.iter().map(|alias| format!("This kind is also read as {alias:?}.")).collect();
        if let Some(bounded @ Syntax::Bounded { .. }) = kind.path.last().map(|entry| &entry.syntax) {
            notes.extend(bounded.remarks(None).into_iter().take(1));
        }
        notes.extend(named.into_iter().flat_map(|index| self.outline.types()[index].remarks_on_variants()));
        notes.extend(kind.shape.ignores_name_case().then(|| "Names match in any letter case.".into()));
        notes.extend(kind.is_omitted().then(|| "No part of this kind is in the checksum.".into()));
        notes.extend(kind.shape.is_validated().then(|| "The game checks each prototype further.".into()));
        let is_elsewhere = |user: &&usize| !matches!(self.home_of(**user), Home::Overview);
        let holders = named.iter().flat_map(|&index| &uses.holders[index]).filter(is_elsewhere);
        let body = [
            prose(self.kind_docs(kind)),
            prose(kind.shape.docs()),
            remarks(&notes),
            with_example(&owner, self.body(&owner, syntax), self.examples.kinds[position].as_ref()),
            self.listed("Referred to by", &uses.referrers[position]),
            self.listed("Used in", holders),
            self.listed("Its fields are part of", named.iter().flat_map(|&index| &uses.heirs[index])),
        ];
        article(&owner, "kind", &body.concat())
    }

    fn type_page(&self, index: usize, uses: &Uses) -> String {
        let (named, holders) = (&self.outline.types()[index], &uses.holders[index]);
        let owner = Owner { id: anchor(&named.name), title: named.name.clone() };
        let is_omitted = !uses.counted.contains(&index) && uses.heirs[index].is_empty();
        let mut notes =
            Vec::from_iter(is_omitted.then(|| "Wherever this is used, it is not in the checksum.".into()));
        notes.extend(named.remarks_on_variants());
        notes.extend(named.shape.is_validated().then(|| "The game checks this value further.".into()));
        let body = [
            prose(named.shape.docs()),
            remarks(&notes),
            with_example(&owner, self.body(&owner, &named.syntax), self.examples.types.get(&index)),
            self.listed("Used in", holders),
            self.listed("Its fields are part of", &uses.heirs[index]),
        ];
        article(&owner, "type", &body.concat())
    }

    /// A section of links to types.
    fn listed<'a>(&self, heading: &str, types: impl IntoIterator<Item = &'a usize>) -> String {
        let links: String = types.into_iter().map(|&index| self.type_link(index)).collect();
        section(heading, &html::boxed("index", &links))
    }
}
