//! The prototypes that the mods have added: where each is, its values, and what refers to it.
//!
//! Their pages are not in the document at first. Each kind has a script that hands them to `navigation.js`.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};

use anno_core::__private::words::count;
use anno_core::Value;
use anno_core::outline::{KindOutline, Outline};
use anno_core::shape::Shape;

use crate::game::table_of;
use crate::html::{anchor, boxed, code, escaped, json_string, link, section};
use crate::sample::{Sample, Style};
use crate::sampler::Sampler;
use crate::site::{Site, kind_title};

/// A kind's position, and a prototype's name.
pub(crate) type PrototypeId<'a> = (usize, &'a str);

/// Finds prototypes by name.
pub(crate) struct Directory<'a> {
    /// The prototypes of each kind, in name order.
    pub(crate) by_kind: Vec<Vec<(&'a str, &'a Value)>>,
    /// For each type that a reference can have, the kinds that it may land in.
    pub(crate) families: HashMap<TypeId, Vec<usize>>,
    by_lower_case_name: HashMap<String, Vec<PrototypeId<'a>>>,
    /// Each kind's part of an id.
    anchors: Vec<String>,
}

impl<'a> Directory<'a> {
    pub(crate) fn new(kinds: &[KindOutline<'_>], data: &'a Value) -> Self {
        let (mut by_kind, mut families) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut by_lower_case_name = HashMap::<_, Vec<_>>::new();
        for (position, kind) in kinds.iter().enumerate() {
            let prototypes = table_of(kind, data).into_iter().flatten();
            by_kind.push(Vec::from_iter(prototypes.map(|(name, value)| (name.as_str(), value))));
            for (name, _) in &by_kind[position] {
                by_lower_case_name.entry(name.to_ascii_lowercase()).or_default().push((position, *name));
            }
            kind.shape
                .families()
                .iter()
                .for_each(|family| families.entry(family.id()).or_default().push(position));
        }
        let anchors = kinds.iter().map(|kind| anchor(&kind_title(kind))).collect();
        Self { by_kind, families, by_lower_case_name, anchors }
    }

    /// The kinds that a reference to `target` may land in.
    pub(crate) fn family(&self, target: &Shape) -> &[usize] {
        self.families.get(&target.id()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn find(&self, target: &Shape, name: &str) -> Option<PrototypeId<'a>> {
        let (alike, family) = (self.by_lower_case_name.get(&name.to_ascii_lowercase())?, self.family(target));
        let is_it = |(kind, found): &&PrototypeId<'_>| {
            family.contains(kind) && (*found == name || target.ignores_name_case())
        };
        alike.iter().find(is_it).copied()
    }

    /// Whether any prototype has this name, in any letter case.
    pub(crate) fn is_taken(&self, name: &str) -> bool {
        self.by_lower_case_name.contains_key(&name.to_ascii_lowercase())
    }

    pub(crate) fn page_id(&self, (kind, name): PrototypeId<'_>) -> String {
        format!("prototype.{}.{}", self.anchors[kind], anchor(name))
    }
}

/// The values of all the prototypes.
pub(crate) struct Sampled<'a> {
    /// Each kind's, in the directory's order.
    pub(crate) prototypes: Vec<Vec<Sample>>,
    /// The best value of each named type that they use.
    pub(crate) types: HashMap<usize, Sample>,
    referrers: HashMap<PrototypeId<'a>, BTreeSet<PrototypeId<'a>>>,
}

impl<'a> Sampled<'a> {
    pub(crate) fn new(outline: &'a Outline, kinds: &[KindOutline<'_>], directory: &'a Directory<'a>) -> Self {
        let (mut sampler, mut referrers) =
            (Sampler::new(outline, Some(directory)), HashMap::<_, BTreeSet<_>>::new());
        let mut prototypes = vec![Vec::new(); kinds.len()];
        for (position, kind) in kinds.iter().enumerate() {
            for (name, value) in &directory.by_kind[position] {
                prototypes[position].push(sampler.sample(kind.prototype, value));
                for target in sampler.references.drain(..) {
                    referrers.entry(target).or_default().insert((position, *name));
                }
            }
        }
        Self { prototypes, types: sampler.best, referrers }
    }
}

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
