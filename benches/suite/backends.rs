//! Each backend beside its peer, on 10,000 prototypes. Both sides are first checked to agree.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use anno::Prototypes;
use anno_benches::Goal::Faster;
use anno_benches::{race, report, time};
use mlua::serde::SerializeOptions;
use mlua::{Lua, LuaSerdeExt, Value};
use twox_hash::XxHash3_64;

use crate::shared::workload::{COUNT, Workload};
use crate::stock::StockLua;

/// The peers' table of prototypes, which keeps name order as ours does.
type Peer<T> = BTreeMap<String, T>;

/// The workload in Lua, and as each side has read it.
struct Loaded<T> {
    lua: Lua,
    table: Value,
    ours: Prototypes<T>,
    theirs: Peer<T>,
}

impl<T: Workload> Loaded<T> {
    fn new() -> Self {
        let lua = Lua::new();
        let table = T::table(&lua, COUNT);
        let ours = anno::lua::from_value(&lua, &table).unwrap();
        // By way of JSON the peer's copy is allocated in name order, as ours is.
        let theirs = serde_json::from_str(&anno::json::to_string(&ours).unwrap()).unwrap();
        let loaded = Self { lua, table, ours, theirs };
        loaded.check(&loaded.theirs);
        loaded
    }

    fn check(&self, theirs: &Peer<T>) {
        assert_eq!(self.ours.len(), COUNT);
        assert!(
            self.ours.iter().eq(theirs.iter().map(|(name, value)| (&**name, value))),
            "the two sides differ"
        );
    }
}

pub(crate) fn lua_read<T: Workload>() {
    let loaded = Loaded::<T>::new();
    let Loaded { lua, table, .. } = &loaded;
    let ours = || time(|| anno::lua::from_value::<Prototypes<T>>(lua, table).unwrap());
    let result = anno::checksum::of(&loaded.theirs).to_string();
    for (peer, reader, goal) in
        [("mlua serde from_value", "serde", 5.0), ("hand-written FromLua", "by-hand", 1.3)]
    {
        let mut stock = StockLua::start(&["read", T::NAME, reader]);
        report("Lua -> Rust", peer, race(ours, || stock.round(&result)), Faster(goal));
    }
}

pub(crate) fn lua_write<T: Workload>() {
    let Loaded { ours, theirs, .. } = Loaded::<T>::new();
    let write_ours = |lua: &Lua| anno::lua::to_value(lua, &ours).unwrap();
    let write_theirs = |lua: &Lua| lua.to_value(&theirs).unwrap();
    let content = |write: &dyn Fn(&Lua) -> Value| {
        let lua = Lua::new();
        anno::lua::from_value::<anno::Value>(&lua, &write(&lua)).unwrap()
    };
    assert!(content(&write_ours) == content(&write_theirs), "the two sides differ");
    let timed = |write: &dyn Fn(&Lua) -> Value| {
        let lua = Lua::new();
        time(|| write(&lua))
    };
    report(
        "Rust -> Lua",
        "mlua serde to_value",
        race(|| timed(&write_ours), || timed(&write_theirs)),
        Faster(1.7),
    );
    let at_its_best = |lua: &Lua| {
        lua.gc_stop();
        let options = SerializeOptions::new().set_array_metatable(false);
        lua.to_value_with(&theirs, options).unwrap()
    };
    assert!(content(&write_ours) == content(&at_its_best), "the two sides differ");
    let times = race(|| timed(&write_ours), || timed(&at_its_best));
    report("Rust -> Lua", "the same, not collecting", times, Faster(1.7));
}

pub(crate) fn json_write<T: Workload>() {
    let Loaded { ours, theirs, .. } = Loaded::<T>::new();
    let write_ours = || anno::json::to_string(&ours).unwrap();
    let write_theirs = || serde_json::to_string(&theirs).unwrap();
    assert!(write_ours() == write_theirs(), "the two sides differ");
    report("JSON write", "serde_json", race(|| time(write_ours), || time(write_theirs)), Faster(1.4));
}

pub(crate) fn json_read<T: Workload>() {
    let loaded = Loaded::<T>::new();
    let compact = anno::json::to_string(&loaded.ours).unwrap();
    let indented = anno::json::to_string_pretty(&loaded.ours).unwrap();
    let mut sorted: serde_json::Value = serde_json::from_str(&compact).unwrap();
    sorted.sort_all_objects();
    for (job, json, goal) in [
        ("JSON read", compact, 1.4),
        ("JSON read, indented", indented, 1.0),
        ("JSON read, keys sorted", sorted.to_string(), 1.1),
        ("JSON read, sorted, indented", format!("{sorted:#}"), 1.0),
    ] {
        let read_ours = || anno::json::from_str::<Prototypes<T>>(&json).unwrap();
        let read_theirs = || serde_json::from_str::<Peer<T>>(&json).unwrap();
        assert!(read_ours() == loaded.ours, "JSON changed the value");
        loaded.check(&read_theirs());
        report(job, "serde_json", race(|| time(read_ours), || time(read_theirs)), Faster(goal));
    }
}

/// The digits cannot agree, since `Hash` has another encoding. Both sides hash every field.
pub(crate) fn checksum<T: Workload>() {
    let Loaded { ours, theirs, .. } = Loaded::<T>::new();
    let derived = || {
        let mut hasher = XxHash3_64::new();
        theirs.hash(&mut hasher);
        hasher.finish()
    };
    let times = race(|| time(|| anno::checksum::of(&ours)), || time(derived));
    report("Checksum", "derive(Hash) into XXH3", times, Faster(2.5));
    let buffered = || {
        let mut hasher = Buffered { hasher: XxHash3_64::new(), bytes: [0; _], len: 0 };
        theirs.hash(&mut hasher);
        hasher.finish()
    };
    assert_eq!(buffered(), derived());
    let times = race(|| time(|| anno::checksum::of(&ours)), || time(buffered));
    report("Checksum", "the same through a buffer", times, Faster(1.0));
}

/// Gathers small writes, each of which would cost XXH3 a call.
struct Buffered {
    hasher: XxHash3_64,
    bytes: [u8; 4096],
    len: usize,
}

impl Buffered {
    #[cold]
    fn flush_and_write(&mut self, bytes: &[u8]) {
        self.hasher.write(&self.bytes[..std::mem::take(&mut self.len)]);
        self.hasher.write(bytes);
    }
}

impl Hasher for Buffered {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let Some(room) = self.bytes.get_mut(self.len..self.len + bytes.len()) else {
            return self.flush_and_write(bytes);
        };
        room.copy_from_slice(bytes);
        self.len += bytes.len();
    }

    fn finish(&self) -> u64 {
        let mut hasher = self.hasher.clone();
        hasher.write(&self.bytes[..self.len]);
        hasher.finish()
    }
}
