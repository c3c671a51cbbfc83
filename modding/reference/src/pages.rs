//! The overview, and the pages of the kinds, the types, the constants and the settings.

use anno_core::__private::words::{count, natural};
use anno_core::Value;
use anno_core::outline::{Entry, NamedType, Syntax};
use anno_core::shape::Shape;
use anno_lua::__private::{index, literal};

use crate::game::{Mod, Setting, kind_title};
use crate::html::{anchor, article, badge, boxed, code, escaped, example, link, remarks, section};
use crate::owner::Owner;
use crate::phrases::MOST_KINDS_NAMED;
use crate::sample::Style;
use crate::site::{Home, Site};
use crate::uses::Uses;

impl Site<'_> {
    pub(crate) fn pages(&self) -> String {
        let uses = Uses::new(self.outline, |index| self.page_of(index));
        let kinds = (0..self.kinds.len()).map(|kind| self.kind_page(kind, &uses));
        let types = self.own_pages().into_iter().map(|index| self.type_page(index, &uses));
        let others = [self.overview(), self.guide(), self.settings(), self.defines(), self.script_pages()];
        others.into_iter().chain(kinds).chain(types).collect()
    }

    fn overview(&self) -> String {
        let row = |(position, kind): (usize, &anno_core::outline::KindOutline<'_>)| {
            let docs =
                [self.kind_docs(position), kind.shape.docs()].into_iter().find(|docs| !docs.is_empty());
            let number = match self.directory.by_kind[position].len() {
                0 => String::new(),
                number => link(&format!("{}:prototypes", self.kind_id(position)), &number.to_string()),
            };
            let (name, docs) = (self.kind_link(position), self.summary(docs.unwrap_or_default()));
            format!("<tr><th>{name}</th><td class=\"number\">{number}</td><td>{docs}</td></tr>\n")
        };
        let rows: String = self.kinds.iter().enumerate().map(row).collect();
        let kinds = if rows.is_empty() { rows } else { format!("<table>{rows}</table>") };
        let root = match self.outline.root() {
            Syntax::Named(index) => Some(&self.outline.types()[*index]),
            _ => None,
        };
        let body = [
            self.failure(),
            self.prose(root.map_or("", NamedType::docs)),
            format!("<p>New here? Begin with {}.</p>\n", link("guide", "Writing a mod")),
            self.mods(),
            section("Kinds of prototype", &kinds),
            self.other_values(root),
            include_str!("legend.html").into(),
        ];
        article("overview", self.game.name, "modding reference", &body.concat())
    }

    /// What is wrong with the installed mods, and what the reference lacks for it.
    fn failure(&self) -> String {
        if self.game.report.is_empty() {
            return String::new();
        }
        let names: Vec<_> = self.game.left_out.iter().map(|name| code(name)).collect();
        let loss = match names.is_empty() {
            true => "the prototypes that do not load".into(),
            false => names.join(", "),
        };
        format!(
            "<details class=\"warning\"><summary>The installed mods do not load, so this reference leaves out {loss}.\
             </summary><pre><code>{}</code></pre></details>\n",
            escaped(&self.game.report)
        )
    }

    fn mods(&self) -> String {
        let row = |found: &Mod| {
            let origins = self.game.origins.iter().flat_map(|kind| kind.values());
            let added = origins.filter(|origin| origin.author.as_ref() == Some(&found.name));
            format!(
                "<tr><th>{}</th><td class=\"number\">{}</td><td>{}{}</td></tr>\n",
                escaped(&found.name),
                escaped(&found.version),
                if found.is_base { "Part of the game. " } else { "" },
                if self.game.origins.is_empty() {
                    String::new()
                } else {
                    format!("Adds {}.", count(added.count(), "prototype"))
                },
            )
        };
        let rows: String = self.game.mods.iter().map(row).collect();
        let body = match rows.is_empty() {
            true => "<p>This reference was made without any mod.</p>".into(),
            false => {
                format!("<p>This reference was made with these mods, in load order.</p><table>{rows}</table>")
            }
        };
        format!(
            "<section id=\"mods\" data-title=\"Mods and their versions\"><h2>Mods</h2>\n{body}</section>\n"
        )
    }

    /// What the root holds beside its kinds.
    fn other_values(&self, root: Option<&NamedType>) -> String {
        let owner = Owner { id: "overview".into(), title: self.game.root.into() };
        match (root, root.map_or(self.outline.root(), |root| &root.syntax)) {
            (_, Syntax::Table(table)) => {
                let is_other = |entry: &&Entry| {
                    !matches!(self.outline.resolve(&entry.syntax), Syntax::Prototypes { .. })
                };
                let field =
                    |entry: &Entry| self.field(&owner.inner(entry.names.written), entry.names.written, entry);
                let fields =
                    table.entries.iter().filter(is_other).map(field).chain([self.rest(&owner, table)]);
                let body = boxed("fields", &fields.collect::<String>()) + &remarks(&table.remarks());
                section(&format!("Other values in {}", code(self.game.root)), &body)
            }
            (Some(root), _) => self.named_body(&owner, root),
            (None, other) => self.body(&owner, other),
        }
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
        let body = format!(
            "<p>The game's constants. Scripts can read them and cannot change them.</p><table>{rows}</table>"
        );
        if rows.is_empty() { rows } else { article("defines", "defines", "constants", &body) }
    }

    fn settings(&self) -> String {
        let Some(settings) = &self.game.settings else { return String::new() };
        let owner = Owner { id: "settings".into(), title: "settings".into() };
        let row = |Setting { name, author, section, value, default, bounds, allowed }: &Setting| {
            let mut notes = Vec::new();
            for (word, bound) in ["least", "most"].iter().zip(bounds) {
                notes.extend(bound.iter().map(|bound| format!("At {word} {}.", literal(bound))));
            }
            let list = |values: &Vec<_>| values.iter().map(literal).collect::<Vec<_>>().join(", ");
            notes.extend(allowed.iter().map(|values| format!("One of {}.", list(values))));
            notes.extend(
                (value != default).then(|| format!("This reference was made with {}.", literal(value))),
            );
            let (when, place) = match section {
                Some(section) => {
                    let place = code(&format!("settings.{section}{}.value", index(name)));
                    let readers = match *section {
                        "startup" => "Every script reads",
                        "global" => "Scripts during play read",
                        _ => "Client scripts read",
                    };
                    (*section, format!("{readers} it as {place}."))
                }
                None => ("for each player", String::new()),
            };
            let ty = match default {
                Value::Bool(_) => "boolean",
                Value::Int(_) => "integer",
                Value::Float(_) => "number",
                Value::Map(_) => "colour",
                _ => "string",
            };
            let author = author.as_ref().map(|author| format!("From the mod {}. ", link("mods", author)));
            owner.inner(name).row(
                name,
                ty,
                &(badge(when) + &self.default_badge(&Syntax::Any, default)),
                &format!("<p>{}{place}</p>{}", author.unwrap_or_default(), remarks(&notes)),
            )
        };
        let body = format!(
            "<p>What the mods let a player choose. To add your own, see {}.</p>\n{}",
            link("guide.settings", "the guide"),
            match settings.is_empty() {
                true => "<p>No mod declares one yet.</p>".into(),
                false => boxed("fields", &settings.iter().map(row).collect::<String>()),
            }
        );
        article("settings", "Settings", "", &body)
    }

    fn kind_docs(&self, kind: usize) -> &'static str {
        self.kinds[kind].path.last().map_or("", |entry| entry.docs())
    }

    fn kind_page(&self, position: usize, uses: &Uses) -> String {
        let kind = &self.kinds[position];
        let owner = Owner { id: self.kind_id(position), title: kind_title(kind) };
        let index = if let Syntax::Named(index) = kind.prototype { Some(*index) } else { None };
        let named = index.map(|index| &self.outline.types()[index]);
        let aliases = kind.path.last().map_or(&[][..], |entry| entry.names.aliases);
        let mut notes: Vec<_> =
            aliases.iter().map(|alias| format!("This kind is also read as {alias:?}.")).collect();
        if let Some(bounded @ Syntax::Bounded { .. }) = kind.path.last().map(|entry| &entry.syntax) {
            notes.extend(bounded.remarks(None).into_iter().take(1));
        }
        notes.extend(named.into_iter().flat_map(NamedType::remarks_on_variants));
        notes.extend(kind.shape.ignores_name_case().then(|| "Names match in any letter case.".into()));
        notes.extend(kind.is_omitted().then(|| "No part of this kind is in the checksum.".into()));
        notes.extend(kind.shape.is_validated().then(|| "The game checks each prototype further.".into()));

        // A large family lists what refers to it once, on its own page.
        let is_large = |family: &&Shape| self.directory.family(family).len() > MOST_KINDS_NAMED;
        let (large, small): (Vec<_>, Vec<_>) = kind.shape.families().into_iter().partition(is_large);
        let large = large.iter().filter_map(|family| self.outline.index_of(family));
        let families: String = large.map(|index| self.family_link(index)).collect();
        let referrers = small.iter().filter_map(|family| uses.referrers.get(&family.id())).flatten();
        let own = index.filter(|&index| self.homes[index] == Home::Kind(position));
        let (list, script) = (self.prototype_list(position), self.examples.of_kind(position, Style::Html));
        let body = [
            jumps(&owner, !list.is_empty(), script.is_some()),
            self.prose(self.kind_docs(position)),
            self.prose(named.map_or(kind.shape.docs(), NamedType::docs)),
            remarks(&notes),
            named.map_or_else(|| self.body(&owner, kind.prototype), |named| self.named_body(&owner, named)),
            own.map(|index| self.during_play(index)).unwrap_or_default(),
            self.example_section(&owner, script),
            list,
            section("Referred to by", &field_index(referrers)),
            section("Belongs to the families", &boxed("index", &families)),
            own.map(|index| self.relations(index, uses)).unwrap_or_default(),
        ];
        article(&owner.id, &owner.title, "kind", &body.concat())
    }

    fn type_page(&self, index: usize, uses: &Uses) -> String {
        let named = &self.outline.types()[index];
        let owner = self.page_of(index);
        let is_omitted = uses.omitted.contains(&index);
        let mut notes =
            Vec::from_iter(is_omitted.then(|| "Wherever this is used, it is not in the checksum.".into()));
        notes.extend(named.remarks_on_variants());
        notes.extend(named.shape.is_validated().then(|| "The game checks this value further.".into()));
        let script = self.examples.of_type(index);
        let (written, played) = (remarks(&notes) + &self.named_body(&owner, named), self.during_play(index));
        let body = [
            jumps(&owner, false, script.is_some()),
            self.prose(named.docs()),
            match (named.shape.is_object(), uses.in_data.contains(&index)) {
                (false, _) => written + &played,
                (true, true) => {
                    played
                        + &section("In data scripts", "<p>There it is no object, but plain data.</p>")
                        + &written
                }
                (true, false) => played,
            },
            self.example_section(&owner, script),
            self.relations(index, uses),
        ];
        article(
            &owner.id,
            &owner.title,
            if named.shape.is_object() { "object" } else { "type" },
            &body.concat(),
        )
    }

    fn example_section(&self, owner: &Owner, script: Option<String>) -> String {
        section(
            "Example",
            &script.map(|script| example(&owner.id, self.game.data_script(), &script)).unwrap_or_default(),
        )
    }

    /// The sections that end a type's page: its family, the types that hold it, and those that flatten it.
    fn relations(&self, index: usize, uses: &Uses) -> String {
        let shape = self.outline.types()[index].shape;
        let (kinds, mut family) = (self.directory.family(shape), String::new());
        let is_large = kinds.len() > MOST_KINDS_NAMED;
        if self.outline.index_of(shape) == Some(index)
            && (is_large || !kinds.is_empty() && self.homes[index] == Home::OwnPage)
        {
            family = format!(
                "<h2 id=\"{}:family\">Kinds of this family</h2>\n<p>A reference to it names a prototype of any of these.</p>{}\n{}",
                self.type_id(index),
                boxed("index", &kinds.iter().map(|&kind| self.kind_link(kind)).collect::<String>()),
                section(
                    "The family is referred to by",
                    &field_index(uses.referrers.get(&shape.id()).into_iter().flatten())
                ),
            );
        }
        let is_kind = matches!(self.homes[index], Home::Kind(_));
        let holders =
            uses.holders[index].iter().filter(|&&user| !is_kind || self.homes[user] != Home::Overview);
        family + &self.listed("Used in", holders) + &self.listed("Its fields are part of", &uses.heirs[index])
    }

    /// A section of links to types.
    fn listed<'a>(&self, heading: &str, types: impl IntoIterator<Item = &'a usize>) -> String {
        let links: String = types.into_iter().map(|&index| self.type_link(index)).collect();
        section(heading, &boxed("index", &links))
    }
}

/// Links to fields, in natural order.
fn field_index<'a>(fields: impl Iterator<Item = &'a Owner>) -> String {
    let mut fields: Vec<_> = fields.collect();
    fields.sort_by_cached_key(|field| (natural(&field.title), &field.id));
    fields.dedup();
    boxed("index", &fields.into_iter().map(|field| link(&field.id, &field.title)).collect::<String>())
}

/// Links to the sections that stand below a page's fields.
fn jumps(owner: &Owner, has_prototypes: bool, has_example: bool) -> String {
    let all = [(has_example, "example", "Example"), (has_prototypes, "prototypes", "Prototypes")];
    let there = all.into_iter().filter(|(is_there, ..)| *is_there);
    boxed("jumps", &there.map(|(_, id, text)| link(&format!("{}:{id}", owner.id), text)).collect::<String>())
}
