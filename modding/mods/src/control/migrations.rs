//! The files in the mods' `migrations` folders, and the renames that those in JSON make.

use std::collections::{BTreeMap, HashMap};

use anno_core::__private::words::{natural, one_of, quoted};
use anno_core::dynamic::Dynamic;
use anno_core::{Options, Segment, suggest};

use crate::report::Diagnostic;
use crate::run::Plan;

/// One file in a mod's `migrations` folder. It runs once for each save.
pub struct Migration {
    pub package: usize,
    pub path: String,
    /// The name by which a save notes that it has run.
    pub name: String,
    pub is_script: bool,
}

impl Migration {
    /// Every mod's migrations, in load order, and then in the order of their versions.
    pub fn all(plan: &Plan) -> Vec<Self> {
        let mut all = Self::at_any_depth(plan);
        all.retain(|migration| !migration.is_nested());
        let stem = |it: &Self| by_version(it.path.rsplit_once('.').map_or("", |(stem, _)| stem));
        all.sort_by_cached_key(|migration| (migration.package, stem(migration)));
        all
    }

    /// Also the files in folders below `migrations`, which do not run.
    pub(crate) fn at_any_depth(plan: &Plan) -> Vec<Self> {
        let mut all = Vec::new();
        for (package, found) in plan.set.packages[..plan.set.mods.len()].iter().enumerate() {
            for path in found.files.names() {
                let lower = path.to_ascii_lowercase();
                if let Some((_, kind @ ("json" | "lua"))) =
                    lower.strip_prefix("migrations/").and_then(|file| file.rsplit_once('.'))
                {
                    let name = format!("__{}__/{path}", found.name);
                    all.push(Self { package, path: path.into(), name, is_script: kind == "lua" });
                }
            }
        }
        all
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.path.matches('/').count() > 1
    }
}

/// Sorts names naturally, so `1.9` comes before `1.10`. Where a name ends in a version, `1.1` counts as `1.1.0`, and
/// `1.1.0-beta.1` comes before it.
fn by_version(stem: &str) -> impl Ord + use<> {
    let ends_in_version = |name: &str| {
        let (rest, last) = name.rsplit_once('.').unwrap_or_default();
        rest.ends_with(|it: char| it.is_ascii_digit()) && last.bytes().all(|it| it.is_ascii_digit())
    };
    let dash = stem.match_indices('-').map(|(at, _)| at).find(|at| ends_in_version(&stem[..*at]));
    let (mut release, pre_release) = stem.split_at(dash.unwrap_or(stem.len()));
    while ends_in_version(release)
        && let Some(shorter) = release.strip_suffix(".0")
    {
        release = shorter;
    }
    (natural(release), pre_release.is_empty(), natural(pre_release), natural(stem))
}

pub struct Rename<'a> {
    kind: String,
    old: String,
    new: String,
    migration: &'a Migration,
    /// Its place in the list of its kind.
    index: i64,
}

/// The renames of each file in turn, by their old names in lower case. Those of one file happen at once, so a file
/// can swap two names.
pub struct Renames<'a> {
    plan: &'a Plan,
    files: Vec<HashMap<String, Vec<Rename<'a>>>>,
}

impl<'a> Renames<'a> {
    /// Reads those of `migrations` that are JSON. Also gives their errors and warnings.
    pub fn read(plan: &'a Plan, migrations: &'a [Migration]) -> (Self, Vec<Diagnostic>) {
        let (mut renames, mut all_problems) = (Self { plan, files: Vec::new() }, Vec::new());
        for migration in migrations.iter().filter(|migration| !migration.is_script) {
            let package = &plan.set.packages[migration.package];
            let problems = match package.files.read_as(&migration.path, &Options::new()) {
                Ok((file, _)) => renames.add(migration, file),
                Err(errors) => errors,
            };
            all_problems.extend(problems.into_iter().map(|problem| problem.in_mod(&package.name)));
        }
        (renames, all_problems)
    }

