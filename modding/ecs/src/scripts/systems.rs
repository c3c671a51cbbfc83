//! The functions that scripts give to `world:add_system`.
//!
//! In a runtime they follow the rule for handlers: a mod adds them while its `control.lua`
//! loads, and they last as long as that load of the scripts does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anno_lua::mlua::{Error, Function, Result};

use super::session::unknown;

#[derive(Clone)]
struct System {
    name: String,
    function: Function,
    /// The mod that has added it, in a runtime.
    owner: Option<String>,
}

/// Systems in the order in which they run. No Lua code runs while it is locked.
#[derive(Default)]
pub(super) struct List(Mutex<ListState>);

#[derive(Default)]
struct ListState {
    systems: Vec<System>,
    /// The mod whose `control.lua` is loading.
    loading: Option<String>,
}

impl List {
    fn state(&self) -> MutexGuard<'_, ListState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn set_loading(&self, mod_name: Option<&str>) {
        self.state().loading = mod_name.map(String::from);
    }

    pub(super) fn those_of_mods(&self) -> Vec<(String, String, Function)> {
        let owned = |System { name, function, owner }| Some((owner?, name, function));
        self.state().systems.iter().cloned().filter_map(owned).collect()
    }
}

/// The systems of one Lua state.
pub(super) enum Systems {
    /// The game's own Lua state has one list, which scripts can change at any time.
    Own(Arc<List>),
    /// A runtime has one for each load of its scripts.
    OfMods(Mutex<Weak<List>>),
}

impl Systems {
    fn current(&self) -> Option<Arc<List>> {
        match self {
            Self::Own(list) => Some(list.clone()),
            Self::OfMods(list) => list.lock().unwrap_or_else(PoisonError::into_inner).upgrade(),
        }
    }

    pub(super) fn switch_to(&self, new: &Arc<List>) {
        if let Self::OfMods(list) = self {
            *list.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(new);
        }
    }

    pub(super) fn names(&self) -> Vec<String> {
        let names = |list: Arc<List>| list.state().systems.iter().map(|system| system.name.clone()).collect();
        self.current().map(names).unwrap_or_default()
    }

    pub(super) fn get(&self, name: &str) -> Option<Function> {
        self.current()?.state().systems.iter().find(|it| it.name == name).map(|it| it.function.clone())
    }

    fn change(&self, method: &str, change: impl FnOnce(&mut ListState) -> Result<()>) -> Result<()> {
        match self.current().filter(|list| matches!(self, Self::Own(_)) || list.state().loading.is_some()) {
            Some(list) => change(&mut list.state()),
            None => Err(Error::runtime(format!(
                "world:{method} works only while control.lua loads; add systems there, and have them decide at each call what to do"
            ))),
        }
    }

    /// A script that is run again replaces its systems and keeps their order.
    pub(super) fn add(&self, name: String, function: Function) -> Result<()> {
        self.change("add_system", |ListState { systems, loading }| {
            let system = System { name, function, owner: loading.clone() };
            match systems.iter_mut().find(|known| known.name == system.name) {
                Some(known) => *known = system,
                None => systems.push(system),
            }
            Ok(())
        })
    }

    pub(super) fn remove(&self, name: &str) -> Result<()> {
        self.change("remove_system", |ListState { systems, .. }| {
            let position = systems.iter().position(|known| known.name == name);
            let known = systems.iter().map(|known| &*known.name);
            systems.remove(position.ok_or_else(|| unknown("system", name, known))?);
            Ok(())
        })
    }
}
