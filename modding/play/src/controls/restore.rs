//! Gives a saved state to scripts that have just loaded.

use std::collections::{BTreeMap, HashMap, HashSet};

use anno_lua::__private::{error_text, root_cause};
use anno_lua::mlua::{self, Function, Table};
use anno_mods::Diagnostic;
use anno_sandbox::__private::heap::{Image, Part, Step, rebuild};

use super::Controls;
use super::capture::{hash_of_text, placed};
use crate::state::{Graph, Handle, Notes, Plan, Routes, State};

/// A saved state, and what is to become of it.
pub(crate) struct Restoration<'a> {
    pub(crate) image: Image<'a>,
    pub(crate) plan: Plan,
    /// The entities, views and objects that come back.
    pub(crate) handles: BTreeMap<u32, Handle>,
    pub(crate) notes: &'a Notes,
    /// Each file that functions are to be made from, by the number of its source.
    chunks: HashMap<u32, Option<Function>>,
}

fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the scripts' state in the save is damaged: {cause}"))
}

fn failed(error: mlua::Error) -> Diagnostic {
    match root_cause(&error) {
        mlua::Error::MemoryError(_) => {
            Diagnostic::error("the scripts' state in the save needs more than the memory limit")
        }
        _ => damaged(error_text(&error)),
    }
}

impl Controls {
    /// With `keeps_all`, the variables outside `storage` come back too.
    pub(crate) fn plan<'a>(
        &self,
        state: &'a State<'_>,
        keeps_all: bool,
    ) -> Result<Restoration<'a>, Diagnostic> {
        let image = state.image().ok_or_else(|| damaged("it refers to something that is not listed"))?;
        let fresh = Image::read(self.loaded().baseline.image(), &[]).expect("a walk writes a whole image");
        let (notes, mut chunks) = (&state.notes, HashMap::new());
        // A forged save may list one name many times.
        let mut names = HashSet::new();
        let is_unchanged = |source: Part| match (source, image.text(source)) {
            // The text of a chunk from `load` is in the save.
            (_, Some([b'=', ..])) => true,
            (Part::Text(number), Some(name)) => chunks
                .entry(number)
                .or_insert_with(|| names.insert(name).then(|| self.compile_unchanged(name, notes))?)
                .is_some(),
            _ => false,
        };
        let plan =
            Plan::new((&image, &notes.handles), (&fresh, &self.loaded().handles), keeps_all, is_unchanged);
        let mut handles = notes.handles.clone();
        handles.retain(|object, _| plan.steps[*object as usize] == Step::Make);
        Ok(Restoration { image, plan, handles, notes, chunks })
    }

    /// Compiles a mod's file without running it, if it is as it was in the saved game.
    fn compile_unchanged(&self, source: &[u8], notes: &Notes) -> Option<Function> {
        let (source, hash) = notes.files.get_key_value(str::from_utf8(source).ok()?)?;
        let text = self.run.text_if(source.strip_prefix('@')?, &|text| hash_of_text(text) == *hash)?;
        self.sandbox.compile(&text, source, &self.sandbox.lua().create_table().ok()?).ok()
    }

    /// Carries out a plan, and gives a warning for each view that has no place in this game. In a reload, `originals` has
    /// the foreign objects of the running scripts.
    pub(crate) fn put_back(
        &mut self,
        restoration: Restoration<'_>,
        originals: Option<&Table>,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        let Restoration { image, plan, handles, notes, chunks } = restoration;
        let (given, gone) = self.make_handles(&handles, originals).map_err(failed)?;
        let routes = (!gone.is_empty()).then(|| Routes::from_storage(Graph::now(&image)));
        let warning =
            Diagnostic::warning("this view is dropped, because the game no longer has what it showed");
        let each = routes
            .iter()
            .flat_map(|routes| gone.iter().map(move |it| (routes.mod_of(*it), routes.path_of(*it))));
        let warnings = each.map(|(mod_name, path)| placed(warning.clone(), mod_name, &path)).collect();

        let mut image: Image<'_> = image;
        plan.records.iter().for_each(|(table, record)| image.now[*table as usize] = record.as_record());
        let chunks = self.sandbox.lua().create_table_from(chunks).map_err(failed)?;
        let bound = rebuild(&self.sandbox, &self.loaded().baseline, (&image, &plan.steps), [&given, &chunks]);
        let bound = bound.map_err(|limit| Diagnostic::of_limit(&limit))?.map_err(failed)?;
        self.lua_half
            .get::<Function>("adopt_stand_ins")
            .and_then(|adopt| adopt.call::<()>(bound))
            .map_err(failed)?;
        for (name, saved) in &notes.mods {
            let Some(member) = self.package_of(name).and_then(|package| self.members.get_mut(&package))
            else {
                continue;
            };
            member.is_new = false;
            self.sandbox.set_random_state(&member.globals, saved.random).map_err(damaged)?;
        }
        Ok(warnings)
    }

    /// The foreign objects by their numbers, and the numbers of those that cannot be made.
    fn make_handles(
        &self,
        handles: &BTreeMap<u32, Handle>,
        originals: Option<&Table>,
    ) -> mlua::Result<(Table, Vec<u32>)> {
        let (lua, mut gone) = (self.sandbox.lua(), Vec::new());
        let given = originals.cloned().map_or_else(|| lua.create_table(), Ok)?;
        // A view of what was removed or replaced comes first, since it puts an end to the view of its place.
        let (retired, others): (Vec<_>, Vec<_>) = handles
            .iter()
            .partition(|(_, handle)| matches!(handle, Handle::Component { is_removed: Some(_), .. }));
        for (object, handle) in retired.into_iter().chain(others) {
            if matches!(handle, Handle::Prototypes { .. } | Handle::Object { .. })
                || !given.contains_key(*object)?
            {
                let made = handle
                    .to_kept()
                    .map(|kept| kept.to_lua(lua, &self.mods.prototypes))
                    .transpose()?
                    .flatten();
                gone.extend(made.is_none().then_some(*object));
                given.raw_set(*object, made)?;
            }
        }
        Ok((given, gone))
    }
}
