//! Catching a script that takes a view for a copy.
//!
//! A view names a place, so `a.at, b.at = b.at, a.at` would give both the same value. The second
//! assignment is refused, since its view was made before its place was given a new value.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use mlua::{Error, Lua, Result, Value};

use super::View;
use super::metatable::as_view;

/// A swap or a rotation uses its old views within a few assignments.
const REMEMBERED: usize = 16;

static CLOCK: AtomicU64 = AtomicU64::new(0);

/// The places that scripts last replaced whole, newest first, each with the time of that as `made_at`.
#[derive(Default)]
struct Replaced(VecDeque<View>);

pub(super) fn now() -> u64 {
    CLOCK.load(Ordering::Relaxed)
}

impl View {
    /// Says that a script has replaced the whole viewed value with `new`, other than through a view.
    ///
    /// A view of it that the script took earlier then cannot be assigned anywhere, as the script
    /// may expect the old value.
    pub fn note_replaced(&self, lua: &Lua, new: &Value) {
        if as_view(new).is_some_and(|new| new.is(self).unwrap_or(false)) {
            return;
        }
        let made_at = CLOCK.fetch_add(1, Ordering::Relaxed) + 1;
        let place = Self { made_at, prototypes: None, ..self.clone() };
        if lua.app_data_ref::<Replaced>().is_none() {
            // This fails only while the game holds some other app data, and the check is then skipped.
            let _ = lua.try_set_app_data(Replaced::default());
        }
        if let Ok(Some(mut replaced)) = lua.try_app_data_mut::<Replaced>() {
            replaced.0.push_front(place);
            replaced.0.truncate(REMEMBERED);
        }
    }

    pub(super) fn check_not_replaced(&self, lua: &Lua) -> Result<()> {
        let Some(replaced) = lua.app_data_ref::<Replaced>() else { return Ok(()) };
        let mut since = replaced.0.iter().take_while(|place| place.made_at > self.made_at);
        if !since.any(|place| self.is_within(place)) {
            return Ok(());
        }
        Err(Error::runtime(format!(
            "{}: this was given a new value after the view of it was taken, and a view keeps no old value; \
            to swap, call each view for a copy, as in `a.at, b.at = b.at(), a.at()`",
            self.full_path(&[])
        )))
    }

    fn is_within(&self, place: &Self) -> bool {
        let path = self.path.segments().take(place.path.segments().len()).collect();
        // Values of no size share an address, and have nothing to lose.
        Self { path, ..self.clone() }.is(place).unwrap_or(false)
            && self.look(|place| size_of_val(place.value()) > 0).unwrap_or(false)
    }
}
