//! A save's bytes: a head that says whether the rest is whole, and then the parts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::{fmt, fs};

use anno_core::{Options, Problem, ProblemKind, Report, Value};
use anno_derive::Reflect;
use anno_mods::__private::replace_file;
use anno_mods::{Diagnostic, Diagnostics, Location};
use twox_hash::XxHash3_64;

use super::references::Dangling;
use super::{not_restored, not_saved, parts};
use crate::state::{State, version_1};

const MAGIC: &[u8] = b"\x89ANSV";
const VERSION: u8 = 2;

/// After the version come the length of each part, the hash of the parts, and the hash of the head up to there.
const fn head_len(parts: usize) -> usize {
    MAGIC.len() + 1 + 8 * (parts + 2)
}

const HEAD_LEN: usize = head_len(Part::ALL.len());

/// The parts of a save, in their order.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Origin,
    Game,
    /// The notes on the scripts' state, or in version 1 each mod's `storage`.
    Storage,
    /// It has no bytes if the game has no world.
    World,
    /// The scripts' objects. Only these two are not in the binary format, and version 1 lacks them.
    Loaded,
    Played,
}

impl Part {
    const ALL: [Self; 6] = [Self::Origin, Self::Game, Self::Storage, Self::World, Self::Loaded, Self::Played];

    pub(crate) fn name(self) -> &'static str {
        ["origin", "game", "storage", "world", "scripts", "scripts"][self as usize]
    }
}

/// What a game was played with. Later releases may add to it.
#[derive(Clone, Reflect)]
#[anno(crate = anno_core, allow_unknown)]
pub(crate) struct Origin {
    /// Each name and version, in load order.
    pub(crate) mods: Vec<(String, String)>,
    /// Those that all players share.
    pub(crate) settings: BTreeMap<String, Value>,
    /// The migrations that need not run again, by names such as `__base__/migrations/1.1.json`.
    pub(crate) migrations: BTreeSet<String>,
    /// The references that led nowhere even with these mods.
    pub(crate) dangling: Dangling,
}

/// A saved game, from [`Runtime::save`](crate::Runtime::save), a file or a peer.
///
/// It is known to be whole. What it was played with can be read without any mods, to choose those to load.
///
/// ```no_run
/// let save = anno::runtime::Save::read("autumn.save")?;
/// for (name, version) in save.mods() {
///     println!("{name} {version}");
/// }
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Save {
    bytes: Vec<u8>,
    parts: [Range<usize>; Part::ALL.len()],
    pub(crate) origin: Origin,
}

impl Save {
    pub(super) fn of_parts(origin: Origin, parts: [&[u8]; Part::ALL.len()]) -> Self {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        bytes.reserve_exact(HEAD_LEN + parts.iter().map(|part| part.len()).sum::<usize>());
        bytes.resize(HEAD_LEN, 0);
        let parts = parts.map(|part| {
            bytes.extend(part);
            bytes.len() - part.len()..bytes.len()
        });
        let lengths = parts.iter().map(|part| part.len() as u64);
        let numbers: Vec<_> =
            lengths.chain([XxHash3_64::oneshot(&bytes[HEAD_LEN..])]).flat_map(u64::to_le_bytes).collect();
        bytes[MAGIC.len() + 1..HEAD_LEN - 8].copy_from_slice(&numbers);
        let of_head = XxHash3_64::oneshot(&bytes[..HEAD_LEN - 8]);
        bytes[HEAD_LEN - 8..HEAD_LEN].copy_from_slice(&of_head.to_le_bytes());
        Self { bytes, parts, origin }
    }

