//! Chooses an example for each kind and type. Each is a script that adds a prototype, and is known to load.

use std::collections::BTreeSet;

use anno_core::Value;
use anno_core::outline::{Entry, KindOutline, Outline, Syntax};
use anno_lua::__private::{index, literal, quoted, tables_on_the_way};

use crate::candidate::{Example, lower_case_words, with_needs};
use crate::directory::Directory;
use crate::game::Subject;
use crate::hosts::Routes;
use crate::invent::Inventor;
use crate::sample::{Sample, Style};
use crate::sampler::{Sampled, Sampler};
use crate::trial::Trial;

/// The examples of one game that are known to load.
pub(crate) struct Examples<'a> {
    outline: &'a Outline,
    kinds: &'a [KindOutline<'a>],
    root: &'a str,
    /// One for each kind, then one for each type, and last the changed copy.
    all: Vec<Option<Example>>,
    /// A script that copies a prototype and changes a field that may be absent.
    copying: Option<String>,
    /// For each kind, the first of the base mods' prototypes.
    base_names: Vec<Option<&'a str>>,
}

/// Where a script finds a prototype, as Lua.
pub(crate) fn place(root: &str, kind: &KindOutline<'_>, name: &str) -> String {
    let keys = kind.path.iter().map(|entry| entry.names.written).chain([name]);
    tables_on_the_way(root).1 + &keys.map(index).collect::<String>()
}

/// The entries of a kind's prototypes, in all their variants.
pub(crate) fn entries_of<'a>(outline: &'a Outline, kind: &KindOutline<'a>) -> Vec<&'a Entry> {
    let whole = outline.resolve(kind.prototype);
    let ways = if let Syntax::Variants(_) = whole { whole.parts() } else { vec![whole] };
    let entries =
        |way| if let Syntax::Table(table) = outline.resolve(way) { &table.entries[..] } else { &[] };
    ways.into_iter().flat_map(entries).collect()
}

