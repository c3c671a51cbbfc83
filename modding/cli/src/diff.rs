//! `diff A B`: why two players' checksums differ.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anno_checksum::Checksum;
use anno_core::__private::words::{clip, printable};
use anno_core::{Difference, Reflect, Report, Segment, Value};
use anno_derive::Reflect;
use anno_mods::__private::{INTEGER_KEYS, version_of};
use anno_mods::{Manifest, Mismatch};
use clap::{Arg, ArgMatches, Command, value_parser};

use super::{Context, Failure};

/// A prototype that one side lacks would otherwise fill the screen.
const LONGEST_VALUE: usize = 200;

pub(crate) fn command() -> Command {
    let file = |name| Arg::new(name).required(true).value_parser(value_parser!(PathBuf));
    Command::new("diff")
        .about("Compare two manifests or two dumps; exits with 1 if their checksums, control scripts or settings differ")
        .args([
            file("A").help("A file from `manifest` or `dump`"),
            file("B").help("Another of the same sort"),
        ])
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Comparison {
    checksums: [String; 2],
    differences: Vec<Row>,
}

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
struct Row {
    message: String,
    path: Option<String>,
    r#mod: Option<String>,
    left: Option<Value>,
    right: Option<Value>,
    in_checksum: Option<bool>,
    /// Set for a control script or a setting, which the checksum does not cover and all players must share.
    changes_play: Option<bool>,
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let open = |name| Input::open(arguments.get_one::<PathBuf>(name).expect("clap requires it"));
    let (left, right) = (open("A")?, open("B")?);
    let comparison = match (left.is_manifest, right.is_manifest) {
        (true, true) => {
            let (left, right) =
                (left.read("manifest", Manifest::from_json)?, right.read("manifest", Manifest::from_json)?);
            Comparison::new([left.checksum(), right.checksum()], left.diff(&right).iter().map(Row::from))
        }
        (false, false) => {
            let options = &context.loader.config.read_options;
            let read =
                |json: &[u8]| anno_json::from_slice_with::<T>(json, options).map(|loaded| loaded.value);
            let (mut left, mut right) = (left.read("dump", read)?, right.read("dump", read)?);
            // Linking picks the variant of a union of references, which counts in the checksum. A reference that
            // dangles is no reason not to compare.
            _ = [&mut left, &mut right].map(anno_core::link);
            Comparison::new([&left, &right].map(anno_checksum::of), rows(&anno_core::diff(&left, &right)))
        }
        (is_left, _) => {
            let (manifest, other) = if is_left { (&left, &right) } else { (&right, &left) };
            other.read("manifest or dump", version_of)?;
            let (manifest, other) = (manifest.path.display(), other.path.display());
            return Err(Failure::BadUsage(format!(
                "{manifest} is a manifest and {other} is not; give two manifests or two dumps"
            )));
        }
    };

    let terminal = &context.terminal;
    let printed = if terminal.is_json {
        terminal.output_json(&comparison)
    } else {
        terminal.output(&comparison.lines())
    };
    match printed {
        Ok(()) | Err(Failure::ClosedPipe) if !comparison.matches() => Err(Failure::Explained),
        other => other,
    }
}

/// A key that is an integer on one side and a string on the other gives two differences. Both say why.
fn rows(differences: &[Difference]) -> impl Iterator<Item = Row> {
    // The table, the key's text, and whether the first side is the one with the integer.
    let key_of = |difference: &Difference| {
        let mut steps: Vec<_> = difference.path().segments().collect();
        let (text, is_integer) = match steps.pop()? {
            Segment::Index(index) => (index.to_string(), true),
            Segment::Name(name) => (name.to_owned(), false),
        };
        let is_left = difference.left().is_some();
        let table = anno_core::Path::from_iter(steps);
        (is_left != difference.right().is_some()).then_some((table, text, is_left == is_integer))
    };
    let mut seen = BTreeSet::new();
    let paired: BTreeSet<_> =
        differences.iter().filter_map(key_of).filter(|key| !seen.insert(key.clone())).collect();
    differences.iter().map(move |difference| {
        let mut row = Row::from(difference);
        if key_of(difference).is_some_and(|key| paired.contains(&key)) {
            row.message += &format!(" (the sides differ in {INTEGER_KEYS})");
        }
        row
    })
}

struct Input<'a> {
    path: &'a Path,
    json: Vec<u8>,
    is_manifest: bool,
}

