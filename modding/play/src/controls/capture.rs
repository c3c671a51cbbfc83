//! Takes the state out of the running scripts.

use std::collections::BTreeMap;

use anno_core::Path;
use anno_lua::__private::{Entities, Kept};
use anno_lua::mlua::{self, Function, ObjectLike, Table, Value};
use anno_mods::{Diagnostic, SettingType};
use anno_sandbox::__private::heap::{Baseline, Capture};
use anno_sandbox::__private::with_more_memory;
use twox_hash::XxHash3_64;

use super::{Controls, Mods};
use crate::state::{Graph, Handle, LoadedHash, ModNotes, Notes, Routes, State, StateHasher};

/// What the scripts had when they had loaded.
pub(super) struct Loaded {
    pub(super) baseline: Baseline,
    pub(super) handles: BTreeMap<u32, Handle>,
    /// Of the baseline and its handles.
    hash: LoadedHash,
    /// The hash of each file that loading has run.
    files: BTreeMap<String, u64>,
}

/// The scripts' state, and the host's objects that it has come to hold since loading.
pub(crate) struct Captured<'a> {
    pub(crate) state: State<'a>,
    /// By their numbers. With these a reload keeps what no save could.
    pub(crate) foreign: Table,
    stranger: Option<Stranger>,
}

