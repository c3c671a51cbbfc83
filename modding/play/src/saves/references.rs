//! Has the references in a save lead to today's prototypes, and lists what that loses.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anno_core::__private::edit::inspect;
use anno_core::__private::object::AnyObject;
use anno_core::__private::remap::{ReferenceSite, RemapProblem, Remapper, drop_nearest, rename};
use anno_core::__private::words::{one_of, quoted};
use anno_core::dynamic::Dynamic;
use anno_core::{AnyRef, Catalog, Path, Segment};
use anno_mods::__private::{MOST_KEPT, Renames};
use anno_mods::Diagnostic;

use super::choices::{Gone, Remedy, RestoreOptions};
use crate::controls::Mods;

/// The note on a warning about a value that breaks a rule.
pub(crate) const KEPT: &str = "it was saved like this, and is kept as it is";

/// The kind and the name of references that lead nowhere. For a family, that is its first kind.
pub(super) type Dangling = BTreeSet<(String, String)>;

/// Rust can make a reference with any name. That is a broken rule, and no prototype that is gone.
pub(crate) fn dangling_in<'a>(roots: impl Iterator<Item = &'a dyn Dynamic>, catalog: &Catalog) -> Dangling {
    let (mut dangling, mut finders) = (Dangling::new(), HashMap::new());
    for root in roots {
        let finder =
            finders.entry(root.shape().id()).or_insert_with(|| Remapper::of_references(root.shape()));
        finder.each_reference(root, &mut |reference| {
            if !catalog.try_link(&mut reference.clone()) {
                dangling.insert((catalog.kinds_for(reference)[0].into(), reference.name().into()));
            }
        });
    }
    dangling
}

pub(crate) struct Relinker<'a, 'o> {
    catalog: &'a Catalog,
    data: &'a dyn Dynamic,
    renames: &'a Renames<'a>,
    /// Those of the migrations that have run before.
    earlier_renames: &'a Renames<'a>,
    /// The references that led nowhere before the mods changed.
    dangling: &'a Dangling,
    options: &'a mut RestoreOptions<'o>,
    /// What the game has said about each prototype, by its description.
    remedies: BTreeMap<String, Remedy>,
    /// A warning for each loss, and an error for each that is refused.
    pub(crate) found: Vec<Diagnostic>,
}

/// What a name in the save has come to.
enum Outcome {
    Named(String),
    /// With a description of the prototype.
    Dropped(String),
    Refused,
}

fn described(kinds: &[&str], name: &str) -> String {
    format!("the {} {}", one_of(kinds.iter().map(ToString::to_string)), quoted(name))
}

fn dropped(gone: &str) -> Diagnostic {
    Diagnostic::warning(format!("this is dropped, because {gone} is gone"))
}

fn under(root: &str, path: &Path) -> Path {
    [Segment::Name(root)].into_iter().chain(path.segments()).collect()
}

impl<'a, 'o> Relinker<'a, 'o> {
    pub(crate) fn new(
        mods: &'a Mods,
        [renames, earlier_renames]: [&'a Renames<'a>; 2],
        dangling: &'a Dangling,
        options: &'a mut RestoreOptions<'o>,
    ) -> Self {
        let (catalog, data, remedies) = (&mods.catalog, &*mods.data, BTreeMap::new());
        Self { catalog, data, renames, earlier_renames, dangling, options, remedies, found: Vec::new() }
    }

    /// The game is asked once about each thing that is gone.
    pub(super) fn remedy_for(&mut self, description: &str, gone: Gone<'_>) -> Remedy {
        let ask = || self.options.when_gone.as_mut().map_or(Remedy::Refuse, |decide| decide(gone));
        self.remedies.entry(description.into()).or_insert_with(ask).clone()
    }

