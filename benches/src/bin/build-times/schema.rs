//! A program with the schema of a large game: about 1,000 types and 7,000 fields, made from a fixed seed.
//!
//! The counts below follow those of Factorio's prototype API. The names and the arrangement are made up.

use std::fmt::Write as _;

use crate::side::Side;

const NAME_ENUMS: usize = 132;
const UNTAGGED_ENUMS: usize = 45;
const TAGGED_ENUMS: usize = 16;
const VARIANTS_OF_TAGGED: usize = 13;
/// Structs that fields hold, such as sprites and sounds.
const PARTS: usize = 540;
/// The first few parts are small, and are also read by position.
const POSITIONAL_PARTS: usize = 12;
/// Structs that others flatten, in chains of up to seven.
const BASES: usize = 21;
const KINDS: usize = 257;
/// The kinds that references lead to.
const TARGETS: usize = 35;

/// How many fields a struct declares, each as likely as the others. A few kinds are far wider.
const WIDTHS: [usize; 20] = [1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8, 9, 11, 14, 18, 36];
const WIDEST: [usize; 6] = [583, 181, 85, 79, 66, 59];
const NAME_COUNTS: [usize; 12] = [1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 41];

/// What a field is where its key is absent.
#[derive(Clone, Copy)]
enum Absent {
    Error,
    Empty,
    Number,
    True,
    /// Empty, and one item may stand for a list.
    EmptyOrSingle,
}

/// The sorts of field, with their shares in 1,000. A type is drawn in place of each mark: `@P` is a
/// part or a union, `@S` a small struct or an enum of names, `@N` a number and `@R` a reference.
const FIELDS: [(usize, Absent, &str); 18] = [
    (205, Absent::Empty, "Option<Box<@P>>"),
    (152, Absent::Number, "@N"),
    (135, Absent::Error, "Box<@P>"),
    (100, Absent::True, "bool"),
    (88, Absent::Error, "@N"),
    (80, Absent::Empty, "Option<@N>"),
    (77, Absent::Empty, "Option<@S>"),
    (48, Absent::Error, "@S"),
    (22, Absent::Empty, "Vec<@P>"),
    (16, Absent::Empty, "Option<@R>"),
    (14, Absent::Error, "String"),
    (12, Absent::Error, "@R"),
    (12, Absent::Empty, "Option<String>"),
    (11, Absent::Error, "Vec<@P>"),
    (9, Absent::Empty, "Option<bool>"),
    (8, Absent::Empty, "Vec<@R>"),
    (6, Absent::EmptyOrSingle, "Vec<@P>"),
    (5, Absent::Empty, "BTreeMap<String, @P>"),
];

const NUMBERS: [&str; 8] = ["f32", "f32", "f64", "f64", "u8", "u16", "u32", "i32"];
const WORDS: [&str; 12] = [
    "speed", "layer", "sound", "north", "tint", "range", "shadow", "cost", "frame", "fluid", "offset",
    "limit",
];
/// Two fields in five have this.
const DOCS: &str = "/// Says in a line or two what this value does in the game, when it is used, and what happens \
                    if a mod leaves it out.";

/// The struct that an edit changes. Every kind flattens it.
const ROOT_BASE: &str = "pub struct Base0 {\n";

struct Generator {
    side: Side,
    state: u64,
    /// How many keys there are so far, which keeps each distinct from those of its parents.
    keys: usize,
    source: String,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn key(&mut self) -> String {
        self.keys += 1;
        format!("{}_{}_{}", self.one_of(&WORDS), self.one_of(&WORDS), self.keys)
    }

    /// An attribute that both libraries spell alike.
    fn attribute(&self, content: &str) -> String {
        format!("#[{}({content})]", self.side.pick("anno", "serde"))
    }

    fn declare(&mut self, attribute: &str, item: &str) {
        writeln!(self.source, "{}\n{attribute}\n{item}}}\n", self.side.derive()).unwrap();
    }

    /// A part or a union. Half of all uses are of a few common parts, and a part holds only earlier ones.
    fn part(&mut self, earlier: usize) -> String {
        match self.below(10) {
            0 if earlier == PARTS => format!("Untagged{}", self.below(UNTAGGED_ENUMS)),
            1 if earlier == PARTS => format!("Tagged{}", self.below(TAGGED_ENUMS)),
            0..7 => format!("Part{}", self.below(earlier.min(40))),
            _ => format!("Part{}", self.below(earlier)),
        }
    }

