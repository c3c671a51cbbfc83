//! From a written tree to TOML text.
//!
//! A table's plain values must come before the headers of its tables, whatever the order of its
//! fields. That is why the value is gathered first.

use anno_backend::tree::{Node, TreeSink};
use anno_core::read::Token;
use anno_core::{Path, Problem, ProblemKind, Report, Segment};
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::DEEPEST;

/// Tables below this many steps are written inline, so that no header has more parts than the parser takes.
const DEEPEST_HEADER: usize = 64;

pub(crate) fn sink() -> TreeSink<true> {
    TreeSink::new(|wide| Err(format!("TOML's integers have 64 bits and a sign, so they cannot hold {wide}")))
}

pub(crate) fn document(root: Node<'_>) -> Result<String, Report> {
    let mut printer = Printer::default();
    if !is_map(root) {
        return Err(
            printer.refuse("a TOML document is a table with keys, so put this value in a struct or a map")
        );
    }
    printer.section(root, "")?;
    Ok(printer.text)
}

#[derive(Default)]
pub(crate) struct Printer<'a> {
    pub(crate) text: String,
    path: Vec<Segment<'a>>,
}

impl<'a> Printer<'a> {
    /// Writes the entries of a table whose header, `name`, has been written.
    fn section(&mut self, table: Node<'a>, name: &str) -> Result<(), Report> {
        let (headed, inline) = self.split(table);
        for entry in inline {
            self.entry(entry, 0)?;
            self.text.push('\n');
        }
        for entry in headed {
            let name = if name.is_empty() { key(entry) } else { format!("{name}.{}", key(entry)) };
            self.inside(entry, |printer| printer.headed(entry, &name))?;
        }
        Ok(())
    }

    /// The entries that get headers, and those that do not.
    fn split(&self, table: Node<'a>) -> (Vec<Node<'a>>, Vec<Node<'a>>) {
        let is_list_of_maps = |node: Node<'_>| node.children().len() > 0 && node.children().all(is_map);
        table
            .children()
            .partition(|&node| self.path.len() < DEEPEST_HEADER && (is_map(node) || is_list_of_maps(node)))
    }

    /// Writes a map under `[name]`, or each map of a list under `[[name]]`.
    fn headed(&mut self, node: Node<'a>, name: &str) -> Result<(), Report> {
        if !is_map(node) {
            return node.children().try_for_each(|item| {
                self.header(&format!("[[{name}]]"));
                self.inside(item, |printer| printer.section(item, name))
            });
        }
        // The headers of its tables imply a table that holds nothing else.
        let (headed, inline) = self.split(node);
        if headed.is_empty() || !inline.is_empty() {
            self.header(&format!("[{name}]"));
        }
        self.section(node, name)
    }

    fn header(&mut self, header: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.text.extend([gap, header, "\n"]);
    }

    fn entry(&mut self, entry: Node<'a>, brackets: usize) -> Result<(), Report> {
        self.text.extend([&key(entry), " = "]);
        self.inside(entry, |printer| printer.inline(entry, brackets))
    }

    /// Writes a value on the current line, inside this many brackets and braces.
    pub(crate) fn inline(&mut self, node: Node<'a>, brackets: usize) -> Result<(), Report> {
        let scalar = match node.token() {
            Token::Null => return Err(self.refuse("TOML has no null, so this would not read back")),
            Token::Bool(value) => value.to_string(),
            Token::Int(value) => value.to_string(),
            // `Debug` gives the shortest digits, always with a point or an exponent, and `inf`.
            _ if let Some(value) = node.as_f32() => format!("{value:?}"),
            Token::Float(value) => format!("{value:?}"),
            // On one line, since an editor may change the line breaks of a string that spans several.
            Token::Str(text) => TomlStringBuilder::new(text).as_basic().to_toml_value(),
            _ => return self.inline_table(node, brackets + 1),
        };
        self.text.push_str(&scalar);
        Ok(())
    }

    fn inline_table(&mut self, table: Node<'a>, brackets: usize) -> Result<(), Report> {
        if brackets > DEEPEST {
            return Err(self.refuse(&format!("TOML nested deeper than {DEEPEST} levels would not read back")));
        }
        let (open, close) = match table.token() {
            Token::List => ("[", "]"),
            _ if table.children().len() == 0 => ("{", "}"),
            _ => ("{ ", " }"),
        };
        self.text.push_str(open);
        for (position, child) in table.children().enumerate() {
            self.text.push_str(if position == 0 { "" } else { ", " });
            if is_map(table) {
                self.entry(child, brackets)?;
            } else {
                self.inside(child, |printer| printer.inline(child, brackets))?;
            }
        }
        self.text.push_str(close);
        Ok(())
    }

    /// Runs `write` with the key of `node` on the path.
    fn inside(
        &mut self,
        node: Node<'a>,
        write: impl FnOnce(&mut Self) -> Result<(), Report>,
    ) -> Result<(), Report> {
        self.path.push(segment(node));
        write(self)?;
        self.path.pop();
        Ok(())
    }

    fn refuse(&self, message: &str) -> Report {
        Report::from(Problem::new(ProblemKind::Unwritable, message))
            .under(&Path::from_iter(self.path.iter().copied()))
    }
}

fn is_map(node: Node<'_>) -> bool {
    matches!(node.token(), Token::Map | Token::Table)
}

fn segment(node: Node<'_>) -> Segment<'_> {
    match node.key() {
        Token::Int(index) => Segment::Index(index),
        Token::Str(name) => Segment::Name(name),
        other => unreachable!("the writing rules never give the key {other:?}"),
    }
}

/// The key as TOML spells it.
fn key(node: Node<'_>) -> String {
    match segment(node) {
        Segment::Index(index) => index.to_string(),
        Segment::Name(name) => name.to_toml_key(),
    }
}
