//! Marks a script so that running it says where each table was made and assigned to.
//!
//! `{..}` becomes `MADE(site, {..})`, and `a.b.c = x` becomes `ASSIGNING(site, a.b).c = x`. Every
//! token stays on its line.

use std::ops::Range;

use crate::tokens::{Class, Token};

const MADE: &str = "__anno_made";
const ASSIGNING: &str = "__anno_assigning";

/// A key that can be told from the source alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Index(i64),
    Name(String),
}

/// A table constructor or an assignment.
#[derive(Debug, Default)]
pub(super) struct Mark {
    pub(super) span: Range<usize>,
    /// A constructor's fields.
    pub(super) fields: Vec<(Key, Range<usize>)>,
}

/// A chunk that takes the two recording functions and returns the marked script as a function.
/// The marks are the sites from `first_site` on.
pub(super) fn rewrite(source: &str, tokens: &[Token<'_>], first_site: usize) -> (String, Vec<Mark>) {
    let mut scanner = Scanner {
        tokens,
        first_site,
        level: Level::default(),
        outer: Vec::new(),
        marks: Vec::new(),
        insertions: Vec::new(),
    };
    (0..tokens.len()).for_each(|index| scanner.step(index));
    scanner.insertions.sort_by_key(|(at, _)| *at);

    let mut marked = format!("local {MADE}, {ASSIGNING} = ... return function(...) ");
    let mut copied = 0;
    for (at, text) in &scanner.insertions {
        marked.extend([&source[copied..*at], text]);
        copied = *at;
    }
    marked.extend([&source[copied..], "\nend"]);
    (marked, scanner.marks)
}

/// An expression such as `a.b(c)[d]`, by its tokens.
#[derive(Clone, Copy)]
struct Chain {
    first: usize,
    /// Its last `.` or `[`, if it ends in one and so can be assigned to.
    index: Option<usize>,
    last: usize,
}

/// What is known inside one pair of brackets or one block.
#[derive(Default)]
struct Level {
    /// The chain that the previous token ended.
    chain: Option<Chain>,
    /// The chains before it in a list such as `a.x, b.y`.
    listed: Vec<Chain>,
    constructor: Option<Constructor>,
}

struct Constructor {
    mark: usize,
    /// The mark of the assignment whose value this is.
    assignment: Option<usize>,
    is_argument: bool,
    field_start: usize,
    items: i64,
}

struct Scanner<'a> {
    tokens: &'a [Token<'a>],
    first_site: usize,
    level: Level,
    outer: Vec<Level>,
    marks: Vec<Mark>,
    insertions: Vec<(usize, String)>,
}

impl Scanner<'_> {
    fn step(&mut self, at: usize) {
        let Token { class, text, .. } = self.tokens[at];
        let previous = at.checked_sub(1).map_or("", |before| self.tokens[before].text);
        match (class, text) {
            (Class::Name, _) if matches!(previous, "." | ":") => self.extend_chain(at),
            (Class::Name, _) => self.start_chain(at, previous),
            (Class::Text, _) | (_, ":") => self.add_suffix(at, None),
            (_, ".") => self.add_suffix(at, Some(at)),
            (_, "(" | "[") => {
                if text == "(" && self.level.chain.is_none() {
                    self.start_chain(at, previous);
                }
                self.add_suffix(at, (text == "[").then_some(at));
                self.enter(None);
            }
            (_, "{") => self.open_constructor(at, previous),
            (_, "}") => self.close_constructor(at),
            (_, ")" | "]") => self.leave(at),
            (_, "function" | "do" | "if" | "repeat") => {
                self.level.chain = None;
                self.enter(None);
            }
            (_, "end" | "until") => self.leave(at),
            (_, "," | ";") if self.level.constructor.is_some() => self.end_field(at),
            (_, ",") => self.level.listed.extend(self.level.chain.take()),
            (_, "=") if self.level.constructor.is_none() => self.mark_assignment(),
            _ => {
                self.level.chain = None;
                self.level.listed.clear();
            }
        }
    }

    fn start_chain(&mut self, at: usize, previous: &str) {
        if previous != "," {
            self.level.listed.clear();
        }
        self.level.chain = Some(Chain { first: at, index: None, last: at });
    }

    fn extend_chain(&mut self, at: usize) {
        if let Some(chain) = &mut self.level.chain {
            chain.last = at;
        }
    }

    fn add_suffix(&mut self, at: usize, index: Option<usize>) {
        if let Some(chain) = &mut self.level.chain {
            (chain.index, chain.last) = (index, at);
        }
    }

    fn enter(&mut self, constructor: Option<Constructor>) {
        let inner = Level { constructor, ..Level::default() };
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn leave(&mut self, at: usize) {
        self.level = self.outer.pop().unwrap_or_default();
        self.extend_chain(at);
    }

    fn span(&self, first: usize, last: usize) -> Range<usize> {
        self.tokens[first].span.start..self.tokens[last].span.end
    }

    /// Adds a mark, and gives its site.
    fn mark(&mut self, span: Range<usize>) -> usize {
        self.marks.push(Mark { span, fields: Vec::new() });
        self.first_site + self.marks.len() - 1
    }

    fn mark_assignment(&mut self) {
        let mut targets = std::mem::take(&mut self.level.listed);
        targets.extend(self.level.chain.take());
        for Chain { first, index, last } in targets {
            let Some(index) = index else { continue };
            let span = self.span(first, last);
            let site = self.mark(span.clone());
            self.insertions.push((span.start, format!(" {ASSIGNING}({site},")));
            self.insertions.push((self.tokens[index].span.start, ")".into()));
        }
    }

    fn open_constructor(&mut self, at: usize, previous: &str) {
        let is_argument = self.level.chain.is_some();
        let assignment = self.marks.len().checked_sub(1).filter(|&last| {
            previous == "=" && at >= 2 && self.marks[last].span.end == self.tokens[at - 2].span.end
        });
        let span = self.span(at, at);
        let site = self.mark(span.clone());
        let open = if is_argument { "(" } else { " " };
        self.insertions.push((span.start, format!("{open}{MADE}({site},")));
        self.add_suffix(at, None);
        let mark = self.marks.len() - 1;
        self.enter(Some(Constructor { mark, assignment, is_argument, field_start: at + 1, items: 0 }));
    }

    fn close_constructor(&mut self, at: usize) {
        self.end_field(at);
        let end = self.tokens[at].span.end;
        if let Some(Constructor { mark, assignment, is_argument, .. }) = self.level.constructor {
            self.marks[mark].span.end = end;
            self.marks[assignment.unwrap_or(mark)].span.end = end;
            self.insertions.push((end, if is_argument { "))" } else { ")" }.into()));
        }
        self.leave(at);
    }

    fn end_field(&mut self, separator: usize) {
        self.level.chain = None;
        let Some(constructor) = &mut self.level.constructor else { return };
        let first = std::mem::replace(&mut constructor.field_start, separator + 1);
        let key = match &self.tokens[first..separator] {
            [] => None,
            [name, Token { text: "=", .. }, ..] => Some(Key::Name(name.text.into())),
            [Token { text: "[", .. }, key, Token { text: "]", .. }, ..] => literal_key(key),
            [Token { text: "[", .. }, ..] => None,
            _ => {
                constructor.items += 1;
                Some(Key::Index(constructor.items))
            }
        };
        let mark = constructor.mark;
        if let Some(key) = key {
            let span = self.span(first, separator - 1);
            self.marks[mark].fields.push((key, span));
        }
    }
}