    fn field(&mut self, earlier_parts: usize) -> String {
        let mut draw = self.below(1000);
        let is_drawn =
            |(share, ..): &&(usize, _, _)| draw.checked_sub(*share).map(|rest| draw = rest).is_none();
        let (_, absent, pattern) = *FIELDS.iter().find(is_drawn).expect("the shares add up to 1,000");
        let small = match self.below(2) {
            0 => format!("Part{}", self.below(POSITIONAL_PARTS)),
            _ => format!("Names{}", self.below(NAME_ENUMS)),
        };
        let (number, target) = (self.one_of(&NUMBERS), self.below(TARGETS));
        let ty =
            (pattern.replace("@P", &self.part(earlier_parts)).replace("@S", &small).replace("@N", number))
                .replace("@R", &self.side.pick(format!("anno::Ref<Kind{target}>"), "String".into()));
        // serde has no literal defaults, and would need one more function for each.
        let attribute = match (self.side, absent) {
            (Side::Anno, Absent::Error) => "#[anno(required)]".into(),
            (Side::Anno, Absent::EmptyOrSingle) => "#[anno(single_or_list)]".into(),
            (Side::Anno, Absent::True) => "#[anno(default = true)]".into(),
            (Side::Anno, Absent::Number) if number.starts_with('f') => "#[anno(default = 0.5)]".into(),
            (Side::Anno, Absent::Number) => "#[anno(default = 3)]".into(),
            (Side::Anno, Absent::Empty) | (Side::Serde, Absent::Error) => String::new(),
            (Side::Serde, _) if ty.starts_with("Option") => String::new(),
            (Side::Serde, _) => "#[serde(default)]".into(),
        };
        let docs = if self.below(5) < 2 { DOCS } else { "" };
        format!("{docs}\n{attribute} pub {}: {ty},\n", self.key())
    }

    fn structure(&mut self, name: &str, parent: Option<String>, width: usize, earlier_parts: usize) {
        let mut item = format!("pub struct {name} {{\n");
        item.extend(parent.map(|parent| format!("{} pub parent: {parent},\n", self.attribute("flatten"))));
        item.extend((0..width).map(|_| self.field(earlier_parts)));
        self.declare("", &item);
    }

    fn enums(&mut self) {
        for n in 0..NAME_ENUMS {
            let mut item = format!("pub enum Names{n} {{\n");
            for variant in 0..self.one_of(&NAME_COUNTS) {
                let rename = format!("rename = {:?}", self.key().replace('_', "-"));
                writeln!(item, "{} Name{variant},", self.attribute(&rename)).unwrap();
            }
            self.declare("", &item);
        }
        for n in 0..UNTAGGED_ENUMS {
            let (one, many) = (self.below(PARTS), self.below(PARTS));
            let item = format!("pub enum Untagged{n} {{\nOne(Box<Part{one}>),\nMany(Vec<Part{many}>),\n");
            self.declare(&self.attribute("untagged"), &item);
        }
        for n in 0..TAGGED_ENUMS {
            let mut item = format!("pub enum Tagged{n} {{\n");
            for variant in 0..VARIANTS_OF_TAGGED {
                let part = PARTS - 1 - n * VARIANTS_OF_TAGGED - variant;
                writeln!(item, "Sort{variant}(Box<Part{part}>),").unwrap();
            }
            self.declare(&self.attribute("tag = \"type\""), &item);
        }
    }

    fn structs(&mut self) {
        for n in 0..POSITIONAL_PARTS {
            let item = format!("pub struct Part{n} {{\npub x: f32,\npub y: f32,\n");
            self.declare(self.side.pick("#[anno(positional)]", ""), &item);
        }
        for n in POSITIONAL_PARTS..PARTS {
            let parent = (n > 60 && self.below(5) < 2).then(|| format!("Part{}", 20 + self.below(40)));
            let width = self.one_of(&WIDTHS);
            self.structure(&format!("Part{n}"), parent, width, n);
        }
        for n in 0..BASES {
            let parent = (n > 0).then(|| format!("Base{}", n.saturating_sub(4)));
            let width = self.one_of(&WIDTHS);
            self.structure(&format!("Base{n}"), parent, width, PARTS);
        }
        for n in 0..KINDS {
            let parent = format!("Base{}", self.below(BASES));
            let width = WIDEST.get(n).copied().unwrap_or_else(|| self.one_of(&WIDTHS));
            self.structure(&format!("Kind{n}"), Some(parent), width, PARTS);
        }
    }

    /// The root, with a table for each kind. `Note` is a kind that a short script can fill.
    fn data(&mut self) {
        self.declare("", "pub struct Note {\npub text: String,\n");
        let table = self.side.pick("anno::Prototypes<", "BTreeMap<String, ");
        let attribute = self.side.pick("", "#[serde(default)]");
        let mut item = format!("pub struct Data {{\npub notes: {table}Note>,\n");
        item.extend((0..KINDS).map(|n| format!("{attribute} pub kind_{n}: {table}Kind{n}>,\n")));
        self.declare("", &item);
    }
}

pub(crate) fn program(side: Side) -> String {
    let source = "#![allow(dead_code)]\nuse std::collections::BTreeMap;\n\n".into();
    let mut generator = Generator { side, state: 1, keys: 0, source };
    generator.enums();
    generator.structs();
    generator.data();
    generator.source + &side.main("")
}

/// The program after an everyday edit.
pub(crate) fn with_one_more_field(program: &str) -> String {
    assert!(program.contains(ROOT_BASE));
    program.replacen(ROOT_BASE, &format!("{ROOT_BASE}pub added: Option<u32>,\n"), 1)
}
