//! Finds for each task that a `control.lua` declares the one that it declared before a restore or a reload.
//!
//! Tasks have no names, and an update may add, move or edit them. So they are paired by the text of their functions and
//! by their arguments, and only what is left goes by position.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hasher;

use anno_lua::mlua::{self, Function, Value};
use anno_mods::Diagnostic;
use twox_hash::XxHash3_64;

use super::Controls;
use super::tasks::LONGEST_NAME;
use crate::state::Agenda;

/// What is known of a declared task, old or new.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Described<'a> {
    pub(super) mod_name: &'a str,
    pub(super) group: &'a str,
    pub(super) signature: Option<u64>,
}

/// How many levels of a task's arguments count, and how many entries of each table.
const DEEPEST: usize = 3;
const MOST_ENTRIES: usize = 16;

impl Controls {
    /// Gives each declared task its `signature`. Play may change its arguments, so this is done when loading ends.
    pub(super) fn sign_tasks(&self) -> mlua::Result<()> {
        let (tasks, mut by_file) = (&mut self.declared.borrow_mut().all, BTreeMap::<_, Vec<_>>::new());
        for (place, task) in tasks.iter_mut().enumerate() {
            let mut hasher = XxHash3_64::new();
            add_value(&mut hasher, &Value::Table(task.payload.clone()), DEEPEST)?;
            task.signature = hasher.finish();
            let info = task.payload.raw_get::<Function>("body")?.info();
            if let (Some(source), Some(first), Some(last)) =
                (info.source, info.line_defined, info.last_line_defined)
            {
                by_file.entry(source).or_default().push((place, first.saturating_sub(1)..last));
            }
        }
        self.run.each_running_file(&mut |name, text| {
            let Some(functions) = by_file.remove(&format!("@{name}")) else { return };
            let lines = Vec::from_iter(text.lines().map(str::trim));
            for (place, range) in functions {
                // Neither indentation counts, nor what stands beside the function on its first and last lines.
                let text = lines.get(range).unwrap_or_default().concat();
                let text = &text[text.find("function").unwrap_or(0)..];
                let text = &text[..text.rfind("end").unwrap_or(text.len())];
                tasks[place].signature ^= XxHash3_64::oneshot(text.as_bytes());
            }
        });
        Ok(())
    }
}

/// Only plain data counts.
fn add_value(hasher: &mut XxHash3_64, value: &Value, depth: usize) -> mlua::Result<()> {
    match value {
        Value::Boolean(it) => hasher.write_u8((*it).into()),
        Value::Integer(it) => hasher.write(&it.to_le_bytes()),
        Value::Number(it) if !it.is_nan() => hasher.write(&it.to_le_bytes()),
        Value::String(text) => hasher.write(text.as_bytes().chunks(LONGEST_NAME).next().unwrap_or_default()),
        Value::Table(table) if depth > 0 => {
            for entry in table.pairs::<Value, Value>().take(MOST_ENTRIES) {
                let (key, value) = entry?;
                [key, value].iter().try_for_each(|it| add_value(hasher, it, depth - 1))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Gives for each task the number that its predecessor has in `old`, or 0. One that is `None` has been cancelled already.
///
/// The warnings are about tasks that start afresh, and may be ones that had ended.
pub(super) fn predecessors<'a>(
    tasks: Vec<Option<Described<'a>>>,
    old: &'a Agenda,
) -> (Vec<u64>, Vec<Diagnostic>) {
    let mut pairing = Pairing { numbers: vec![0; tasks.len()], new: Vec::new(), old: Vec::new() };
    pairing.new.extend(tasks.into_iter().enumerate().filter_map(|(place, task)| Some((task?, place))));
    for (mod_name, groups) in &old.declared {
        for (group, numbers) in groups {
            let described = |number: &u64| {
                (Described { mod_name, group, signature: old.signatures.get(number).copied() }, *number)
            };
            pairing.old.extend(numbers.iter().filter(|number| **number != 0).map(described));
        }
    }
    pairing.pair_by(Some);
    // A timer that fires once must not do so again because its delay has changed.
    pairing.pair_by(|it| it.group.starts_with("after ").then_some(Described { group: "after", ..it }));

    // For each group, how many more there are left of the new than of the old, and whether one of the old has ended.
    let mut left = BTreeMap::<_, (isize, bool)>::new();
    pairing.new.iter().for_each(|(it, _)| left.entry((it.mod_name, it.group)).or_default().0 += 1);
    for (it, number) in &pairing.old {
        left.entry((it.mod_name, it.group)).and_modify(|(surplus, has_ended)| {
            (*surplus, *has_ended) = (*surplus - 1, *has_ended || !old.tasks.contains_key(number));
        });
    }
    let is_even =
        |it: &Described<'_>| left.get(&(it.mod_name, it.group)).is_some_and(|(surplus, _)| *surplus == 0);
    pairing.pair_by(|it| is_even(&it).then_some(Described { signature: None, ..it }));
    let doubtful = left.iter().filter(|(_, (surplus, has_ended))| *surplus != 0 && *has_ended);
    (pairing.numbers, doubtful.map(|((mod_name, group), _)| starts_afresh(mod_name, group)).collect())
}

struct Pairing<'a> {
    /// The result so far.
    numbers: Vec<u64>,
    /// The new tasks that have no predecessor yet, with their places in `numbers`.
    new: Vec<(Described<'a>, usize)>,
    /// The old tasks that have no successor yet, with their numbers.
    old: Vec<(Described<'a>, u64)>,
}

impl<'a> Pairing<'a> {
    /// Pairs those with equal keys, in their order.
    fn pair_by(&mut self, key: impl Fn(Described<'a>) -> Option<Described<'a>>) {
        let mut waiting = BTreeMap::<_, VecDeque<_>>::new();
        for (task, place) in &self.new {
            key(*task).inspect(|key| waiting.entry(*key).or_default().push_back(*place));
        }
        self.old.retain(|(task, number)| {
            let place = key(*task).and_then(|key| waiting.get_mut(&key)?.pop_front());
            place.inspect(|place| self.numbers[*place] = *number).is_none()
        });
        self.new.retain(|(_, place)| self.numbers[*place] == 0);
    }
}

fn starts_afresh(mod_name: &str, group: &str) -> Diagnostic {
    let (function, first) = group.split_once(' ').unwrap_or_default();
    let message = format!(
        "control.lua now has more or fewer calls of `script.{function}` for {first}, so those that have changed start afresh"
    );
    Diagnostic::warning(message).note("one of them had ended, or had been cancelled").in_mod(mod_name)
}
