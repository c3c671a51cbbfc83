//! The variables that have changed outside `storage`, and so start afresh when the mods change.

use std::collections::{HashMap, HashSet};

use anno_core::Path;
use anno_sandbox::__private::heap::{Kind, Part, Step};

use super::MOST_NAMED;
use super::comparison::differences;
use super::graph::{Graph, Link, each_link};
use super::routes::Routes;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Global,
    /// With the file and the first line of a function that has captured it.
    Local(String, usize),
    /// What `require` gives for a file. The file is the variable's name.
    Module,
}

pub(crate) struct Reset {
    pub(crate) mod_name: String,
    pub(crate) scope: Scope,
    pub(crate) name: String,
    /// The first place in the variable that has changed, with what that holds now and held after loading.
    pub(crate) path: Path,
    pub(crate) values: Option<[String; 2]>,
}

/// One for each variable that leads to a changed object which `steps` do not bring back.
pub(super) fn resets(names: &Routes<'_>, steps: &[Step]) -> Vec<Reset> {
    let (loaded, now) = (names.graph, Graph::now(names.graph.image));
    let mut capturers = HashMap::new();
    for &function in names.order.iter().filter(|it| loaded.record(**it).kind == Kind::Function) {
        each_link(loaded.record(function), |_, variable| _ = capturers.entry(variable).or_insert(function));
    }
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for &object in names.order.iter().filter(|it| loaded.image.is_changed(**it)) {
        if found.len() >= MOST_NAMED {
            break;
        }
        let Some((mod_name, beginning)) = names.beginning_of(object) else { continue };
        let route: Vec<_> = names.backwards(object).collect();
        let changes = differences([(now, object), (loaded, object)], |ours, theirs| ours == theirs);
        let mut add = |scope: Scope, name: Part, path, values| {
            let name = loaded.name(name).trim_start_matches('@').to_owned();
            if seen.insert((mod_name, scope.clone(), name.clone())) {
                found.push(Reset { mod_name: mod_name.into(), scope, name, path, values });
            }
        };
        // Only a mod's own tables have no route. Its root changes too, as when a timer is set, but holds no variable.
        if route.is_empty() {
            for change in changes.into_iter().filter(|_| beginning != "locals") {
                match change.link {
                    Link::Under(name @ Part::Text(_)) if loaded.name(name) != "storage" => {
                        add(Scope::Global, name, Path::default(), Some(change.values));
                    }
                    _ => {}
                }
            }
        } else if matches!(steps[object as usize], Step::Leave | Step::Adopt(_)) {
            let nearest_local = route.iter().position(|(_, hop)| matches!(hop.link, Link::Local(_)));
            let (inside, variable) = match nearest_local {
                Some(at) => (&route[..at], route[at].0),
                None => (&route[..route.len() - 1], route[0].1.first),
            };
            let (mut path, change) = (Path::default(), changes.into_iter().next());
            let links = inside.iter().rev().map(|(_, hop)| hop.link).chain(change.as_ref().map(|it| it.link));
            links.for_each(|link| now.extend(&mut path, link));
            let (scope, name) = match (names.hop(variable).map(|hop| hop.link), capturers.get(&variable)) {
                (Some(Link::Local(name) | Link::FileLocal { name, .. }), Some(function)) => {
                    let (file, line) = loaded.place_of(*function);
                    (Scope::Local(file, line), name)
                }
                (Some(Link::Under(name)), _) => {
                    (if beginning == "modules" { Scope::Module } else { Scope::Global }, name)
                }
                _ => continue,
            };
            add(scope, name, path, change.map(|change| change.values));
        }
    }
    found.truncate(MOST_NAMED);
    found
}