// Status 1 is the answer "they differ", so a file that cannot be compared is bad usage.
impl<'a> Input<'a> {
    fn open(path: &'a PathBuf) -> Result<Self, Failure> {
        let json = std::fs::read(path)
            .map_err(|error| Failure::BadUsage(format!("cannot read {}: {error}", path.display())))?;
        Ok(Self { path, is_manifest: matches!(version_of(&json), Ok(Some(_))), json })
    }

    fn read<R>(&self, sort: &str, read: impl Fn(&[u8]) -> Result<R, Report>) -> Result<R, Failure> {
        read(&self.json).map_err(|report| {
            let more = match report.error_count() {
                0 | 1 => String::new(),
                errors => format!(" (and {} more)", errors - 1),
            };
            let first = report.problems().iter().find(|problem| !problem.is_warning());
            let first = first.map(ToString::to_string).unwrap_or_default();
            Failure::BadUsage(format!("cannot read {} as a {sort}: {first}{more}", self.path.display()))
        })
    }
}

impl Comparison {
    fn new(checksums: [Checksum; 2], rows: impl Iterator<Item = Row>) -> Self {
        Self { checksums: checksums.map(|checksum| checksum.to_string()), differences: rows.collect() }
    }

    fn matches(&self) -> bool {
        self.checksums[0] == self.checksums[1]
            && self.differences.iter().all(|row| row.changes_play.is_none())
    }

    fn lines(&self) -> String {
        let [left, right] = &self.checksums;
        let verdict = if self.matches() {
            format!("the checksums match: {left}")
        } else if left == right {
            format!("the checksums match: {left}, but the games will play differently")
        } else if self.differences.iter().any(|row| row.in_checksum == Some(true)) {
            format!("the checksums differ: {left} -> {right}")
        } else {
            format!("the checksums differ: {left} -> {right}, though no prototype does; compare two dumps")
        };
        self.differences
            .iter()
            .map(|row| row.message.as_str())
            .chain([&*verdict])
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl From<&Difference> for Row {
    fn from(difference: &Difference) -> Self {
        let sides = [difference.left(), difference.right()];
        // With both there, the part that differs could be the part that is cut.
        let longest = if sides.contains(&None) { LONGEST_VALUE } else { usize::MAX };
        let [left, right] =
            sides.map(|side| side.map_or("(absent)".into(), |value| clip(&value.to_string(), longest)));
        let note = if difference.is_omitted() { " (not in the checksum)" } else { "" };
        Self {
            message: printable(format!("{}: {left} -> {right}{note}", difference.path())),
            path: Some(difference.path().to_string()),
            left: sides[0].filter(is_json).cloned(),
            right: sides[1].filter(is_json).cloned(),
            in_checksum: Some(!difference.is_omitted()),
            ..Self::default()
        }
    }
}

/// JSON has no NaN and no `Some(null)`. The message still shows those.
fn is_json(value: &&Value) -> bool {
    anno_json::to_string(&Some((*value).clone())).is_ok()
}

impl From<&Mismatch> for Row {
    fn from(mismatch: &Mismatch) -> Self {
        let row = Self { message: mismatch.to_string(), ..Self::default() };
        match mismatch {
            Mismatch::Mod { name, left, right, .. } => {
                let [left, right] = [left, right].map(|version| version.clone().map(Value::from));
                Self { r#mod: Some(name.clone()), left, right, ..row }
            }
            Mismatch::Changed(path)
            | Mismatch::IntegerKeys(path)
            | Mismatch::OnlyLeft(path)
            | Mismatch::OnlyRight(path) => {
                Self { path: Some(path.to_string()), in_checksum: Some(true), ..row }
            }
            Mismatch::Setting { left, right, .. } => {
                Self { left: Some(left.clone()), right: Some(right.clone()), changes_play: Some(true), ..row }
            }
            Mismatch::Script(_) => Self { changes_play: Some(true), ..row },
            _ => row,
        }
    }
}

#[cfg(test)]
mod tests {
    use anno_core::Value;

    #[test]
    fn a_key_that_is_a_string_in_one_dump_and_an_integer_in_the_other_is_explained() {
        let dumps = [r#"{"a": {"7": 3, "8": 1}}"#, r#"{"a": {"$int:7": 3, "$int:9": 1}}"#];
        let [released, ours] = dumps.map(|json| anno_json::from_str::<Value>(json).unwrap());
        let differences = anno_core::diff(&released, &ours);
        let explained = super::rows(&differences).filter(|row| row.message.contains("integers or strings"));
        assert_eq!(explained.filter_map(|row| row.path).collect::<Vec<_>>(), ["a[7]", r#"a["7"]"#]);
        assert_eq!(differences.len(), 4);
    }
}
