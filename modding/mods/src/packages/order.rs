//! Checks dependencies, and puts the mods in order.

use std::collections::{BTreeMap, BTreeSet};

use anno_core::__private::words::natural;
use anno_core::suggest;

use super::Search;
use super::dependency::{Dependency, Need};
use super::info::{Mod, ModInfo};
use crate::report::Diagnostic;

/// The mod of this name loads before all that it does not depend on, even if the game does not put it first.
const BASE: &str = "base";

/// For each mod, the mods that load before it. Mods are numbered in name order.
type Graph = Vec<BTreeSet<usize>>;

/// How mods are ordered where their dependencies leave a choice. See [`Loader::order`](crate::Loader::order).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModOrder {
    /// Of the mods whose dependencies have loaded, the first by the bytes of its name goes next.
    #[default]
    ByName,
    /// By the length of the longest chain of dependencies, and then by name in any letter case, with `pack2`
    /// before `pack10`.
    Factorio,
}

/// A mod, and the mods that it can count on.
pub(super) type Placed = (ModInfo, Reliance);

/// The mods that one mod depends on, directly or not, and the game's own. Each is its place in the load order.
pub(super) struct Reliance {
    /// Those that run before it in each stage.
    pub(super) earlier: BTreeSet<usize>,
    /// All of `earlier`, and the mods that it needs with `~`, which may run after it.
    pub(super) present: BTreeSet<usize>,
}

/// Says why a mod that is installed does not load.
type Absence<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

pub(super) fn sort(
    mut mods: Vec<Mod>,
    search: &Search<'_>,
    absence: Absence<'_>,
) -> Result<Vec<Placed>, Vec<Diagnostic>> {
    mods.sort_by(|a, b| a.info.name.cmp(&b.info.name));
    let mut errors: Vec<_> = mods.windows(2).filter_map(|pair| repeated_mod(&pair[0], &pair[1])).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut graph: Graph =
        mods.iter().map(|found| predecessors(found, &mods, absence, &mut errors)).collect();
    let mut first = games_own(&graph, &mods, search, &mut errors);
    put_base_first(&mut graph, &mods, &mut first);

    // Those that the game puts first count as loaded already, so that the others are ordered among themselves.
    let mut later = graph.clone();
    later.iter_mut().for_each(|before| before.retain(|number| !first.contains(number)));
    let mut order = topological(&later);
    errors.extend(cycle(&later, &order, &mods));
    if !errors.is_empty() {
        return Err(errors);
    }
    order.retain(|number| !first.contains(number));
    order.splice(..0, first.iter().copied());
    if search.order == ModOrder::Factorio {
        let mut depths = vec![0; mods.len()];
        for &number in &order {
            depths[number] = graph[number].iter().map(|&earlier| depths[earlier] + 1).max().unwrap_or(0);
        }
        order[first.len()..]
            .sort_by_cached_key(|&number| (depths[number], natural(&mods[number].info.name), number));
    }

    let needs: Graph = mods.iter().map(|found| needed(found, &mods)).collect();
    let mut placed: Vec<Placed> = Vec::new();
    let positions: BTreeMap<_, _> = order.iter().copied().zip(0..).collect();
    for &number in &order {
        let direct = graph[number].iter().map(|earlier| positions[earlier]);
        let all =
            direct.flat_map(|position: usize| placed[position].1.earlier.iter().copied().chain([position]));
        let earlier: BTreeSet<_> = all.chain(0..first.len().min(placed.len())).collect();
        let present = reached(&needs, number).into_iter().map(|needed| positions[&needed]);
        let present = present.chain(earlier.iter().copied()).collect();
        placed.push((mods[number].info.clone(), Reliance { earlier, present }));
    }
    Ok(placed)
}

/// The mods that the game puts first, in its order.
fn games_own(graph: &Graph, mods: &[Mod], search: &Search<'_>, errors: &mut Vec<Diagnostic>) -> Vec<usize> {
    let mut first = Vec::new();
    for name in search.first {
        let Some(number) = number_of(name, mods) else {
            errors.push(Diagnostic::error(format!("the game's own mod `{name}` is missing")));
            continue;
        };
        if let Some(&later) = graph[number].iter().find(|earlier| !first.contains(*earlier)) {
            let later = &mods[later].info.name;
            errors.push(
                mods[number]
                    .error(later, format!("mod `{name}` must load first, and it depends on `{later}`")),
            );
        }
        first.extend((!first.contains(&number)).then_some(number));
    }
    first
}

fn number_of(name: &str, mods: &[Mod]) -> Option<usize> {
    mods.binary_search_by(|found| found.info.name.as_str().cmp(name)).ok()
}

fn repeated_mod(first: &Mod, second: &Mod) -> Option<Diagnostic> {
    let name = &first.info.name;
    (*name == second.info.name).then(|| {
        let [first, second] =
            [first, second].map(|found| format!("{} in `{}`", found.version, found.shown_root()));
        Diagnostic::error(format!("mod `{name}` is installed twice: {first}, and {second}"))
            .in_mod(name)
            .help("remove one of them, or give it another name in its info.json")
    })
}

