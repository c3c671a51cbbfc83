//! All that the scripts keep outside `storage`, in globals and in the locals that their functions have captured.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use anno_core::{Path, Segment};
use anno_lua::mlua::{self, Function, Table, Value};
use anno_mods::__private::{Frame, Quotes, ScriptId, Token, tokens};
use anno_mods::{Diagnostic, Location};

use super::{Controls, Mods};
use crate::storage::{Datum, METATABLE};

/// A record stops at these, because it is made at every tick and each value has its whole path.
const DEEPEST: usize = 32;
const MOST_VALUES: usize = 200_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Global,
    /// A local of the script with this name.
    Local(String),
    /// What `require` gives for the script with this name.
    Module(String),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Variable {
    package: usize,
    scope: Scope,
    name: String,
}

/// Each value in a variable, as text, by its path. Several functions may have a local of one name, so they are
/// told apart by the line where the function begins and by a count.
type Content = BTreeMap<(usize, usize, Path), String>;

/// A record of the variables, to compare with that of another runtime.
pub(crate) struct Variables(BTreeMap<Variable, Content>);

struct Walk<'a> {
    controls: &'a Controls,
    variables: BTreeMap<Variable, Content>,
    /// How a table that has been met is shown from then on, by its address.
    tables: HashMap<usize, String>,
    functions: HashSet<usize>,
    pending: VecDeque<Function>,
    /// How often each local has been captured by a function on each line.
    captures: BTreeMap<(Variable, usize), usize>,
    values: usize,
}

impl Controls {
    pub(crate) fn variables(&self, mods: &Mods) -> mlua::Result<Variables> {
        let (variables, tables, functions, pending, captures) = Default::default();
        let mut walk = Walk { controls: self, variables, tables, functions, pending, captures, values: 0 };
        for member in self.members.values() {
            let captured = self.capture(member, mods)?;
            let in_storage = |address| (address, String::from("a table in `storage`"));
            walk.tables.extend(captured.numbers.into_keys().map(in_storage));
            walk.tables.insert(member.globals.to_pointer().addr(), "the globals".into());
        }
        for (&package, member) in &self.members {
            for (key, value) in sorted_entries(&member.globals)? {
                let name = if let Datum::Text(name) = key { name } else { format!("_G[{}]", key.shown()) };
                if name != "storage" {
                    walk.variable(Variable { package, scope: Scope::Global, name }, (0, 0), value)?;
                }
            }
            let roots: Table = self.lua_half.get::<Function>("roots_of")?.call(package)?;
            for (script, module) in roots.get::<BTreeMap<ScriptId, Value>>("modules")? {
                let (file, name) = (self.run.name_of(script), "require(..)".into());
                walk.variable(Variable { package, scope: Scope::Module(file), name }, (0, 0), module)?;
            }
            walk.pending.extend(roots.get::<Vec<Function>>("functions")?);
            while let Some(function) = walk.pending.pop_front() {
                walk.locals_of(package, &function)?;
            }
        }
        Ok(Variables(walk.variables))
    }

    /// Describes each variable in which `ours` differs from those of a game that has just been restored.
    pub(crate) fn changed_variables(
        &self,
        ours: &Variables,
        restored: &Variables,
        level: fn(String) -> Diagnostic,
    ) -> Vec<Diagnostic> {
        let (none, mut found) = (Content::new(), Vec::new());
        let only_restored = restored.0.keys().filter(|variable| !ours.0.contains_key(variable));
        for variable in ours.0.keys().chain(only_restored) {
            let [now, fresh] = [ours, restored].map(|all| all.0.get(variable).unwrap_or(&none));
            let Some(place) = now.keys().chain(fresh.keys()).filter(|it| now.get(it) != fresh.get(it)).min()
            else {
                continue;
            };
            let [now, fresh] = [now, fresh].map(|content| content.get(place).map_or("nil", String::as_str));
            let (line, _, path) = place;
            let what = match &variable.scope {
                Scope::Global => format!("the global `{}`", variable.name),
                Scope::Local(_) => format!("the local `{}`", variable.name),
                Scope::Module(file) => format!("the value that {file} returns"),
            };
            let part = if path.is_empty() { "it".into() } else { format!("its `{path}`") };
            let diagnostic = level(format!("{what} has changed outside `storage`"))
                .note(format!("{part} is {now}, and would be {fresh} in a restored game"))
                .help("keep it in `storage`, unless it is a cache that cannot change what happens")
                .in_mod(self.name_of(variable.package));
            found.push(self.declaration_of(variable, *line).into_iter().fold(diagnostic, Diagnostic::at));
        }
        found
    }

