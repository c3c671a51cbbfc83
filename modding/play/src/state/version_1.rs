//! What a save of version 1 has of the scripts, which is each mod's `storage`, and how that becomes a [`State`].

use std::collections::{BTreeMap, HashMap};

use anno_core::__private::AnyEntity;
use anno_derive::Reflect;
use anno_sandbox::__private::heap::{ImageWriter, Kind, Part, RecordBuf};

use super::{Handle, ModNotes, Notes, State};

#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct ModState {
    is_off: bool,
    random: i64,
    /// The first is a table that holds only `storage`.
    objects: Vec<Object>,
    homes: Vec<Home>,
}

#[derive(Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
enum Object {
    Table {
        /// In the order of their keys.
        entries: Vec<(Datum, Datum)>,
        metatable: Option<usize>,
    },
    Entity(#[anno(required)] AnyEntity),
    Component {
        #[anno(required)]
        entity: AnyEntity,
        path: String,
        is_removed: Option<bool>,
    },
    Prototypes {
        path: String,
        is_prototype: bool,
    },
    Gone,
}

#[derive(Default, Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
enum Datum {
    Integer(i64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    Bool(bool),
    NotANumber(u64),
    #[default]
    Null,
    Object(usize),
}

/// An entry that stood in `storage` when the scripts had loaded.
#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Home {
    /// The home of the table that had it, counted from 1. The table that holds `storage` is 0.
    outer: usize,
    /// `None` stands for the metatable of that table.
    key: Option<Datum>,
    /// If its value was a table that is still in `storage`, the number of that object.
    object: Option<usize>,
}

/// A table as loading left it. Of a value that was no table, only the key is known.
#[derive(Default)]
struct LoadedTable {
    metatable: Option<Part>,
    entries: Vec<(Part, Part)>,
}

#[derive(Default)]
struct Converter<'a> {
    texts: Vec<&'a [u8]>,
    text_numbers: HashMap<&'a [u8], u32>,
    loaded: Vec<LoadedTable>,
}

impl<'a> Converter<'a> {
    fn text(&mut self, bytes: &'a [u8]) -> Part {
        let number = *self.text_numbers.entry(bytes).or_insert(self.texts.len() as u32);
        self.texts.extend((number as usize == self.texts.len()).then_some(bytes));
        Part::Text(number)
    }

    /// `numbers` has the new number of each of the mod's objects.
    fn part(&mut self, datum: &'a Datum, numbers: &HashMap<usize, u32>) -> Option<Part> {
        Some(match datum {
            Datum::Integer(number) => Part::Integer(*number),
            Datum::Float(number) => Part::Float(number.to_bits()),
            Datum::Text(text) => self.text(text.as_bytes()),
            Datum::Bytes(bytes) => self.text(bytes),
            Datum::Bool(flag) => Part::Bool(*flag),
            Datum::NotANumber(bits) => Part::Float(*bits),
            Datum::Null => Part::Null,
            Datum::Object(object) => Part::Object(*numbers.get(object)?),
        })
    }

    /// Has a loaded table hold a value: under a key, or as its metatable.
    fn put(&mut self, table: u32, key: Option<Part>, value: Part) {
        match (key, &mut self.loaded[table as usize]) {
            (Some(key), table) => table.entries.push((key, value)),
            (None, table) => table.metatable = Some(value).filter(|it| it.object().is_some()),
        }
    }

    fn add_table(&mut self, holder: u32, key: Option<Part>) -> u32 {
        let number = self.loaded.len() as u32;
        self.loaded.push(LoadedTable::default());
        self.put(holder, key, Part::Object(number));
        number
    }

    fn add_named(&mut self, holder: u32, name: &'a str) -> u32 {
        let key = self.text(name.as_bytes());
        self.add_table(holder, Some(key))
    }