/// The number and the Lua type of an object of the game's that no save can hold.
type Stranger = (u32, &'static str);

/// Peers may have their files with other line endings, which Lua reads alike.
pub(super) fn hash_of_text(text: &str) -> u64 {
    XxHash3_64::oneshot(text.replace("\r\n", "\n").as_bytes())
}

impl Controls {
    /// Records what the scripts have, at the end of their loading.
    pub(super) fn take_baseline(&self) -> mlua::Result<Loaded> {
        let (lua, systems) = (self.sandbox.lua(), self.sandbox.lua().create_table()?);
        for (mod_name, name, function) in self.systems.iter().flat_map(|systems| systems.of_mods()) {
            systems.push([lua.pack(mod_name)?, lua.pack(name)?, Value::Function(function)])?;
        }
        let tasks = lua.create_table()?;
        for task in &self.declared.borrow().all {
            tasks.push([lua.pack(task.package)?, lua.pack(&*task.group)?, lua.pack(&task.payload)?])?;
        }
        let methods = lua.create_table()?;
        if let Some(Value::UserData(world)) =
            self.systems.as_ref().map(|_| lua.globals().raw_get("world")).transpose()?
        {
            for name in anno_ecs::__private::WORLD_METHODS {
                methods.set(name, world.get::<Function>(name).ok())?;
            }
        }
        let root = self.lua_half.get::<Function>("root")?.call((
            tasks,
            systems,
            methods,
            anno_lua::__private::methods(lua)?,
        ))?;
        let (baseline, foreign) = Baseline::take(lua, root)?;
        let mut handles = BTreeMap::new();
        let all = Capture { image: Vec::new(), held: Vec::new(), others: foreign };
        self.each_kept(all, |object, kept| _ = handles.insert(object, Handle::of(kept)))?;
        let hash = LoadedHash::new(baseline.image(), &handles);
        Ok(Loaded { baseline, handles, hash, files: self.hashes_of_files() })
    }

    pub(super) fn loaded(&self) -> &Loaded {
        self.loaded.as_ref().expect("no one else has the scripts until they have loaded")
    }

    fn hashes_of_files(&self) -> BTreeMap<String, u64> {
        let mut hashes = self.loaded.as_ref().map(|loaded| loaded.files.clone()).unwrap_or_default();
        self.run.each_running_file(&mut |name, text| {
            hashes.entry(format!("@{name}")).or_insert_with(|| hash_of_text(text));
        });
        hashes
    }

    /// Shows `see` what each foreign object stands for, and gives the first that stands for nothing.
    fn each_kept(&self, capture: Capture, mut see: impl FnMut(u32, Kept)) -> mlua::Result<Option<Stranger>> {
        let (lua, prototypes, mut stranger) = (self.sandbox.lua(), &self.mods.prototypes, None);
        let entities = Entities::current(lua);
        for (object, held) in capture.held {
            match Kept::of_held(held, entities.as_ref(), prototypes) {
                Some(kept) => see(object, kept),
                None => _ = stranger.get_or_insert((object, "userdata")),
            }
        }
        capture.others.for_each(|object: u32, value: Value| {
            match Kept::of(lua, &value, prototypes)? {
                Some(kept) => see(object, kept),
                None => _ = stranger.get_or_insert((object, value.type_name())),
            }
            Ok(())
        })?;
        Ok(stranger)
    }

    /// Equal fingerprints mean that a save can bring back everything.
    pub(crate) fn fingerprint(&self) -> u64 {
        let Mods { plan, .. } = &self.mods;
        let settings = plan.settings.iter().flat_map(|settings| settings.iter());
        let startup = settings.filter(|(_, setting)| setting.setting_type == SettingType::Startup);
        let startup: BTreeMap<_, _> =
            startup.map(|(name, setting)| (name.to_owned(), setting.value.clone())).collect();
        anno_checksum::of(&(self.loaded().files.clone(), self.mods.data_checksum(), startup)).into()
    }

    /// The notes that count in the checksum, apart from the handles.
    fn notes(&self) -> mlua::Result<Notes> {
        let mut notes = Notes { progress: self.progress(), ..Notes::default() };
        for (package, member) in &self.members {
            let (is_off, random) = (member.is_off.get(), self.sandbox.random_state(&member.globals)?);
            notes.mods.insert(self.name_of(*package).into(), ModNotes { is_off, random });
        }
        Ok(notes)
    }

    /// The scripts may have used up their memory, and reading their state takes a little more.
    fn reading<R>(&self, read: impl FnOnce() -> mlua::Result<R>) -> Result<R, Diagnostic> {
        with_more_memory(&self.sandbox, usize::MAX, read)
            .map_err(|error| Diagnostic::error(format!("cannot read the scripts' state: {error}")))
    }

    /// Only `for_restore` has the foreign objects, and the notes that the checksum does without.
    pub(crate) fn capture(&self, for_restore: bool) -> Result<Captured<'_>, Diagnostic> {
        self.reading(|| {
            let (lua, Loaded { baseline, handles, .. }) = (self.sandbox.lua(), self.loaded());
            let foreign = lua.create_table()?;
            let mut capture = baseline.capture(lua, for_restore.then_some(&foreign))?;
            let (played, mut handles) = (std::mem::take(&mut capture.image), Vec::from_iter(handles.clone()));
            let stranger =
                self.each_kept(capture, |object, kept| handles.push((object, Handle::of(kept))))?;
            let mut notes = Notes { handles: handles.into_iter().collect(), ..self.notes()? };
            if for_restore {
                (notes.fingerprint, notes.files) = (Some(self.fingerprint()), self.hashes_of_files());
            }
            let state = State { notes, loaded: baseline.image().into(), played: played.into() };
            Ok(Captured { state, foreign, stranger })
        })
    }

    /// Hashes all that [`state`](Self::state) has, and fails as that does.
    pub(crate) fn add_to(&self, hasher: &mut StateHasher) -> Result<(), Diagnostic> {
        let stranger = self.reading(|| {
            let capture = self.loaded().baseline.capture(self.sandbox.lua(), None)?;
            hasher.add_scripts(&self.loaded().hash, &capture.image, &self.notes()?);
            self.each_kept(capture, |_, kept| hasher.add_kept(kept))
        })?;
        stranger.map_or(Ok(()), |_| self.state(false).map(drop))
    }

    /// As [`capture`](Self::capture), and fails for anything that a save cannot hold.
    pub(crate) fn state(&self, for_restore: bool) -> Result<State<'_>, Diagnostic> {
        let Captured { state, stranger, .. } = self.capture(for_restore)?;
        let Some((object, type_name)) = stranger else { return Ok(state) };
        let error = Diagnostic::error(format!("this {type_name} of the game's cannot be saved")).help(
            "give scripts entities, views, objects and plain data, and any other value as a global before the start",
        );
        let Some(image) = state.image() else { return Err(error) };
        let routes = Routes::from_storage(Graph::now(&image));
        Err(placed(error, routes.mod_of(object), &routes.path_of(object)))
    }

    /// Has the report of a lack of memory name any mod that holds much of it.
    pub(super) fn note_holders(&self, limit: usize) {
        let Some(Ok(captured)) = self.loaded.as_ref().map(|_| self.capture(false)) else { return };
        let Some(image) = captured.state.image() else { return };
        for (name, bytes) in Routes::from_storage(Graph::now(&image)).memory_of_each_mod() {
            self.package_of(name)
                .filter(|_| bytes > limit / 4)
                .inspect(|package| self.run.note_held(*package, bytes));
        }
    }
}

pub(crate) fn placed(diagnostic: Diagnostic, mod_name: Option<&str>, path: &Path) -> Diagnostic {
    let diagnostic = mod_name.into_iter().fold(diagnostic, Diagnostic::in_mod);
    if path.is_empty() { diagnostic } else { diagnostic.about(path) }
}
