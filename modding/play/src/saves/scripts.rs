//! Has the views and objects in the scripts' state lead to today's prototypes, and asks the game about what the scripts have lost.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use anno_core::__private::object::AnyObject;
use anno_core::__private::remap::Remapper;
use anno_core::__private::words::quoted;
use anno_lua::__private::object_text;
use anno_mods::Diagnostic;
use anno_sandbox::__private::heap::{Part, RecordBuf, Step};

use super::Relinker;
use super::choices::{Gone, Remedy};
use crate::controls::{Restoration, placed};
use crate::state::{Graph, Handle, Loss, MOST_NAMED, Routes};

/// What a key stood for in the save.
enum Old {
    View(String),
    Object(AnyObject),
}

impl fmt::Display for Old {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::View(path) => write!(f, "prototypes.{path}"),
            Self::Object(object) => f.write_str(&object_text(object)),
        }
    }
}

impl Relinker<'_, '_> {
    pub(crate) fn relink_scripts(&mut self, Restoration { image, plan, handles, .. }: &mut Restoration<'_>) {
        let routes = LazyCell::new(|| Routes::from_storage(Graph::now(image)));
        let at = |object, diagnostic| placed(diagnostic, routes.mod_of(object), &routes.path_of(object));
        let (mut unlisted, mut is_any_refused) = (0, false);
        for (loss, place) in plan.losses.iter().zip(0..) {
            if place < MOST_NAMED {
                let diagnostic = self.decide_on(loss);
                self.found.push(at(loss.object, diagnostic));
            } else {
                (unlisted, is_any_refused) =
                    (unlisted + 1, is_any_refused || !self.decide_on(loss).is_warning());
            }
        }
        let level = if is_any_refused { Diagnostic::error } else { Diagnostic::warning };
        self.found.extend(
            (unlisted > 0).then(|| level(format!("{unlisted} more of the scripts' values are gone"))),
        );
        // Each view of the prototypes and each object: what it now stands for, whether that is new, and its old name.
        let (mut views, mut menders) = (BTreeMap::new(), HashMap::new());
        handles.retain(|&number, handle| {
            let place = &|it| at(number, it);
            let followed = match handle {
                Handle::Prototypes { path, is_prototype } => {
                    path.parse().ok().and_then(|path| self.follow_view(&path, place)).map(|new| {
                        let old = std::mem::replace(path, new.to_string());
                        ((path.clone(), *is_prototype), old != *path, Old::View(old))
                    })
                }
                Handle::Object { value: Some(object), .. } => {
                    let shape = object.value().shape();
                    let mender = menders.entry(shape.id()).or_insert_with(|| Remapper::of_references(shape));
                    self.follow_object(object, mender, place).map(|new| {
                        let old = std::mem::replace(object, new);
                        ((object.identity(), false), old.identity() != object.identity(), Old::Object(old))
                    })
                }
                Handle::Object { type_name, .. } => {
                    let diagnostic = self.decide_on_type(type_name);
                    self.found.push(place(diagnostic));
                    None
                }
                _ => return true,
            };
            if followed.is_none() {
                plan.steps[number as usize] = Step::Leave;
            }
            followed.map(|followed| views.insert(number, followed)).is_some()
        });
        if HashSet::<_>::from_iter(views.values().map(|(now, ..)| now)).len() == views.len() {
            return;
        }
        // Two keys of a table may now be one value. One that stays as it was keeps its value.
        for table in (0..)
            .take(image.now.len())
            .filter(|it| matches!(plan.steps[*it as usize], Step::Make | Step::Refill(_)))
        {
            let record = plan.records.get(&table).map_or(image.now[table as usize], RecordBuf::as_record);
            let view = |(key, _): (Part, Part)| Some((views.get(&key.object()?)?, key.object()));
            let (mut keys, mut lost) = (Vec::from_iter(record.entries().filter_map(view)), BTreeSet::new());
            keys.sort_unstable_by_key(|((now, is_new, _), key)| (now, *is_new, *key));
            for alike in keys.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
                for ((.., old), key) in &alike[1..] {
                    let merge = self.merge(format!("its keys {old} and {}", alike[0].0.2));
                    self.found.push(at(table, merge));
                    lost.insert(*key);
                }
            }
            if !lost.is_empty() {
                let entries = record.entries().filter(|(key, _)| !lost.contains(&key.object()));
                plan.records.insert(table, RecordBuf::table(record.part(0), record.length(), entries));
            }
        }
    }

    /// As [`decide_on`](Self::decide_on), for an object whose type the game no longer has.
    fn decide_on_type(&mut self, name: &str) -> Diagnostic {
        let gone = format!("the type of object {}", quoted(name));
        match self.remedy_for(&gone, Gone { kinds: &["object type"], name }) {
            Remedy::Drop => Diagnostic::warning(format!("this is dropped, because {gone} is gone")),
            _ => Diagnostic::error(format!("{gone} is gone"))
                .help("a type that is renamed keeps its name in saves with `#[anno(object = \"OldName\")]`"),
        }
    }

    /// A warning if the game drops the object, and else an error.
    fn decide_on(&mut self, Loss { kind, name, reason, .. }: &Loss) -> Diagnostic {
        let gone = format!("the {} {name}", kind.trim_start_matches("Lua "));
        match self.remedy_for(&gone, Gone { kinds: &[kind], name: name.trim_matches('`') }) {
            Remedy::Drop => Diagnostic::warning(format!("this is dropped, because {gone} is gone")).note(reason),
            _ => Diagnostic::error(format!("{gone} is gone")).note(reason).help(match name.starts_with('`') {
                true => "keep that name until a migration has replaced this; a local counts only if a function uses it",
                false => "to outlast an edit of its file, keep its data in `storage`, beside a function that loading makes",
            }),
        }
    }
}
