//! An image's objects at one time, with the links between them.
//!
//! The root is the table that `script.lua` makes: `{library = {..}, mods = {[name] = {provided, modules, globals, functions}}}`.
//! During play, a mod's part gains `pending`.

use std::borrow::Cow;

use anno_core::__private::words::quoted;
use anno_core::{Path, Segment};
use anno_sandbox::__private::heap::{Image, Kind, Part, Record};

/// How one object holds another. Strings are given by their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// As the value of a key that is no object.
    Under(Part),
    /// As a key, or as its value. The number counts the keys that are objects.
    Key(u32),
    UnderKey(u32),
    Metatable,
    /// As a variable of this name, which was declared in a function.
    Local(Part),
    /// As a variable that was declared outside any function. `rank` tells those of one name apart.
    FileLocal {
        source: Part,
        name: Part,
        rank: i64,
    },
    /// As the part at this index of a variable, a coroutine or a builtin.
    Part(u32),
}

/// Gives `each` every object that a record holds.
#[inline]
pub(super) fn each_link(record: Record<'_>, mut each: impl FnMut(Link, u32)) {
    let mut give = |link, part: Part| _ = part.object().map(|object| each(link, object));
    match record.kind {
        Kind::Table => {
            give(Link::Metatable, record.part(0));
            let mut keys = 0;
            for (key, value) in record.entries() {
                if key.object().is_none() {
                    give(Link::Under(key), value);
                    continue;
                }
                give(Link::Key(keys), key);
                give(Link::UnderKey(keys), value);
                keys += 1;
            }
        }
        Kind::Function => {
            let source = record.part(0);
            for [variable, name, place] in record.parts().groups().skip(1) {
                let rank = place.integer();
                give(
                    if rank == 0 { Link::Local(name) } else { Link::FileLocal { source, name, rank } },
                    variable,
                );
            }
        }
        _ => (0..).zip(record.parts()).for_each(|(index, part)| give(Link::Part(index), part)),
    }
}

/// The keys of the tables in which a mod's names begin.
pub(super) const MOD_TABLES: [&str; 4] = ["provided", "modules", "globals", "functions"];

/// One mod's part of the root.
#[derive(Clone, Copy)]
pub(crate) struct ModRoot<'a> {
    pub(crate) name: &'a str,
    pub(super) object: u32,
    pub(super) globals: u32,
}

/// The objects of an image, either as they were after loading or as they are now.
#[derive(Clone, Copy)]
pub(crate) struct Graph<'a> {
    pub(super) image: &'a Image<'a>,
    pub(super) records: &'a [Record<'a>],
}

impl<'a> Graph<'a> {
    pub(crate) fn loaded(image: &'a Image<'a>) -> Self {
        Self { image, records: &image.loaded }
    }

    pub(crate) fn now(image: &'a Image<'a>) -> Self {
        Self { image, records: &image.now }
    }

    pub(super) fn record(self, object: u32) -> Record<'a> {
        self.records[object as usize]
    }

    pub(super) fn links(self, object: u32) -> Vec<(Link, u32)> {
        let mut links = Vec::new();
        each_link(self.record(object), |link, held| links.push((link, held)));
        links
    }

    /// The key and the value that a table has under `name`.
    pub(super) fn entry(self, table: u32, name: &str) -> Option<(Part, Part)> {
        self.record(table).entries().find(|(key, _)| self.image.text(*key) == Some(name.as_bytes()))
    }

    pub(super) fn field(self, table: u32, name: &str) -> Option<u32> {
        self.entry(table, name)?.1.object()
    }

    /// In load order.
    pub(crate) fn mods(self) -> Vec<ModRoot<'a>> {
        // Mods that share a table are forged, and would have it walked once for each.
        let mut seen = std::collections::HashSet::new();
        let root = |(name, object): (Part, Part)| {
            let object = object.object().filter(|object| seen.insert(*object))?;
            let is_own =
                MOD_TABLES.iter().filter_map(|key| self.field(object, key)).all(|table| seen.insert(table));
            let (name, globals) =
                (str::from_utf8(self.image.text(name)?).ok()?, self.field(object, "globals")?);
            is_own.then_some(ModRoot { name, object, globals })
        };
        self.field(0, "mods")
            .into_iter()
            .flat_map(|mods| self.record(mods).entries())
            .filter_map(root)
            .collect()
    }

    /// Whether a mod's `storage` is anything but an empty table.
    pub(crate) fn has_storage(self, root: ModRoot<'_>) -> bool {
        self.field(root.globals, "storage").is_none_or(|it| self.record(it).count != 2)
    }

    pub(super) fn is_read_only(self, table: u32) -> bool {
        self.record(table).part(0) == Part::Bool(true)
    }

    pub(super) fn has_weak_keys(self, table: u32) -> bool {
        let metatable =
            self.record(table).part(0).object().filter(|_| self.record(table).kind == Kind::Table);
        let mut first_entries = metatable.into_iter().flat_map(|it| self.record(it).entries().take(64));
        first_entries
            .any(|(key, mode)| self.image.text(key) == Some(b"__mode") && self.name(mode).contains('k'))
    }

    /// Such a table may be a class or a module.
    pub(super) fn holds_a_function(self, table: u32) -> bool {
        let is_function = |held| matches!(self.record(held).kind, Kind::Function | Kind::Builtin);
        self.record(table).entries().any(|(_, value)| value.object().is_some_and(is_function))
    }

    /// The start of a part that is a string, or else nothing.
    pub(super) fn name(self, part: Part) -> Cow<'a, str> {
        let bytes = self.image.text(part).unwrap_or_default();
        String::from_utf8_lossy(&bytes[..bytes.len().min(400)])
    }

    /// The file and the first line of a function.
    pub(super) fn place_of(self, function: u32) -> (String, usize) {
        let source = self.name(self.record(function).part(0));
        let file = source.split('\0').next().unwrap_or_default().trim_start_matches(['@', '=']);
        (file.into(), self.record(function).part(2).integer() as usize)
    }

    /// How a message shows a value.
    pub(super) fn shown(self, part: Part) -> String {
        match part {
            Part::Nil => "nil".into(),
            Part::Bool(flag) => flag.to_string(),
            Part::Null => "null".into(),
            Part::Integer(number) => number.to_string(),
            Part::Float(bits) => format!("{:?}", f64::from_bits(bits)).to_lowercase(),
            Part::Text(_) => quoted(&self.name(part)),
            Part::Object(object) => match self.record(object).kind {
                Kind::Table => "a table".into(),
                Kind::Function => format!("the function at line {}", self.place_of(object).1),
                Kind::Coroutine => "a coroutine".into(),
                Kind::Builtin => "a function".into(),
                Kind::Variable | Kind::Foreign => "an entity, a view or a built-in function".into(),
            },
        }
    }

    /// Adds a link to a path.
    pub(super) fn extend(self, path: &mut Path, link: Link) {
        let name = match link {
            Link::Under(Part::Integer(index)) => return path.push(Segment::Index(index)),
            Link::Under(name @ Part::Text(_)) | Link::FileLocal { name, .. } => self.name(name),
            Link::Under(other) => self.shown(other).into(),
            Link::Key(_) => "(a key)".into(),
            Link::UnderKey(_) => "(an entity, a view or a table)".into(),
            Link::Metatable => "(metatable)".into(),
            Link::Local(name) => format!("(local {})", self.name(name)).into(),
            Link::Part(_) => return,
        };
        path.push(Segment::Name(&name));
    }
}
