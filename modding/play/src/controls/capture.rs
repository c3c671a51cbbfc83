//! Takes the state out of the running scripts.

use std::collections::BTreeMap;

use anno_core::Path;
use anno_lua::__private::Kept;
use anno_lua::mlua::{self, Function, ObjectLike, Table, Value};
use anno_mods::{Diagnostic, SettingType};
use anno_sandbox::__private::heap::Baseline;
use anno_sandbox::__private::with_more_memory;
use twox_hash::XxHash3_64;

use super::{Controls, Mods};
use crate::state::{Graph, Handle, ModNotes, Notes, Routes, State};

/// What the scripts had when they had loaded.
pub(super) struct Loaded {
    pub(super) baseline: Baseline,
    handles: BTreeMap<u32, Handle>,
    /// The hash of each file that loading has run.
    files: BTreeMap<String, u64>,
}

/// The scripts' state, and the host's objects that it has come to hold since loading.
pub(crate) struct Captured<'a> {
    pub(crate) state: State<'a>,
    /// By their numbers. With these a reload keeps what no save could.
    pub(crate) foreign: Table,
    /// The first that is no entity and no view.
    stranger: Option<(u32, Value)>,
}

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
        let root = self.lua_half.get::<Function>("root")?.call((tasks, systems, methods))?;
        let (baseline, foreign) = Baseline::take(lua, root)?;
        let mut handles = BTreeMap::new();
        self.describe(&foreign, &mut handles)?;
        Ok(Loaded { baseline, handles, files: self.hashes_of_files() })
    }

    pub(super) fn loaded(&self) -> &Loaded {
        self.loaded.as_ref().expect("no one else has the scripts until they have loaded")
    }

    fn hashes_of_files(&self) -> BTreeMap<String, u64> {
        let mut hashes = BTreeMap::new();
        self.run
            .each_running_file(&mut |name, text| _ = hashes.insert(format!("@{name}"), hash_of_text(text)));
        hashes
    }

    /// Notes each entity and view among `foreign`, and gives the first object that is neither.
    fn describe(
        &self,
        foreign: &Table,
        handles: &mut BTreeMap<u32, Handle>,
    ) -> mlua::Result<Option<(u32, Value)>> {
        let mut strangers = Vec::new();
        foreign.for_each(|object: u32, value: Value| {
            match Kept::of(self.sandbox.lua(), &value, &self.mods.prototypes)? {
                Some(kept) => _ = handles.insert(object, Handle::of(kept)),
                None => strangers.extend(strangers.is_empty().then_some((object, value))),
            }
            Ok(())
        })?;
        Ok(strangers.pop())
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

    /// Only `for_restore` has the notes that the checksum does without.
    pub(crate) fn capture(&self, for_restore: bool) -> Result<Captured<'_>, Diagnostic> {
        let capture = || {
            let Loaded { baseline, handles, .. } = self.loaded();
            let (played, foreign) = baseline.changes(self.sandbox.lua())?;
            let mut notes = Notes { handles: handles.clone(), progress: self.progress(), ..Notes::default() };
            let stranger = self.describe(&foreign, &mut notes.handles)?;
            for (package, member) in &self.members {
                let (is_off, random) = (member.is_off.get(), self.sandbox.random_state(&member.globals)?);
                notes.mods.insert(self.name_of(*package).into(), ModNotes { is_off, random });
            }
            if for_restore {
                (notes.fingerprint, notes.files) = (Some(self.fingerprint()), self.hashes_of_files());
            }
            let state = State { notes, loaded: baseline.image().into(), played: played.into() };
            Ok::<_, mlua::Error>(Captured { state, foreign, stranger })
        };
        // The scripts may have used up their memory, and listing the foreign objects takes a little more.
        with_more_memory(&self.sandbox, usize::MAX, capture)
            .map_err(|error| Diagnostic::error(format!("cannot read the scripts' state: {error}")))
    }

    /// As [`capture`](Self::capture), and fails for anything that a save cannot hold.
    pub(crate) fn state(&self, for_restore: bool) -> Result<State<'_>, Diagnostic> {
        let Captured { state, stranger, .. } = self.capture(for_restore)?;
        let Some((object, value)) = stranger else { return Ok(state) };
        let error = Diagnostic::error(format!("this {} of the game's cannot be saved", value.type_name()))
            .help("give scripts entities, views and plain data, and any other value as a global before the start");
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
