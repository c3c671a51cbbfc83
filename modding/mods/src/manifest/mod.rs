//! A small file that tells two players where their data differs.

mod mismatch;

use std::collections::BTreeMap;

use anno_checksum::__private::of_version_1;
use anno_checksum::Checksum;
use anno_core::dynamic::Dynamic;
use anno_core::outline::Outline;
use anno_core::{Path, Problem, ProblemKind, Reflect, Report, Segment, Value};
use anno_derive::Reflect;
#[cfg(feature = "tools")]
pub use mismatch::INTEGER_KEYS;
pub use mismatch::Mismatch;

use crate::{LoadedMods, ModInfo};

const VERSION: u32 = 1;

/// The mods of a load, its checksum, and one checksum for each prototype.
///
/// ```
/// use anno::mods::Manifest;
///
/// #[derive(anno::Reflect)]
/// struct Data {
///     item: anno::Prototypes<u32>,
/// }
///
/// let ours: Data = anno::json::from_str(r#"{"item": {"gear": 1, "wire": 2}}"#)?;
/// let theirs: Data = anno::json::from_str(r#"{"item": {"gear": 1, "wire": 3}}"#)?;
/// let received = Manifest::from_json(Manifest::new(&theirs, &[]).to_json().as_bytes())?;
/// let mismatches = Manifest::new(&ours, &[]).diff(&received);
/// assert_eq!(mismatches.len(), 1);
/// assert_eq!(mismatches[0].to_string(), "item.wire: differs");
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest(File);

/// Later releases may add keys without changing the version.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[anno(crate = anno_core, allow_unknown)]
struct File {
    #[anno(required)]
    anno_manifest: u32,
    #[anno(required)]
    checksum: Digits,
    /// In load order.
    #[anno(required)]
    mods: Vec<Mod>,
    /// By the path of the kind, and then by name.
    #[anno(required)]
    prototypes: BTreeMap<String, BTreeMap<String, Digits>>,
    /// The root's fields that hold no prototypes.
    #[anno(required)]
    values: BTreeMap<String, Digits>,
    /// The settings that all players must share. Absent if they are not known, or if there are none.
    settings: Option<BTreeMap<String, Value>>,
    /// The control scripts, by names such as `__base__/control.lua`. Absent if they are not known.
    scripts: Option<BTreeMap<String, Digits>>,
    /// Version 1 of the checksum of each prototype and field that holds a `Value` with integer keys, by its
    /// path. Absent if there are none.
    version_1_checksums: Option<BTreeMap<String, Digits>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[anno(crate = anno_core, allow_unknown)]
struct Mod {
    #[anno(required)]
    name: String,
    #[anno(required)]
    version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[anno(crate = anno_core, text = "0123456789abcdef")]
struct Digits(u64);

impl std::str::FromStr for Digits {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let checksum = text.parse::<Checksum>().ok().filter(|_| text.len() == 16);
        checksum.map(|checksum| Self(checksum.into())).ok_or("a checksum is 16 hex digits")
    }
}

impl std::fmt::Display for Digits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Checksum::from(self.0).fmt(f)
    }
}

fn digits(value: &dyn Dynamic) -> Digits {
    Digits(anno_checksum::of(value).into())
}

/// The format version, if `json` is a manifest of any version.
#[doc(hidden)]
pub fn version_of(json: &[u8]) -> Result<Option<u32>, Report> {
    #[derive(Reflect)]
    #[anno(crate = anno_core, allow_unknown)]
    struct Header {
        anno_manifest: Option<u32>,
    }
    anno_json::from_slice::<Header>(json).map(|header| header.anno_manifest)
}

impl<T: Reflect> LoadedMods<T> {
    /// The manifest of this load, with its settings and its control scripts.
    pub fn manifest(&self) -> Manifest {
        let settings = Some(self.settings.shared()).filter(|settings| !settings.is_empty());
        #[cfg(feature = "runtime")]
        let scripts = Some(
            crate::control::control_scripts(&self.plan)
                .into_iter()
                .map(|(name, text)| (name, digits(&text)))
                .collect(),
        );
        #[cfg(not(feature = "runtime"))]
        let scripts = None;
        Manifest(File { settings, scripts, ..Manifest::new(&self.data, &self.mods).0 })
    }
}

