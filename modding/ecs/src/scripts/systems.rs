//! The functions that scripts give to `world:add_system`.
//!
//! In a runtime they follow the rule for handlers: a mod adds them while its `control.lua`
//! loads, and they last as long as that load of the scripts does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anno_lua::mlua::{Error, Function, MaybeSend, MaybeSync, Result};

use super::session::unknown;

/// Puts each call of a system under a runtime's limits.
pub trait SystemCaller: MaybeSend + MaybeSync {
    /// Runs `system`, which the game or this mod has added. The error is the limit that it has met.
    fn call(&self, mod_name: Option<&str>, system: &mut dyn FnMut()) -> std::result::Result<(), String>;
}

#[derive(Clone)]
struct System {
    name: String,
    function: Function,
    /// The mod that has added it, in a runtime.
    owner: Option<String>,
}

/// Systems in the order in which they run. No Lua code runs while it is locked.
#[derive(Default)]
pub(super) struct List {
    state: Mutex<ListState>,
    /// What applies the limits, in a runtime.
    caller: Option<Box<dyn SystemCaller>>,
}

#[derive(Default)]
struct ListState {
    systems: Vec<System>,
    /// The mod whose `control.lua` is loading.
    loading: Option<String>,
}

impl List {
    fn state(&self) -> MutexGuard<'_, ListState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn set_loading(&self, mod_name: Option<&str>) {
        self.state().loading = mod_name.map(String::from);
    }

    pub(super) fn those_of_mods(&self) -> Vec<(String, String, Function)> {
        let owned = |System { name, function, owner }| Some((owner?, name, function));
        self.state().systems.iter().cloned().filter_map(owned).collect()
    }

    pub(super) fn remove_those_of(&self, mod_name: &str) {
        self.state().systems.retain(|system| system.owner.as_deref() != Some(mod_name));
    }
}

/// The systems of one Lua state.
#[derive(Default)]
pub(super) struct Systems {
    own: Arc<List>,
    /// The list of a runtime's scripts, which takes the place of `own` for as long as they keep it.
    of_mods: Mutex<Weak<List>>,
}

impl Systems {
    fn of_mods(&self) -> MutexGuard<'_, Weak<List>> {
        self.of_mods.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn current(&self) -> Arc<List> {
        self.of_mods().upgrade().unwrap_or_else(|| self.own.clone())
    }

    /// A list for a runtime's scripts. It starts with the systems that the game has added.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(super) fn new_list(&self, caller: Box<dyn SystemCaller>) -> Arc<List> {
        let state = Mutex::new(ListState { systems: self.own.state().systems.clone(), loading: None });
        Arc::new(List { state, caller: Some(caller) })
    }

    pub(super) fn switch_to(&self, list: &Arc<List>) {
        *self.of_mods() = Arc::downgrade(list);
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.current().state().systems.iter().map(|system| system.name.clone()).collect()
    }

    /// Has `call` call the system of this name, unless it has been removed.
    pub(super) fn call(&self, name: &str, mut call: impl FnMut(&Function) -> Result<()>) -> Result<()> {
        let list = self.current();
        let Some(system) = list.state().systems.iter().find(|it| it.name == name).cloned() else {
            return Ok(());
        };
        let Some(caller) = &list.caller else { return call(&system.function) };
        let mut outcome = Ok(());
        let limit = caller.call(system.owner.as_deref(), &mut || outcome = call(&system.function));
        // Lua gives no line for a limit, so this is the one where the system begins.
        limit.map_err(|limit| {
            let info = system.function.info();
            let place = info.short_src.zip(info.line_defined).map(|(file, line)| format!("{file}:{line}: "));
            Error::runtime(place.unwrap_or_default() + &limit)
        })?;
        outcome
    }

    fn change(&self, method: &str, change: impl FnOnce(&mut ListState) -> Result<()>) -> Result<()> {
        let list = self.current();
        let mut state = list.state();
        if state.loading.is_none() && !Arc::ptr_eq(&list, &self.own) {
            return Err(Error::runtime(format!(
                "world:{method} works only while control.lua loads; add systems there, and let `storage` decide what they do"
            )));
        }
        change(&mut state)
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