fn literal_key(token: &Token<'_>) -> Option<Key> {
    match token.class {
        Class::Number => token.text.parse().ok().map(Key::Index),
        Class::Text => token.text.get(1..token.text.len() - 1).map(|name| Key::Name(name.into())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(source: &str, first_site: usize) -> (String, Vec<Mark>) {
        super::rewrite(source, &crate::tokens::tokens(source).collect::<Vec<_>>(), first_site)
    }

    fn marked(source: &str) -> String {
        let (text, _) = rewrite(source, 1);
        let body = text.split_once("function(...) ").unwrap().1.strip_suffix("\nend").unwrap();
        body.replace(MADE, "M").replace(ASSIGNING, "A")
    }

    #[test]
    fn constructors_and_assignments_are_marked() {
        for (source, expected) in [
            ("x = {}", "x =  M(1,{})"),
            ("f{1}{2}", "f(M(1,{1}))(M(2,{2}))"),
            ("a.b[c].d = 1", " A(1,a.b[c]).d = 1"),
            ("f(x) a[1], y, g().z = 1, 2", "f(x)  A(1,a)[1], y,  A(2,g()).z = 1, 2"),
            ("x = 1, a.b c.d = 2", "x = 1, a.b  A(1,c).d = 2"),
            (";(a or b).c = 1", "; A(1,(a or b)).c = 1"),
            (
                "x = {f = function() a.b = 1 end, g = 2}",
                "x =  M(1,{f = function()  A(2,a).b = 1 end, g = 2})",
            ),
            ("f{}a.b=1", "f(M(1,{})) A(2,a).b=1"),
            ("require'x'.y = 1", " A(1,require'x').y = 1"),
        ] {
            assert_eq!(marked(source), expected);
        }
    }

    #[test]
    fn text_comments_and_comparisons_are_left_alone() {
        let source = "-- a.b = {\n--[==[ ]] {} ]==] x = '{\\'}' .. [[a.b = {}]] \
                      if a.b == 1 or a.c ~= .5 or a.d <= 1e-3 then local y <const> = a.b end \
                      for i = a.b, a.c do end";
        assert_eq!(marked(source), source);
    }

    #[test]
    fn each_field_has_its_own_span() {
        let source = "x = {a = 1, f(2, 3); ['b c'] = {4}, [7] = 5, [k] = 6, b,}";
        let (_, marks) = rewrite(source, 1);
        let fields: Vec<_> =
            marks[0].fields.iter().map(|(key, span)| (key.clone(), &source[span.clone()])).collect();
        assert_eq!(
            fields,
            [
                (Key::Name("a".into()), "a = 1"),
                (Key::Index(1), "f(2, 3)"),
                (Key::Name("b c".into()), "['b c'] = {4}"),
                (Key::Index(7), "[7] = 5"),
                (Key::Index(2), "b"),
            ]
        );
    }
}