    /// `place` makes a diagnostic say where the name stands.
    fn follow(
        &mut self,
        Gone { kinds, name: old }: Gone<'_>,
        any_case: bool,
        exists: &mut dyn FnMut(&str) -> bool,
        place: &dyn Fn(Diagnostic) -> Diagnostic,
    ) -> Outcome {
        let name = self.renames.new_name(kinds, old, any_case);
        if exists(name) {
            return Outcome::Named(name.into());
        }
        if kinds.iter().any(|kind| self.dangling.contains(&((*kind).into(), old.into()))) {
            let message = format!("no mod has {}", described(kinds, name));
            self.found.push(place(Diagnostic::warning(message).note(KEPT)));
            return Outcome::Named(name.into());
        }
        let gone = described(kinds, name);
        let (diagnostic, outcome) = match &self.remedy_for(&gone, Gone { kinds, name }) {
            Remedy::Drop => return Outcome::Dropped(gone),
            Remedy::Replace(other) if exists(other) => {
                let warning =
                    Diagnostic::warning(format!("{gone} is gone, and {} takes its place", quoted(other)));
                (warning, Outcome::Named(other.clone()))
            }
            Remedy::Replace(other) => {
                let message =
                    format!("{gone} is gone, and so is {}, which should take its place", quoted(other));
                (Diagnostic::error(message), Outcome::Refused)
            }
            Remedy::Refuse if let Some(rename) = self.renames.last_rename(kinds, old, any_case) => {
                let error = Diagnostic::error(format!(
                    "a migration renames {} to {}, which no mod has",
                    described(kinds, old),
                    quoted(name)
                ));
                let is_shown = self.found.len() < MOST_KEPT;
                (
                    if is_shown { self.renames.point_at(rename, self.data, error) } else { error },
                    Outcome::Refused,
                )
            }
            Remedy::Refuse if let Some(rename) = self.earlier_renames.last_rename(kinds, old, any_case) => {
                let error = Diagnostic::error(format!("{gone} is gone"));
                let is_shown = self.found.len() < MOST_KEPT;
                (
                    if is_shown { self.earlier_renames.too_late(rename, error) } else { error },
                    Outcome::Refused,
                )
            }
            Remedy::Refuse => {
                let advice =
                    "load the mod that had it, or give it its new name in a mod's `migrations/*.json`";
                let is_shown = self.found.len() < MOST_KEPT;
                let cause = is_shown.then(|| self.renames.explain(kinds, old)).flatten();
                let error =
                    cause.into_iter().fold(Diagnostic::error(format!("{gone} is gone")), Diagnostic::note);
                (error.help(advice), Outcome::Refused)
            }
        };
        self.found.push(place(diagnostic));
        outcome
    }

    /// As [`relink`](Self::relink), for a part of the running game. It is touched only if a name has to change, since
    /// converting a stand-in back may lose what that does not hold.
    pub(crate) fn relink_running(&mut self, root: &str, value: &mut dyn Dynamic) {
        let (catalog, dangling, mut is_renamed) = (self.catalog, self.dangling, false);
        let gone = |value: &dyn Dynamic| &dangling_in([value].into_iter(), catalog) - dangling;
        Remapper::of_references(value.shape()).each_reference(value, &mut |reference| {
            let (kinds, any_case) = (catalog.kinds_for(reference), reference.target().ignores_name_case());
            is_renamed |= self.renames.last_rename(&kinds, reference.name(), any_case).is_some();
        });
        if is_renamed || !gone(value).is_empty() {
            self.relink(root, value);
            if let Some((kind, name)) =
                gone(value).first().filter(|_| self.found.iter().all(Diagnostic::is_warning))
            {
                let message = format!(
                    "{} is gone, and is named inside a shared `Rc` or `Arc`",
                    described(&[kind], name)
                );
                self.found.push(Diagnostic::error(message).about(&under(root, &Path::default())));
            }
        }
    }

    /// Links each reference in the part of a save that is called `root`.
    pub(crate) fn relink(&mut self, root: &str, value: &mut dyn Dynamic) {
        let (mender, mut has_drops) = (Remapper::of_references(value.shape()), false);
        let mishaps = mender.references(value, &mut |reference, spot| {
            let outcome = self.follow_reference(reference, &|it| it.about(&under(root, &spot.path)));
            has_drops |= matches!(outcome, Outcome::Dropped(_));
        });
        mishaps.into_iter().for_each(|mishap| self.note(root, mishap));
        if has_drops {
            self.drop_all(root, &mender, value);
        }
    }

    fn follow_reference(
        &mut self,
        reference: &mut AnyRef,
        place: &dyn Fn(Diagnostic) -> Diagnostic,
    ) -> Outcome {
        let (catalog, old) = (self.catalog, reference.clone());
        let exists = &mut |name: &str| {
            rename(reference, name.into());
            catalog.try_link(reference)
        };
        let saved = Gone { kinds: &catalog.kinds_for(&old), name: old.name() };
        self.follow(saved, old.target().ignores_name_case(), exists, place)
    }

