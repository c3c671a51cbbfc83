//! The page of each prototype that the mods have added.
//!
//! These pages are not in the document at first. Each kind has a script that hands them to `navigation.js`.

use std::collections::BTreeSet;

use anno_core::__private::words::{count, natural, one_of};

use crate::directory::PrototypeId;
use crate::examples::{entries_of, place};
use crate::game::kind_title;
use crate::html::{boxed, code, escaped, json_string, link, section};
use crate::phrases::is_single_or_list;
use crate::sample::{Sample, Style};
use crate::sampler::Sampler;
use crate::site::Site;

impl Site<'_> {
    /// The section of a kind's page that lists its prototypes.
    pub(crate) fn prototype_list(&self, kind: usize) -> String {
        let prototypes = &self.directory.by_kind[kind];
        let links: String =
            prototypes.iter().map(|(name, _)| link(&self.directory.page_id((kind, name)), name)).collect();
        let list = format!(
            "<h2 id=\"{}:prototypes\">{}</h2>\n<div class=\"index prototypes\" data-script=\"{kind}\">{links}</div>\n",
            self.kind_id(kind),
            count(prototypes.len(), "prototype"),
        );
        if links.is_empty() { links } else { list }
    }

    /// A script that gives the page of each prototype of a kind, by its id.
    pub(crate) fn prototype_script(&self, kind: usize) -> String {
        let prototypes = self.directory.by_kind[kind].iter().zip(&self.sampled.prototypes[kind]);
        let entry = |((name, _), sample): (&(&str, _), _)| {
            let id = self.directory.page_id((kind, name));
            format!("\"{id}\": {},\n", json_string(&self.prototype_page((kind, name), sample)))
        };
        format!("addPrototypes({{\n{}}});\n", prototypes.map(entry).collect::<String>())
    }

    /// `loaded` is the prototype as the game has read it.
    fn prototype_page(&self, (kind, name): PrototypeId<'_>, loaded: &Sample) -> String {
        let (outline, origin) = (&self.kinds[kind], self.game.origin(kind, name));
        let author = origin.and_then(|origin| origin.author.as_deref());
        let author = author.map(|author| format!(", added by the mod {}", link("mods", author)));
        let values = |sample: &Sample| {
            format!("<pre class=\"values\"><code>{}</code></pre>", sample.text(Style::Linked, 0))
        };
        let written = origin.and_then(|origin| Some((&origin.place, origin.written.as_ref()?))).map(
            |(place, value)| {
                let sample = Sampler::verbatim(self.outline, self.directory, outline.prototype, value);
                format!(
                    "<p>{} is as it was written, so a field that is not here is <code>nil</code>.</p>\n{}{}",
                    code(place),
                    values(&sample),
                    self.advice_on_lists(kind),
                )
            },
        );
        let read = if self.play.has_control_scripts() {
            let text = format!(
                "<p>{} is as the game has read it. A field that is not here has its default, and a reference gives the \
                 prototype of that <code>name</code>.</p>\n",
                code(&place("prototypes", outline, name))
            );
            section("In a control script", &(text + &values(loaded)))
        } else {
            section(
                "As the game has read it",
                &format!("<p>A field that is not here has its default.</p>\n{}", values(loaded)),
            )
        };
        format!(
            "<h1>{} <small>prototype</small></h1>\n<p>Of the kind {}{}.</p>\n{}{read}{}",
            escaped(name),
            self.kind_link(kind),
            author.unwrap_or_default(),
            section("In a data script", &written.unwrap_or_default()),
            section("Referred to by", &self.referrers((kind, name))),
        )
    }

    /// Warns of the fields that a loop over a kind meets both as a list and as a single value.
    fn advice_on_lists(&self, kind: usize) -> String {
        let entries = entries_of(self.outline, &self.kinds[kind]).into_iter();
        let either = entries.filter(|entry| is_single_or_list(self.outline.resolve(&entry.syntax)));
        let keys = BTreeSet::from_iter(either.map(|entry| code(entry.names.written)));
        if keys.is_empty() {
            return String::new();
        }
        format!(
            "<p class=\"remarks\">{} may be a list in one prototype and a single value in another. See {}.</p>",
            one_of(keys),
            link("guide.change", "how to loop over both"),
        )
    }

    /// The prototypes that refer to `target`, in a group for each kind and field.
    fn referrers(&self, target: PrototypeId<'_>) -> String {
        let mut groups: Vec<_> = self.sampled.referrers.get(&target).into_iter().flatten().collect();
        groups.sort_by_cached_key(|((kind, path), _)| {
            (natural(&kind_title(&self.kinds[*kind])), natural(path))
        });
        let group = |((kind, path), names): (&(usize, String), &Vec<&str>)| {
            let links = names.iter().map(|name| link(&self.directory.page_id((*kind, name)), name));
            format!(
                "<h4>{} of the kind {}{}</h4>{}\n",
                count(names.len(), "prototype"),
                self.kind_link(*kind),
                if path.is_empty() { String::new() } else { format!(", in {}", code(path)) },
                boxed("index", &links.collect::<String>()),
            )
        };
        groups.into_iter().map(group).collect()
    }
}