/// The keys by which a prototype may name itself. `data:extend` uses `name`, whatever the type says.
fn name_keys(outline: &Outline, kind: &KindOutline<'_>) -> Vec<&'static str> {
    let names = entries_of(outline, kind)
        .into_iter()
        .filter(|entry| entry.field.as_ref().is_some_and(|it| it.is_name()));
    names.map(|entry| entry.names.written).chain(["name"]).collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'a> Examples<'a> {
    /// They build on the base mods, and take no name that is in `installed`. `with_types` says whether the types get examples too, and not only the kinds.
    pub(crate) fn gather(
        subject: &'a Subject<'a>,
        kinds: &'a [KindOutline<'a>],
        installed: &Directory<'_>,
        with_types: bool,
    ) -> Self {
        let (outline, game) = (&subject.outline, &subject.game);
        let directory = &Directory::new(kinds, subject.base_data);
        let sampled = &Sampled::new(outline, kinds, directory);
        let mut examples =
            Self { outline, kinds, root: game.root, all: Vec::new(), copying: None, base_names: Vec::new() };
        let mut taken = BTreeSet::new();
        let mut free_name = |name: &str| {
            let wanted = format!("my-{}", lower_case_words(name, '-'));
            let mut names =
                [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
            let is_free = |name: &str| !installed.is_taken(name) && !directory.is_taken(name);
            names.find(|name| is_free(name) && taken.insert(name.clone())).unwrap_or(wanted)
        };

        let model = |kind: usize| {
            let all = directory.by_kind[kind].iter().map(|(name, _)| *name).zip(&sampled.prototypes[kind]);
            all.filter(|(_, sample)| sample.is_writable()).min_by_key(|(_, sample)| sample.awkwardness())
        };
        let models: Vec<_> = (0..kinds.len()).map(model).collect();
        let real_names: Vec<_> = models.iter().map(|model| model.map(|(name, _)| name)).collect();
        let new_names: Vec<_> = kinds.iter().map(|kind| free_name(kind.name())).collect();
        let inventor = Inventor {
            outline,
            kinds,
            directory,
            real_names: &real_names,
            new_names: &new_names,
            real: &sampled.types,
        };

        for (kind, model) in models.iter().enumerate() {
            let copy = model.map(|(name, whole)| {
                let sample = Sampler::shortened(outline, kinds[kind].prototype, whole);
                examples.copy_of(kind, name, &sample, &new_names[kind])
            });
            examples.all.push(copy.or_else(|| inventor.example(kind)));
        }
        let routes = with_types.then(|| Routes::new(outline, kinds));
        for (index, named) in outline.types().iter().enumerate() {
            let route = routes.as_ref().and_then(|routes| routes.to(index));
            examples.all.push(route.and_then(|route| inventor.host(&route, index, free_name(&named.name))));
        }
        let mut base_models: Vec<_> =
            models.iter().enumerate().filter_map(|(kind, model)| Some((kind, (*model)?))).collect();
        base_models.sort_by_key(|(kind, _)| std::cmp::Reverse(directory.by_kind[*kind].len()));
        let copy_name = free_name("copy");
        let copying =
            base_models.into_iter().find_map(|(kind, model)| examples.changed_copy(kind, model, &copy_name));
        let (copy, script) = copying.unzip();
        examples.all.push(copy);

        let is_new =
            |example: &Example| directory.by_kind[example.kind].iter().all(|(name, _)| *name != example.name);
        examples.all.iter_mut().for_each(|example| _ = example.take_if(|example| !is_new(example)));
        let mut trial = Trial { kinds, data: subject.base_data.clone(), check: subject.check, known: None };
        trial.sift(&mut examples.all);
        // A copy may be refused for its new name, where a prototype that is made up is not.
        let refused: Vec<_> =
            (0..kinds.len()).filter(|&kind| examples.all[kind].is_none() && models[kind].is_some()).collect();
        if !refused.is_empty() {
            refused.into_iter().for_each(|kind| examples.all[kind] = inventor.example(kind).filter(is_new));
            trial.sift(&mut examples.all[..kinds.len()]);
        }
        examples.base_names = directory.by_kind.iter().map(|all| Some(all.first()?.0)).collect();
        examples.copying = script.filter(|_| examples.all.last().is_some_and(Option::is_some));
        examples
    }

    fn copy_of(&self, kind: usize, old: &str, sample: &Sample, new: &str) -> Example {
        let keys = name_keys(self.outline, &self.kinds[kind]);
        Example {
            kind,
            name: new.into(),
            sample: sample.renamed(old, new, &|key| keys.contains(&key)),
            needs: [].into(),
        }
    }

    /// A copy with one added to a number that has a default, and the script that makes it.
    fn changed_copy(
        &self,
        kind: usize,
        (old, sample): (&str, &Sample),
        new: &str,
    ) -> Option<(Example, String)> {
        let outline = &self.kinds[kind];
        let Syntax::Table(table) = self.outline.resolve(outline.prototype) else { return None };
        let Value::Map(mut fields) = sample.to_value() else { return None };
        let has_other_name = fields.get("name").is_some_and(|name| name.as_str() != Some(old));
        let (entry, default) = table.entries.iter().find_map(|entry| {
            // A script must know the one key and the one spelling under which it finds the number.
            let is_plain = entry.names.aliases.is_empty() && !entry.names.ignores_case && !table.by_position;
            let is_number = matches!(entry.syntax, Syntax::Integer { .. } | Syntax::Float { .. });
            Some((entry, entry.default_value().filter(|_| is_plain && is_number && !has_other_name)?))
        })?;
        let now = fields.remove(entry.names.written).unwrap_or_else(|| default.clone());
        let next =
            now.as_int().map(|now| Value::Int(now + 1)).or(now.as_float().map(|now| (now + 1.0).into()))?;
        fields.insert(entry.names.written.into(), next);
        let changed = Sampler::new(self.outline, None).sample(outline.prototype, &fields.into());

        let field = format!("copy{}", index(entry.names.written));
        let keys = name_keys(self.outline, outline);
        let script = format!(
            "local copy = table.deepcopy({})\n{}{field} = ({field} or {}) + 1\n{} = copy",
            place(self.root, outline, old),
            keys.iter().map(|key| format!("copy{} = {}\n", index(key), quoted(new))).collect::<String>(),
            literal(&default),
            place(self.root, outline, new),
        );
        // Only the kinds that stand directly in the root may carry a `name` that their type lacks.
        (outline.path.len() == 1).then(|| (self.copy_of(kind, old, &changed, new), script))
    }

    pub(crate) fn of_kind(&self, kind: usize, style: Style) -> Option<String> {
        Some(self.script(&with_needs(&self.all, kind)?, style))
    }

    pub(crate) fn of_type(&self, index: usize) -> Option<String> {
        Some(self.script(&with_needs(&self.all, self.kinds.len() + index)?, Style::Html))
    }

    /// The name of a prototype of this kind that every modder has.
    pub(crate) fn base_name(&self, kind: usize) -> Option<&'a str> {
        self.base_names[kind]
    }

    pub(crate) fn copying(&self) -> Option<&str> {
        self.copying.as_deref()
    }

    /// The example that suits a first mod best, named by `name` after its kind. It needs no other.
    pub(crate) fn simplest(&self, counts: &Directory<'_>, name: impl Fn(&str) -> String) -> Option<Example> {
        let alone = self.all[..self.kinds.len()].iter().flatten().filter(|example| example.needs.is_empty());
        let rank = |example: &&Example| {
            (
                example.sample.len() > 3 * 96,
                std::cmp::Reverse(counts.by_kind[example.kind].len()),
                example.sample.len(),
            )
        };
        let best = alone.filter(|example| example.name.starts_with("my-")).min_by_key(rank)?;
        let new = name(&lower_case_words(self.kinds[best.kind].name(), '-'));
        Some(self.copy_of(best.kind, &best.name, &best.sample, &new))
    }

    pub(crate) fn script(&self, examples: &[&Example], style: Style) -> String {
        let mut statements = Vec::new();
        for Example { kind, name, sample, .. } in examples {
            if let Some((variable, value)) = sample.find_variable() {
                let start = format!("local {variable} = ");
                statements.push(style.plain(&start) + &value.text(style, start.len()));
            }
            let (mut table, mut preparation) = (tables_on_the_way(self.root).1, String::new());
            let path = &self.kinds[*kind].path;
            for entry in path {
                table += &index(entry.names.written);
                // The loader makes only the tables of kinds that stand directly in the root.
                preparation.extend((path.len() > 1).then(|| format!("{table} = {table} or {{}}\n")));
            }
            let start = format!("{table}{} = ", index(name));
            statements.push(style.plain(&(preparation + &start)) + &sample.text(style, start.len()));
        }
        statements.join("\n\n")
    }
}