    /// A script's object after the renames, unless it is dropped or refused. It is dropped whole, since without one of
    /// its references it would be another object. `mender` is for its type.
    pub(super) fn follow_object(
        &mut self,
        object: &AnyObject,
        mender: &Remapper,
        place: &dyn Fn(Diagnostic) -> Diagnostic,
    ) -> Option<AnyObject> {
        let (mut is_kept, mut mishaps) = (true, Vec::new());
        let followed = object.changed(|value| {
            mishaps =
                mender.references(value, &mut |reference, _| match self.follow_reference(reference, place) {
                    Outcome::Named(_) => {}
                    Outcome::Dropped(gone) if std::mem::take(&mut is_kept) => {
                        self.found.push(place(dropped(&gone)))
                    }
                    _ => is_kept = false,
                });
        });
        mishaps.into_iter().for_each(|mishap| self.note(object.value().shape().name(), mishap));
        is_kept.then_some(followed)
    }

    fn note(&mut self, root: &str, mishap: RemapProblem) {
        self.found.push(match mishap {
            RemapProblem::Refused(problem) => {
                Diagnostic::from_problem(&problem).about(&under(root, problem.path()))
            }
            RemapProblem::Merged(lost, kept) => {
                self.merge(format!("this and {}", under(root, &kept))).about(&under(root, &lost))
            }
        });
    }

    /// Two keys have become one. That is refused unless the game has said what to do about losses.
    pub(super) fn merge(&self, both: String) -> Diagnostic {
        let level = if self.options.when_gone.is_some() { Diagnostic::warning } else { Diagnostic::error };
        level(format!("{both} now have one key, which keeps only that one's value"))
    }

    /// The paths are found anew, since renames have changed keys and the order of sets.
    fn drop_all(&mut self, root: &str, mender: &Remapper, value: &mut dyn Dynamic) {
        let mut dangling: Vec<(ReferenceSite, String)> = Vec::new();
        mender.references(value, &mut |reference: &mut AnyRef, spot| {
            let gone = || described(&self.catalog.kinds_for(reference), reference.name());
            let to_drop = (!self.catalog.try_link(&mut reference.clone()))
                .then(gone)
                .filter(|gone| self.remedies.get(gone) == Some(&Remedy::Drop));
            dangling.extend(to_drop.map(|gone| (spot.clone(), gone)));
        });
        // Going backwards leaves the paths of earlier items as they are. A key goes before the value that it takes along.
        dangling.sort_by(|a, b| (&a.0.path, a.0.is_key).cmp(&(&b.0.path, b.0.is_key)));
        let (before, mut last_dropped) = (self.found.len(), None::<Path>);
        for (spot, gone) in dangling.into_iter().rev() {
            let is_within =
                |outer: &&Path| outer.segments().eq(spot.path.segments().take(outer.segments().len()));
            if last_dropped.as_ref().filter(is_within).is_none() {
                last_dropped = drop_nearest(value, &spot);
            }
            self.found.push(match &last_dropped {
                Some(path) => dropped(&gone).about(&under(root, path)),
                None => Diagnostic::error(format!("{gone} is gone, and nothing around it can be dropped"))
                    .about(&under(root, &spot.path)),
            });
        }
        self.found[before..].reverse();
        // A set that has lost an item was read again.
        mender.references(value, &mut |reference, _| _ = self.catalog.try_link(reference));
    }

    /// The path of a view of the prototypes after the renames, unless it is dropped or refused.
    pub(super) fn follow_view(
        &mut self,
        path: &Path,
        place: &dyn Fn(Diagnostic) -> Diagnostic,
    ) -> Option<Path> {
        let (steps, data): (Vec<_>, _) = (path.segments().collect(), self.data);
        let within = self.catalog.kinds().find_map(|(kind, start)| {
            let (start, rest) = steps
                .split_at_checked(start.segments().len())
                .filter(|it| start.segments().eq(it.0.to_vec()))?;
            if let [Segment::Name(name), rest @ ..] = rest { Some((kind, start, *name, rest)) } else { None }
        });
        let Some((kind, start, name, rest)) = within else { return Some(path.clone()) };
        let exists =
            &mut |name: &str| inspect(data, &[start, &[Segment::Name(name)]].concat(), 1, |_| ()).is_ok();
        match self.follow(Gone { kinds: &[kind], name }, false, exists, place) {
            Outcome::Named(name) => {
                return Some([start, &[Segment::Name(&name)], rest].concat().into_iter().collect());
            }
            Outcome::Dropped(gone) => self.found.push(place(dropped(&gone))),
            Outcome::Refused => {}
        }
        None
    }
}
