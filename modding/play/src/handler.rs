//! A prototype's name for a function of a control script.

use std::any::TypeId;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use anno_core::__private::edit::{Place, inspect};
use anno_core::Path;
use anno_core::dynamic::Dynamic;
use anno_core::shape::Shape;
use anno_derive::Reflect;

/// Marks the shape of every `Handler`, whatever its parameters.
struct IsHandler;

/// Names a function that takes an `A` and returns an `R`. A control script registers it with
/// `script.register(name, function)`, and the game [calls](super::Runtime::call) it.
///
/// The prototype holds only the name, so it stays plain data.
///
/// ```
/// use anno::mods::{Loader, Source};
/// use anno::runtime::{Handler, Runtime};
/// use anno::{Prototypes, Reflect};
///
/// #[derive(Reflect)]
/// struct Weapon {
///     /// Takes the distance, and gives the damage.
///     #[anno(required)]
///     on_hit: Handler<f64, u32>,
/// }
/// # #[derive(Reflect)] struct Data { weapon: Prototypes<Weapon> }
/// # #[derive(Reflect)] enum Event { Tick }
/// # struct Game; #[anno::api] impl Game {}
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("data.lua", "data.weapon.bomb = {on_hit = 'explode'}"),
///     ("control.lua", "script.register('explode', function(distance) return 100 // distance end)"),
/// ]);
/// let loaded = Loader::<Data>::new().source(base).load()?.into_shared();
/// let mut runtime = Runtime::<Event, Game>::new(&loaded)?;
/// runtime.start(&mut Game)?;
/// assert_eq!(runtime.call(&mut Game, &loaded.data.weapon["bomb"].on_hit, &4.0)?, Some(25));
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[derive(Reflect)]
#[anno(crate = anno_core, text = "explode", @IsHandler)]
pub struct Handler<A, R = ()> {
    name: String,
    #[anno(skip)]
    signature: PhantomData<fn(A) -> R>,
}

impl<A, R> Handler<A, R> {
    /// The name under which a script registers the function.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl<A, R> FromStr for Handler<A, R> {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(Self { name: name.into(), signature: PhantomData })
    }
}

impl<A, R> fmt::Display for Handler<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl<A, R> fmt::Debug for Handler<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handler").field(&self.name).finish()
    }
}

impl<A, R> Clone for Handler<A, R> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), signature: PhantomData }
    }
}

impl<A, R> PartialEq for Handler<A, R> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<A, R> Eq for Handler<A, R> {}

/// The name of each handler in `data`, with its path. Lists count from 1.
pub(crate) fn named_in(data: &dyn Dynamic) -> Vec<(Path, String)> {
    let mut search = HandlerSearch { holds_handlers: HashMap::new(), found: Vec::new() };
    _ = inspect(data, &[], 1, |root| search.look(root, &Path::default()));
    search.found
}

struct HandlerSearch {
    /// What is known of each type so far. Most of a game's data has no handler, and need not be walked.
    holds_handlers: HashMap<TypeId, bool>,
    found: Vec<(Path, String)>,
}

impl HandlerSearch {
    fn look(&mut self, place: &Place<'_>, path: &Path) {
        let shape = place.value().shape();
        if shape.get::<IsHandler>().is_some() {
            let name = place.to_value().ok().and_then(|name| name.as_str().map(String::from));
            self.found.extend(name.map(|name| (path.clone(), name)));
        } else if self.may_hold_one(shape) {
            for key in place.keys() {
                let inner: Path = path.segments().chain([key.segment()]).collect();
                _ = place.child(key.segment(), |child| self.look(child, &inner));
            }
        }
    }

    fn may_hold_one(&mut self, shape: &'static Shape) -> bool {
        let holds = || shape.reachable().iter().any(|inner| inner.get::<IsHandler>().is_some());
        *self.holds_handlers.entry(shape.id()).or_insert_with(holds)
    }
}
