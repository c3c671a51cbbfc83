//! Marks a script so that running it says where each table was made and assigned to.
//!
//! With `N` for the functions of `record.lua`:
//!
//! | Source | Marked |
//! |---|---|
//! | `{..}` | `N.made(site, {..})` |
//! | `t[k] = v` | `do local T, K = N.follow(t), k; t[k] = v; N.wrote(site, T, K) end` |
//! | `a.b.c = v` | `do local T = {}; N.hold(T, a.b)["b"].c = v; N.wrote(site, T[1], "c") end` |
//!
//! Lua itself still makes each assignment, with the same operands in the same order, and every token
//! stays on its line. So metamethods and errors behave as they do without the marks.

use std::cmp::Reverse;
use std::ops::Range;

use anno_lua::__private::quoted;

use crate::syntax::{Assignment, Form, Operand, Survey};

/// Each mark takes two of Lua's 255 registers. A deeper table gets the line of the field that holds it.
const DEEPEST_MARK: usize = 32;

/// A chunk that takes the recording functions and returns the marked script as a function.
/// `site` numbers each constructor and each target.
pub(super) fn rewrite(
    source: &str,
    survey: &Survey<'_>,
    site: &mut dyn FnMut(Range<usize>) -> usize,
) -> String {
    let mut notes = String::from("_anno");
    while source.contains(&notes) {
        notes += &format!("{}_", notes.len());
    }
    let mut marker = Marker { notes, site, wraps: Vec::new() };
    survey.assignments.iter().for_each(|assignment| marker.assignment(assignment));
    survey.bracketed_calls.iter().for_each(|call| marker.wrap(call, ";".into(), String::new()));
    for constructor in survey.constructors.iter().filter(|constructor| constructor.depth < DEEPEST_MARK) {
        // As a result, the brackets prevent a tail call, which would take the script's line off the stack.
        let (open, close) = if constructor.is_argument_or_result { ("(", "))") } else { (" ", ")") };
        let site = (marker.site)(constructor.span.clone());
        marker.wrap(&constructor.span, format!("{open}{}.made({site},", marker.notes), close.into());
    }
    marker.apply(source)
}

/// How often [`rewrite`] may ask for a site.
pub(super) fn most_sites(survey: &Survey<'_>) -> usize {
    survey.constructors.len() + survey.assignments.iter().map(|it| it.targets.len()).sum::<usize>()
}

/// Text to put before and after a span.
struct Wrap {
    span: Range<usize>,
    open: String,
    close: String,
}

struct Marker<'s> {
    /// The name of the local that holds the recording functions. The script does not use it.
    notes: String,
    site: &'s mut dyn FnMut(Range<usize>) -> usize,
    /// Of two wraps with one span, the earlier is outside.
    wraps: Vec<Wrap>,
}

/// The source of a key that can be evaluated twice, and that fits on one line.
fn repeatable(key: &Form<'_>) -> Option<String> {
    match key {
        Form::Name(name) => Some(format!("\"{name}\"")),
        Form::Local(text) | Form::Literal(text) if !text.contains(['\n', '\r']) => Some(format!(" {text} ")),
        _ => None,
    }
}

impl Marker<'_> {
    fn wrap(&mut self, span: &Range<usize>, open: String, close: String) {
        self.wraps.push(Wrap { span: span.clone(), open, close });
    }

    fn assignment(&mut self, assignment: &Assignment<'_>) {
        let (mut before, mut after) = (String::from(" do "), String::new());
        for (number, target) in assignment.targets.iter().enumerate() {
            let table = self.table(&target.table, format!("{}t{number}", self.notes), &mut before);
            let key = self.key(&target.key, format!("{}k{number}", self.notes), &mut before);
            after += &format!(";{}.wrote({},{table},{key})", self.notes, (self.site)(target.span.clone()));
        }
        self.wrap(&assignment.span, before, after + "end ");
    }

    /// Keeps the table in the local `kept`, and gives the source that fetches it after the assignment.
    fn table(&mut self, table: &Operand<'_>, kept: String, before: &mut String) -> String {
        let notes = self.notes.clone();
        let (variable, names) = match &table.form {
            Form::Local(variable) => (variable, &[][..]),
            Form::Names(variable, names) => (variable, &names[..]),
            other => {
                // Lua's message about a nil names the last key, so that key is used once more.
                let (keep, close) = match other {
                    Form::Index(parts) => {
                        ("hold", format!(")[{}]", repeatable(&parts[1].form).unwrap_or("true".into())))
                    }
                    _ => ("pass", ")".into()),
                };
                *before += &format!("local {kept}={{}};");
                self.wrap(&table.span, format!(" {notes}.{keep}({kept},"), close);
                return kept + "[1]";
            }
        };
        let names: String = names.iter().map(|name| format!(",\"{name}\"")).collect();
        *before += &format!("local {kept}={notes}.follow({variable}{names});");
        kept
    }

    /// Does the same for the key.
    fn key(&mut self, key: &Operand<'_>, kept: String, before: &mut String) -> String {
        if let Form::Local(variable) = key.form {
            // The statement may assign to this variable too.
            *before += &format!("local {kept}={variable};");
            return kept;
        } else if let Form::Literal(text) = key.form
            && repeatable(&key.form).is_none()
        {
            // Lua treats a constant key in its own way, so it must stay one. Its copy must fit on one line.
            return format!("{}.evaluate({})", self.notes, quoted(text));
        }
        repeatable(&key.form).unwrap_or_else(|| {
            *before += &format!("local {kept}={{}};");
            self.wrap(&key.span, format!(" {}.key({kept},", self.notes), ")".into());
            kept + "[1]"
        })
    }

    fn apply(mut self, source: &str) -> String {
        self.wraps.sort_by_key(|wrap| (wrap.span.start, Reverse(wrap.span.end)));
        let mut marked = format!("local {0} = ... return {0}.chunk(function(...) ", self.notes);
        let (mut copied, mut open) = (0, Vec::<&Wrap>::new());
        let mut insert = |at: usize, text: &str| {
            marked.extend([&source[copied..at], text]);
            copied = at;
        };
        for wrap in &self.wraps {
            while let Some(ended) = open.pop_if(|outer| outer.span.end <= wrap.span.start) {
                insert(ended.span.end, &ended.close);
            }
            insert(wrap.span.start, &wrap.open);
            open.push(wrap);
        }
        open.iter().rev().for_each(|ended| insert(ended.span.end, &ended.close));
        insert(source.len(), "\nend)");
        marked
    }
}