fn predecessors(
    dependent: &Mod,
    mods: &[Mod],
    absence: Absence<'_>,
    errors: &mut Vec<Diagnostic>,
) -> BTreeSet<usize> {
    let mut listed = BTreeMap::<&str, Vec<&Dependency>>::new();
    let mut before = BTreeSet::new();
    for dependency in dependent.dependencies.iter().flatten() {
        let earlier = listed.entry(&dependency.name).or_default();
        if !earlier.iter().all(|other| other.makes_range_with(dependency)) {
            let message = format!(
                "mod `{}` lists `{}` twice in its dependencies",
                dependent.info.name, dependency.name
            );
            errors.push(dependent.error(&dependency.text, message));
            continue;
        }
        earlier.push(dependency);
        let number = number_of(&dependency.name, mods);
        errors.extend(unmet(dependent, dependency, number.map(|number| &mods[number]), mods, absence));
        before.extend(number.filter(|_| matches!(dependency.need, Need::Required | Need::Optional)));
        // Each error reads the file again, so a huge list of them must not run on.
        if errors.len() > 100 {
            break;
        }
    }
    before
}

fn unmet(
    dependent: &Mod,
    dependency: &Dependency,
    found: Option<&Mod>,
    mods: &[Mod],
    absence: Absence<'_>,
) -> Option<Diagnostic> {
    let error =
        |what: String| dependent.error(&dependency.text, format!("mod `{}` {what}", dependent.info.name));
    match (dependency.need, found) {
        (Need::Optional | Need::Incompatible, None) => None,
        (Need::Required | Need::Unordered, None) if let Some(reason) = absence(&dependency.name) => {
            Some(error(format!("needs {dependency}, which is {reason}")))
        }
        (Need::Required | Need::Unordered, None) => {
            let closest = suggest(&dependency.name, mods.iter().map(|found| found.info.name()));
            Some(error(format!("needs {dependency}, which is missing")).suggest(closest))
        }
        (Need::Incompatible, Some(found)) => dependency
            .admits(&found.version)
            .then(|| error(format!("is incompatible with {dependency}")).help("remove one of the two")),
        (_, Some(found)) => (!dependency.admits(&found.version))
            .then(|| error(format!("needs {dependency}, but version {} is installed", found.version))),
    }
}

/// The installed mods that a mod names as its dependencies, whether or not they load before it.
fn needed(dependent: &Mod, mods: &[Mod]) -> BTreeSet<usize> {
    let wanted = dependent.dependencies.iter().flatten().filter(|it| !matches!(it.need, Need::Incompatible));
    wanted.filter_map(|dependency| number_of(&dependency.name, mods)).collect()
}

/// The mod `start`, and every mod that `graph` leads to from there.
fn reached(graph: &Graph, start: usize) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(number) = pending.pop() {
        pending.extend(graph[number].iter().filter(|next| reached.insert(**next)));
    }
    reached
}

/// Adds the base mod and its dependencies to `first`. A mod that ran before it would have its work overwritten.
fn put_base_first(graph: &mut Graph, mods: &[Mod], first: &mut Vec<usize>) {
    let Some(base) = number_of(BASE, mods) else { return };
    let mut with_base = reached(graph, base);
    with_base.retain(|number| !first.contains(number));
    first.extend(topological(graph).into_iter().filter(|number| with_base.contains(number)));
    // As in Factorio, a mod that has no list of dependencies depends on the base mod.
    for (number, found) in mods.iter().enumerate() {
        if found.dependencies.is_none() && !with_base.contains(&number) && !first.contains(&number) {
            graph[number].insert(base);
        }
    }
}

/// The mods that can be ordered. Of those that are free to load, the first by name does.
fn topological(graph: &Graph) -> Vec<usize> {
    let mut waiting: Vec<usize> = graph.iter().map(BTreeSet::len).collect();
    let mut dependents = vec![Vec::new(); graph.len()];
    for (number, before) in graph.iter().enumerate() {
        before.iter().for_each(|&earlier| dependents[earlier].push(number));
    }
    let mut ready: BTreeSet<usize> = (0..graph.len()).filter(|&number| waiting[number] == 0).collect();
    let mut order = Vec::new();
    while let Some(number) = ready.pop_first() {
        order.push(number);
        for &dependent in &dependents[number] {
            waiting[dependent] -= 1;
            if waiting[dependent] == 0 {
                ready.insert(dependent);
            }
        }
    }
    order
}

/// One of the circles that kept mods out of `order`.
fn cycle(graph: &Graph, order: &[usize], mods: &[Mod]) -> Option<Diagnostic> {
    let ordered: BTreeSet<_> = order.iter().copied().collect();
    let is_stuck = |number: &usize| !ordered.contains(number);
    let mut trail = Vec::new();
    let mut next = (0..graph.len()).find(is_stuck)?;
    while !trail.contains(&next) {
        trail.push(next);
        next = graph[next].iter().copied().find(is_stuck)?;
    }
    let circle: Vec<_> = trail.into_iter().skip_while(|&number| number != next).chain([next]).collect();
    let names: Vec<_> = circle.iter().map(|&number| format!("`{}`", mods[number].info.name)).collect();
    let (first, second) = (&mods[circle[0]], &mods[circle[1]].info.name);
    let entry = first.dependencies.iter().flatten().find(|dependency| dependency.name == *second);
    let message = format!("the dependencies are circular: {}", names.join(" -> "));
    let error = first.error(entry.map_or(&first.info.name, |entry| &entry.text), message);
    Some(error.help("a dependency that starts with `~` is required without affecting the order"))
}