    /// Adds a mod's globals and the tables of its homes. Gives their numbers, by those of the mod's objects.
    fn add_homes(&mut self, root: u32, state: &'a ModState) -> Option<HashMap<usize, u32>> {
        let globals = self.add_named(root, "globals");
        let outers: std::collections::HashSet<_> = state.homes.iter().map(|home| home.outer).collect();
        let (mut of_homes, mut numbers) = (HashMap::from([(0, globals)]), HashMap::from([(0, globals)]));
        for (home, number) in state.homes.iter().zip(1..) {
            let outer = *of_homes.get(&home.outer)?;
            let key = home.key.as_ref().and_then(|key| self.part(key, &HashMap::new()));
            if home.object.is_none() && !outers.contains(&number) {
                self.put(outer, key, Part::Bool(true));
                continue;
            }
            let table = self.add_table(outer, key);
            of_homes.insert(number, table);
            home.object.map(|object| numbers.entry(object).or_insert(table));
        }
        Some(numbers)
    }

    fn table(
        &mut self,
        entries: &'a [(Datum, Datum)],
        metatable: Option<usize>,
        numbers: &HashMap<usize, u32>,
    ) -> Option<RecordBuf> {
        let both =
            |(key, value): &'a (Datum, Datum)| Some((self.part(key, numbers)?, self.part(value, numbers)?));
        let entries: Vec<_> = entries.iter().map(both).collect::<Option<_>>()?;
        let start = entries.iter().position(|(key, _)| *key == Part::Integer(1)).unwrap_or(0);
        let length = (1..)
            .zip(&entries[start..])
            .take_while(|(index, (key, _))| *key == Part::Integer(*index))
            .count();
        let list_first =
            entries[start..start + length].iter().chain(&entries[..start]).chain(&entries[start + length..]);
        let metatable =
            metatable.map_or(Some(Part::Nil), |it| numbers.get(&it).copied().map(Part::Object))?;
        Some(RecordBuf::table(metatable, length as u32, list_first.copied()))
    }
}

/// Gives `None` if something refers to an object that is not listed.
pub(crate) fn convert(states: &BTreeMap<String, ModState>) -> Option<State<'static>> {
    let mut converter = Converter { loaded: vec![LoadedTable::default()], ..Converter::default() };
    let (all, mut notes, mut played) =
        (converter.add_named(0, "mods"), Notes::default(), ImageWriter::default());
    let add_mod = |(name, state): (_, _)| {
        let root = converter.add_named(all, String::as_str(name));
        converter.add_homes(root, state)
    };
    let homes: Vec<_> = states.iter().map(add_mod).collect::<Option<_>>()?;
    let loaded_count = converter.loaded.len() as u32;
    let mut new_numbers = loaded_count..;
    for ((name, state), mut numbers) in states.iter().zip(homes) {
        notes.mods.insert(name.clone(), ModNotes { is_off: state.is_off, random: state.random });
        for object in 0..state.objects.len() {
            numbers.entry(object).or_insert_with(|| new_numbers.next().unwrap_or_default());
        }
        for (object, number) in state.objects.iter().enumerate().map(|(at, object)| (object, numbers[&at])) {
            let handle = match object {
                Object::Table { entries, metatable } => {
                    let record = converter.table(entries, *metatable, &numbers)?;
                    played.add((number < loaded_count).then_some(number), record.as_record());
                    continue;
                }
                _ if number < loaded_count => return None,
                Object::Entity(entity) => Some(Handle::Entity(*entity)),
                Object::Component { entity, path, is_removed } => {
                    Some(Handle::Component { entity: *entity, path: path.clone(), is_removed: *is_removed })
                }
                Object::Prototypes { path, is_prototype } => {
                    Some(Handle::Prototypes { path: path.clone(), is_prototype: *is_prototype })
                }
                Object::Gone => None,
            };
            notes.handles.extend(handle.map(|handle| (number, handle)));
            played.add(None, RecordBuf::new(Kind::Foreign, []).as_record());
        }
    }
    let mut loaded = ImageWriter::default();
    for LoadedTable { metatable, entries } in converter.loaded {
        loaded.add(None, RecordBuf::table(metatable.unwrap_or(Part::Nil), 0, entries).as_record());
    }
    Some(State {
        notes,
        loaded: loaded.finish(converter.texts.into_iter()).into(),
        played: played.finish([].into_iter()).into(),
    })
}
