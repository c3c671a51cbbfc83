//! Has the views in the scripts' state lead to today's prototypes, and asks the game about what the scripts have lost.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anno_mods::Diagnostic;
use anno_sandbox::__private::heap::{Part, RecordBuf, Step};

use super::Relinker;
use super::choices::{Gone, Remedy};
use crate::controls::{Restoration, placed};
use crate::state::{Graph, Handle, Loss, MOST_NAMED, Routes};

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
        // Each view of the prototypes with its new path, whether that is another, and its old path.
        let mut views = BTreeMap::new();
        handles.retain(|&object, handle| {
            let Handle::Prototypes { path, is_prototype } = handle else { return true };
            let Some(new) = path.parse().ok().and_then(|path| self.follow_view(&path, &|it| at(object, it)))
            else {
                plan.steps[object as usize] = Step::Leave;
                return false;
            };
            let old = std::mem::replace(path, new.to_string());
            views.insert(object, ((path.clone(), *is_prototype), old != *path, old));
            true
        });
        if views.values().all(|(_, is_renamed, _)| !is_renamed) {
            return;
        }
        // Two keys of a table may now be views of one place. One that stays as it was keeps its value.
        for table in (0..)
            .take(image.now.len())
            .filter(|it| matches!(plan.steps[*it as usize], Step::Make | Step::Refill(_)))
        {
            let record = plan.records.get(&table).map_or(image.now[table as usize], RecordBuf::as_record);
            let view = |(key, _): (Part, Part)| Some((views.get(&key.object()?)?, key.object()));
            let (mut keys, mut lost) = (Vec::from_iter(record.entries().filter_map(view)), BTreeSet::new());
            keys.sort_unstable();
            for alike in keys.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
                for ((.., old), key) in &alike[1..] {
                    let merge =
                        self.merge(format!("its keys prototypes.{old} and prototypes.{}", alike[0].0.2));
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