impl Manifest {
    /// The manifest of `data`, which `mods` made. It leaves out whatever the checksum omits.
    /// [`LoadedMods::manifest`] has the settings and the control scripts too.
    pub fn new<T: Reflect>(data: &T, mods: &[ModInfo]) -> Self {
        Self::of_erased(data, anno_checksum::of(data), mods)
    }

    fn of_erased(data: &dyn Dynamic, checksum: Checksum, mods: &[ModInfo]) -> Self {
        let (outline, kinds) = (Outline::of(data.shape()), anno_core::kinds(data));
        let omitted: Vec<Path> = (outline.kinds().iter().filter(|kind| kind.is_omitted()))
            .map(|kind| kind.path.iter().map(|entry| Segment::Name(entry.names.written)).collect())
            .collect();
        let mut version_1 = BTreeMap::new();
        let mut hash = |path: &dyn Fn() -> Path, value: &dyn Dynamic| {
            let (now, before) = (digits(value), Digits(of_version_1(value).into()));
            version_1.extend((now != before).then(|| (path().to_string(), before)));
            now
        };
        let prototypes = kinds.iter().filter(|kind| !omitted.contains(kind.path())).map(|kind| {
            let spelt = |name: &str| {
                if kind.shape().ignores_name_case() { name.to_ascii_lowercase() } else { name.into() }
            };
            let checksums = kind.iter().map(|(name, value)| {
                let name = spelt(name);
                let digits = hash(&|| kind.path().segments().chain([Segment::Name(&name)]).collect(), value);
                (name, digits)
            });
            (kind.path().to_string(), checksums.collect())
        });
        let prototypes = prototypes.collect();

        let fields = data.shape().fields().map(|fields| fields.flat()).unwrap_or_default();
        let counted =
            fields.iter().filter(|field| field.get::<anno_core::annotation::ChecksumOmit>().is_none());
        let values = counted.filter_map(|field| {
            let step = Segment::Name(field.key());
            if kinds.iter().any(|kind| kind.path().segments().next() == Some(step)) {
                return None;
            }
            let path = || Path::from_iter([step]);
            let value =
                anno_core::__private::edit::inspect(data, &[step], 0, |place| hash(&path, place.value()));
            Some((field.key().into(), value.ok()?))
        });
        let values = values.collect();
        Self(File {
            anno_manifest: VERSION,
            checksum: Digits(checksum.into()),
            mods: mods
                .iter()
                .map(|found| Mod { name: found.name().into(), version: found.version().into() })
                .collect(),
            prototypes,
            values,
            settings: None,
            scripts: None,
            version_1_checksums: Some(version_1).filter(|checksums| !checksums.is_empty()),
        })
    }

    /// Reads a manifest's file.
    pub fn from_json(json: &[u8]) -> Result<Self, Report> {
        let message = match version_of(json)? {
            Some(VERSION) => return anno_json::from_slice(json).map(Self),
            Some(other) => {
                format!("this manifest has format version {other}, and this game reads version {VERSION}")
            }
            None => "this is not a manifest: it has no key \"anno_manifest\"".into(),
        };
        Err(Problem::new(ProblemKind::Invalid, message).into())
    }

    /// The manifest's file, with a line for each prototype.
    pub fn to_json(&self) -> String {
        anno_json::to_string_pretty(&self.0).expect("a manifest is only text and finite numbers")
    }

    /// The checksum of all the data.
    pub fn checksum(&self) -> Checksum {
        self.0.checksum.0.into()
    }

    /// The mods, prototypes and other values in which `other` differs from this one.
    pub fn diff(&self, other: &Self) -> Vec<Mismatch> {
        mismatch::between(&self.0, &other.0)
    }
}