    /// Reads a file. One that is cut short, damaged or from a newer release is refused with the cause.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let bytes = fs::read(&path).map_err(|error| format!("cannot read the file: {error}"));
        bytes.and_then(Self::checked).map_err(|cause| not_restored(vec![about_file(cause, path.as_ref())]))
    }

    /// Takes what [`as_bytes`](Self::as_bytes) gave, with the same checks.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, Diagnostics> {
        Self::checked(bytes.into()).map_err(|cause| not_restored(vec![Diagnostic::error(cause)]))
    }

    fn checked(bytes: Vec<u8>) -> Result<Self, String> {
        let parts = find_parts(&bytes)?;
        let origin = anno_binary::from_slice(&bytes[parts[Part::Origin as usize].clone()]);
        let origin = origin.map_err(|report| format!("the save's list of mods cannot be read: {report}"))?;
        Ok(Self { bytes, parts, origin })
    }

    /// Writes a file whole or not at all. Whatever happens meanwhile, an older file there stays as it was.
    ///
    /// A link stays, and its target is replaced. A read-only file, a folder or a pipe is refused.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        replace_file(path.as_ref(), &self.bytes).map_err(|error| {
            not_saved(vec![about_file(format!("cannot write the file: {error}"), path.as_ref())])
        })
    }

    /// What the file holds, to send to a player who joins.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The name and version of each mod, in load order.
    pub fn mods(&self) -> impl Iterator<Item = (&str, &str)> {
        self.origin.mods.iter().map(|(name, version)| (name.as_str(), version.as_str()))
    }

    /// The name and value of each setting that all players share, in name order.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.origin.settings.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// All that it holds, for a tool to dump or diff without the game.
    pub fn to_value(&self) -> Result<Value, Report> {
        let present = Part::ALL.into_iter().take(4).filter(|part| !self.part(*part).is_empty());
        let read = |part: Part| {
            let mut value = Value::Null;
            parts::read_over(&mut value, self.part(part), &Options::new())?;
            Ok((part.name().into(), value))
        };
        let objects = || self.scripts().ok().and_then(|state| state.objects_as_value());
        let objects =
            (!self.is_version_1()).then(objects).flatten().map(|all| Ok((Part::Loaded.name().into(), all)));
        present.map(read).chain(objects).collect::<Result<_, _>>().map(Value::Map)
    }

    fn is_version_1(&self) -> bool {
        self.bytes[MAGIC.len()] < 2
    }

    pub(crate) fn scripts(&self) -> Result<State<'_>, Report> {
        let bytes = self.part(Part::Storage);
        let options = parts::with_room(&Options::new(), bytes);
        if self.is_version_1() {
            let unlisted = || {
                Problem::new(ProblemKind::Invalid, "a table refers to something that is not listed").into()
            };
            return version_1::convert(&anno_binary::from_slice_with(bytes, &options)?.value)
                .ok_or_else(unlisted);
        }
        let notes = anno_binary::from_slice_with(bytes, &options)?.value;
        Ok(State { notes, loaded: self.part(Part::Loaded).into(), played: self.part(Part::Played).into() })
    }

    pub(crate) fn part(&self, part: Part) -> &[u8] {
        &self.bytes[self.parts[part as usize].clone()]
    }
}

fn about_file(message: String, path: &Path) -> Diagnostic {
    Diagnostic::error(message).at(Location::of_file(path.display().to_string()))
}

fn find_parts(bytes: &[u8]) -> Result<[Range<usize>; Part::ALL.len()], String> {
    let cut_short = || format!("the save is cut short: it has only {} bytes", bytes.len());
    match bytes.strip_prefix(MAGIC) {
        _ if bytes.is_empty() => return Err("the save is empty".into()),
        None if MAGIC.starts_with(bytes) => return Err(cut_short()),
        None => return Err("this is not a save, or its start is damaged".into()),
        Some(&[version, ..]) if version > VERSION => {
            return Err(format!(
                "the save is from a newer release: it has version {version}, and this game reads up to {VERSION}"
            ));
        }
        Some(_) => {}
    }
    let count = if bytes.get(MAGIC.len()).is_some_and(|version| *version < 2) { 4 } else { Part::ALL.len() };
    let (head, body) = bytes.split_at_checked(head_len(count)).ok_or_else(cut_short)?;
    let number = |place: usize| u64::from_le_bytes(head[MAGIC.len() + 1..].as_chunks().0[place]);
    let damaged = || "the save is damaged: its bytes do not match its hash".into();
    if XxHash3_64::oneshot(&head[..head.len() - 8]) != number(count + 1) {
        return Err(damaged());
    }
    let mut end = head.len();
    let parts = std::array::from_fn(|place| {
        let (start, length) = (end, if place < count { number(place) } else { 0 });
        end = end.saturating_add(length.try_into().unwrap_or(usize::MAX));
        start..end
    });
    match bytes.len() {
        len if len < end => Err(format!("{} of {end}", cut_short())),
        len if len > end => {
            Err(format!("the save is damaged: it has {len} bytes, and should end after {end}"))
        }
        _ if XxHash3_64::oneshot(body) != number(count) => Err(damaged()),
        _ => Ok(parts),
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save")
            .field("mods", &self.origin.mods)
            .field("len", &self.bytes.len())
            .finish_non_exhaustive()
    }
}