    fn add(
        &mut self,
        migration: &'a Migration,
        file: BTreeMap<String, Vec<(String, String)>>,
    ) -> Vec<Diagnostic> {
        let (plan, mut by_old, mut problems) = (self.plan, HashMap::<_, Vec<Rename<'_>>>::new(), Vec::new());
        let at = |path: &[Segment<'_>]| {
            plan.set.packages[migration.package].files.locate(&migration.path, path.to_vec())
        };
        for (kind, pairs) in file.into_iter().filter(|(kind, _)| !kind.starts_with("//")) {
            let kinds = plan.root.kinds.iter().map(|known| known.key);
            if plan.root.added_kinds.is_none()
                && plan.root.plain_values.is_empty()
                && kinds.clone().all(|it| it != kind)
            {
                let warning = Diagnostic::warning(format!(
                    "no kind is named {}, so these are not renamed",
                    quoted(&kind)
                ));
                problems.push(warning.suggest(suggest(&kind, kinds)).at(at(&[Segment::Name(&kind)])));
            }
            for ((old, new), index) in pairs.into_iter().zip(0..) {
                let alike = by_old.entry(old.to_ascii_lowercase()).or_default();
                if alike.iter().any(|other| (&other.kind, &other.old) == (&kind, &old) && other.new != new) {
                    let error = Diagnostic::error(format!("{} is given two new names", quoted(&old)));
                    problems.push(error.at(at(&[Segment::Name(&kind), Segment::Index(index)])));
                }
                alike.push(Rename { kind: kind.clone(), old, new, migration, index });
            }
        }
        self.files.push(by_old);
        problems
    }

    /// The last of the renames that a prototype of one of `kinds` goes through.
    pub fn last_rename(&self, kinds: &[&str], old: &str, any_case: bool) -> Option<&Rename<'a>> {
        self.files.iter().fold(None, |last: Option<&Rename<'a>>, file| {
            let name = last.map_or(old, |last| &last.new);
            let mut alike = file.get(&name.to_ascii_lowercase()).into_iter().flatten();
            alike.find(|it| kinds.contains(&&*it.kind) && (any_case || it.old == name)).or(last)
        })
    }

    /// What that prototype is called after all the files.
    pub fn new_name<'b>(&'b self, kinds: &[&str], old: &'b str, any_case: bool) -> &'b str {
        self.last_rename(kinds, old, any_case).map_or(old, |rename| &rename.new)
    }

    /// Adds the place of a new name that `data` lacks, and the closest that it has.
    pub fn point_at(&self, rename: &Rename<'_>, data: &dyn Dynamic, diagnostic: Diagnostic) -> Diagnostic {
        let Rename { kind, new, migration, index, .. } = rename;
        let (package, kinds) = (&self.plan.set.packages[migration.package], anno_core::kinds(data));
        let names =
            kinds.iter().filter(|it| it.name() == kind).flat_map(|it| it.iter().map(|(name, _)| name));
        let path = vec![Segment::Name(kind), Segment::Index(*index), Segment::Index(1)];
        diagnostic.at(package.files.locate(&migration.path, path)).suggest(suggest(new, names))
    }

    /// Says that a rename stands in a file which the save has had already.
    pub fn too_late(&self, rename: &Rename<'_>, diagnostic: Diagnostic) -> Diagnostic {
        let Rename { kind, migration, index, .. } = rename;
        let package = &self.plan.set.packages[migration.package];
        diagnostic
            .in_mod(&package.name)
            .at(package.files.locate(&migration.path, vec![Segment::Name(kind), Segment::Index(*index)]))
            .note(format!("{} renames it, but that file has already run for this game", migration.path))
            .help("a migration runs only once, so put this rename into a file with a new name")
    }

    /// What the files do about names like `old`, for a reader who expected them to rename it.
    pub fn explain(&self, kinds: &[&str], old: &str) -> Option<String> {
        let of_kind =
            self.files.iter().flat_map(HashMap::values).flatten().filter(|it| kinds.contains(&&*it.kind));
        let mut renamed: Vec<_> = of_kind.map(|rename| rename.old.as_str()).collect();
        renamed.sort_unstable();
        renamed.dedup();
        let others = suggest(old, renamed.iter().copied()).map_or(renamed, |closest| vec![closest]);
        (!others.is_empty()).then(|| {
            format!("no migration renames it, but one renames {}", one_of(others.into_iter().map(quoted)))
        })
    }
}
