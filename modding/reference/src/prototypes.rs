//! The page of each prototype that the mods have added.
//!
//! These pages are not in the document at first. Each kind has a script that hands them to `navigation.js`.

use anno_core::__private::words::count;

use crate::directory::PrototypeId;
use crate::game::kind_title;
use crate::html::{boxed, code, escaped, json_string, link, section};
use crate::sample::{Sample, Style};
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

    fn prototype_page(&self, (kind, name): PrototypeId<'_>, sample: &Sample) -> String {
        let author = self.game.author(kind, name);
        let author = author.map(|author| format!(", added by the mod {}", link("mods", author)));
        let referrer = |&(kind, name): &PrototypeId<'_>| {
            link(&self.directory.page_id((kind, name)), &format!("{}.{name}", kind_title(&self.kinds[kind])))
        };
        let referrers: String =
            self.sampled.referrers.get(&(kind, name)).into_iter().flatten().map(referrer).collect();
        format!(
            "<h1>{} <small>prototype</small></h1>\n<p>Of the kind {}{}. Scripts find it at {}.</p>\n\
             <h2>Values</h2>\n<p class=\"remarks\">As all the mods leave them. Fields at their default are left out.</p>\n\
             <pre class=\"values\"><code>{}</code></pre>\n{}",
            escaped(name),
            self.kind_link(kind),
            author.unwrap_or_default(),
            code(&crate::examples::place(self.game.root, &self.kinds[kind], name)),
            sample.text(Style::Linked, 0),
            section("Referred to by", &boxed("index", &referrers)),
        )
    }
}