    /// `line` is where a function begins that has captured it, if it is a local.
    fn declaration_of(&self, variable: &Variable, line: usize) -> Option<Location> {
        let mut quotes = Quotes::new(&self.run);
        let mut lines_where = |script, is_wanted: fn(&[Token<'_>], usize) -> bool| {
            let Some(text) = quotes.text(script) else { return Vec::new() };
            let all: Vec<_> = tokens(&text.text).collect();
            let places = (0..all.len()).filter(|&at| all[at].text == variable.name && is_wanted(&all, at));
            places.filter_map(|at| Some(Frame { script, line: text.line_of(all[at].span.start)? })).collect()
        };
        let frame = match &variable.scope {
            Scope::Module(file) => return Some(quotes.file(self.run.named(file)?)),
            Scope::Local(file) => {
                let script = self.run.named(file)?;
                lines_where(script, is_declared)
                    .into_iter()
                    .rfind(|it| it.line <= line)
                    .unwrap_or(Frame { script, line })
            }
            Scope::Global => {
                let main = self.members.get(&variable.package)?.script;
                let roots: Table =
                    self.lua_half.get::<Function>("roots_of").ok()?.call(variable.package).ok()?;
                let modules = roots.get::<BTreeMap<ScriptId, Value>>("modules").ok()?.into_keys();
                let Some(frame) =
                    [main].into_iter().chain(modules).find_map(|it| lines_where(it, is_assigned).pop())
                else {
                    return Some(quotes.file(main));
                };
                frame
            }
        };
        Some(quotes.line(frame))
    }
}

/// Whether the name at `at` stands in the list after `local`.
fn is_declared(tokens: &[Token<'_>], at: usize) -> bool {
    let mut before =
        tokens[..at].rchunks(2).skip_while(|pair| matches!(pair, [_, comma] if comma.text == ","));
    before.next().and_then(<[_]>::last).is_some_and(|token| matches!(token.text, "local" | "function"))
}

fn is_assigned(tokens: &[Token<'_>], at: usize) -> bool {
    let is_field = at > 0 && matches!(tokens[at - 1].text, "." | "local" | "{");
    !is_field && tokens.get(at + 1).is_some_and(|next| next.text == "=")
}

/// A key that is no scalar has no order that two states share, so such entries are only counted.
fn sorted_entries(table: &Table) -> mlua::Result<Vec<(Datum, Value)>> {
    let (mut entries, mut others) = (Vec::new(), 0);
    for entry in table.pairs::<Value, Value>().take(MOST_VALUES) {
        let (key, value) = entry?;
        match Datum::of_scalar(&key) {
            Some(key) => entries.push((key, value)),
            None => others += 1,
        }
    }
    entries.sort_by(|a, b| a.0.order(&b.0));
    entries
        .extend((others > 0).then(|| (Datum::Text("(number of other keys)".into()), Value::Integer(others))));
    Ok(entries)
}

impl Walk<'_> {
    fn locals_of(&mut self, package: usize, function: &Function) -> mlua::Result<()> {
        let info = function.info();
        let file = info.source.as_deref().and_then(|source| source.strip_prefix('@'));
        let Some(file) = file.filter(|_| self.functions.insert(function.to_pointer().addr())) else {
            return Ok(());
        };
        for (name, value) in anno_lua::upvalues(self.controls.sandbox.lua(), function)? {
            if name != "_ENV" {
                let (variable, line) = (
                    Variable { package, scope: Scope::Local(file.into()), name },
                    info.line_defined.unwrap_or(0),
                );
                let count = *self
                    .captures
                    .entry((variable.clone(), line))
                    .and_modify(|count| *count += 1)
                    .or_default();
                self.variable(variable, (line, count), value)?;
            }
        }
        Ok(())
    }

    fn variable(
        &mut self,
        variable: Variable,
        (line, count): (usize, usize),
        value: Value,
    ) -> mlua::Result<()> {
        let mut found = Vec::new();
        self.value(&variable.name, &Path::default(), value, &mut found)?;
        let content = self.variables.entry(variable).or_default();
        content.extend(found.into_iter().map(|(path, text)| ((line, count, path), text)));
        Ok(())
    }

    fn value(
        &mut self,
        name: &str,
        path: &Path,
        value: Value,
        found: &mut Vec<(Path, String)>,
    ) -> mlua::Result<()> {
        self.values += 1;
        let text = match value {
            _ if self.values > MOST_VALUES || path.segments().len() > DEEPEST => return Ok(()),
            Value::Nil => return Ok(()),
            _ if let Some(scalar) = Datum::of_scalar(&value) => scalar.shown(),
            Value::Table(table) if let Some(shown) = self.tables.get(&table.to_pointer().addr()) => {
                shown.clone()
            }
            Value::Table(table) => {
                self.tables.insert(table.to_pointer().addr(), format!("a table of `{name}`"));
                for (key, item) in sorted_entries(&table)? {
                    let mut inner = path.clone();
                    key.extend(&mut inner);
                    self.value(name, &inner, item, found)?;
                }
                if let Some(metatable) = table.metatable() {
                    let inner = path.segments().chain([Segment::Name(METATABLE)]).collect();
                    self.value(name, &inner, Value::Table(metatable), found)?;
                }
                "a table".into()
            }
            Value::Function(function) => {
                let line = function.info().line_defined;
                self.pending.extend(line.is_some().then_some(function));
                line.map_or("a function".into(), |line| format!("the function at line {line}"))
            }
            Value::Thread(_) => "a coroutine".into(),
            _ => "an entity or a view".into(),
        };
        found.push((path.clone(), text));
        Ok(())
    }
}
