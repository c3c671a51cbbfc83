//! Comparing two manifests.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anno_core::__private::words::printable;
use anno_core::{Path, Segment, Value};

use super::{Digits, File};

/// Why two sides may differ though their mods are the same.
#[doc(hidden)]
pub const INTEGER_KEYS: &str =
    "whether keys are integers or strings; a file from anno 0.1 has them all as strings";

/// One thing in which two manifests differ. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// A mod that one side lacks, or has in another version.
    #[non_exhaustive]
    Mod {
        /// The mod's name.
        name: String,
        /// Its version in the first manifest.
        left: Option<String>,
        /// Its version in the second.
        right: Option<String>,
    },
    /// The mods that both sides have ran in different orders.
    LoadOrder,
    /// A prototype or a field of the root that both sides have, with different checksums.
    Changed(Path),
    /// One that is the same on both sides, except that some keys of a `Value` count as integers on one side and
    /// as strings on the other. A manifest from anno 0.1 counts every key as a string.
    IntegerKeys(Path),
    /// One that only the first manifest has.
    OnlyLeft(Path),
    /// One that only the second manifest has.
    OnlyRight(Path),
    /// A setting that both sides have, with different values.
    #[non_exhaustive]
    Setting {
        /// The setting's name.
        name: String,
        /// Its value in the first manifest.
        left: Value,
        /// Its value in the second.
        right: Value,
    },
    /// A control script that differs, or that one side lacks, by a name such as `__base__/control.lua`.
    Script(String),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The other player's file is not to be trusted with a terminal.
        f.write_str(&printable(match self {
            Self::Mod { name, left, right } => {
                let [left, right] = [left, right].map(|version| version.as_deref().unwrap_or("(absent)"));
                format!("mod {name}: {left} -> {right}")
            }
            Self::Setting { name, left, right } => format!("setting {name}: {left} -> {right}"),
            Self::Script(name) => format!("script {name}: differs"),
            Self::LoadOrder => "the mods ran in different orders".into(),
            Self::Changed(path) => format!("{path}: differs"),
            Self::IntegerKeys(path) => format!("{path}: differs only in {INTEGER_KEYS}"),
            Self::OnlyLeft(path) => format!("{path}: only in the first"),
            Self::OnlyRight(path) => format!("{path}: only in the second"),
        }))
    }
}

pub(super) fn between(left: &File, right: &File) -> Vec<Mismatch> {
    let versions = [left, right]
        .map(|file| file.mods.iter().map(|found| (&found.name, &found.version)).collect::<BTreeMap<_, _>>());
    let mut found: Vec<_> = differing(&versions)
        .map(|(name, left, right)| Mismatch::Mod {
            name: (*name).clone(),
            left: left.cloned(),
            right: right.cloned(),
        })
        .collect();
    let is_shared = |name: &&String| versions.iter().all(|side| side.contains_key(name));
    let [ours, theirs] =
        [left, right].map(|file| file.mods.iter().map(|found| &found.name).filter(is_shared));
    found.extend(ours.ne(theirs).then_some(Mismatch::LoadOrder));
    if let (Some(left), Some(right)) = (&left.scripts, &right.scripts) {
        found.extend(
            differing(&[left.clone(), right.clone()]).map(|(name, ..)| Mismatch::Script(name.clone())),
        );
    }
    let settings = [left, right].map(|file| file.settings.iter().flatten().collect::<BTreeMap<_, _>>());
    found.extend(differing(&settings).filter_map(|(name, left, right)| {
        Some(Mismatch::Setting { name: (*name).clone(), left: left?.clone(), right: right?.clone() })
    }));

    let version_1 = |file: &File, path: &Path, digits: Digits| {
        file.version_1_checksums
            .as_ref()
            .and_then(|all| all.get(&path.to_string()).copied())
            .unwrap_or(digits)
    };
    found.extend(differing(&[left, right].map(checksums)).map(|(path, ours, theirs)| match (ours, theirs) {
        (_, None) => Mismatch::OnlyLeft(path.clone()),
        (None, _) => Mismatch::OnlyRight(path.clone()),
        (Some(ours), Some(theirs)) if version_1(left, path, ours) == version_1(right, path, theirs) => {
            Mismatch::IntegerKeys(path.clone())
        }
        _ => Mismatch::Changed(path.clone()),
    }));
    found
}

fn checksums(file: &File) -> BTreeMap<Path, Digits> {
    let alone = |key: &str| Path::from_iter([Segment::Name(key)]);
    let mut all: BTreeMap<_, _> = file.values.iter().map(|(key, digits)| (alone(key), *digits)).collect();
    for (kind, prototypes) in &file.prototypes {
        let kind = kind.parse().unwrap_or_else(|_| alone(kind));
        all.extend(
            prototypes
                .iter()
                .map(|(name, digits)| (kind.segments().chain([Segment::Name(name)]).collect(), *digits)),
        );
    }
    all
}

fn differing<K: Ord, V: PartialEq + Copy>(
    [left, right]: &[BTreeMap<K, V>; 2],
) -> impl Iterator<Item = (&K, Option<V>, Option<V>)> {
    let keys: BTreeSet<_> = left.keys().chain(right.keys()).collect();
    keys.into_iter()
        .map(|key| (key, left.get(key).copied(), right.get(key).copied()))
        .filter(|(_, left, right)| left != right)
}
