//! The first place where the states of two games differ.

use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::__private::edit::diff_counting_from;
use anno_core::api::Api;
use anno_core::{Path, Reflect, Segment, Value};
use anno_ecs::__private::PlayedWorld;
use anno_mods::Diagnostic;

use super::state::{StateHasher, between, first_difference};
use super::{Runtime, WorldOrNone, of_world};

/// A runtime and its game. Any world must be lent.
pub(crate) struct Side<'a, E, G: Api, W: WorldOrNone>(pub(crate) &'a Runtime<E, G, W>, pub(crate) &'a G);

/// Where a value differs, if that is a path, and a line that says how.
pub(crate) type Divergence = (Path, String);

impl<E: Reflect, G: Api + Reflect, W: WorldOrNone> Side<'_, E, G, W> {
    /// One for the scripts, the game and the world, as far as they differ.
    pub(crate) fn divergences(&self, twin: &Self) -> Result<Vec<(Option<String>, Divergence)>, Diagnostic> {
        let (mut found, running) = (Vec::new(), [self, twin].map(|side| side.0.controls.as_ref()));
        if let [Some(ours), Some(theirs)] = running
            && self.hash(|hasher| ours.add_to(hasher))? != twin.hash(|hasher| theirs.add_to(hasher))?
        {
            let (ours, theirs) = (ours.state(false)?, theirs.state(false)?);
            let other = "the scripts differ in their timers or handlers, in the entities that they keep, in the order of keys, or in what they share";
            let (mod_name, path, line) =
                first_difference([&ours, &theirs]).unwrap_or((None, Path::default(), other.into()));
            found.push((mod_name, (path, line)));
        }
        if self.hash_game()? != twin.hash_game()? {
            found.extend(in_game(self.1, twin.1).map(|divergence| (None, divergence)));
        }
        if let (Some(ours), Some(theirs)) = (self.0.world(), twin.0.world()) {
            let checksum = |world: &dyn PlayedWorld| world.checksum().map(|(hash, _)| hash).map_err(of_world);
            if checksum(&*ours)? != checksum(&*theirs)? {
                let desyncs = ours.snapshot().map_err(of_world)?.diff(&theirs.snapshot().map_err(of_world)?);
                let other = "the entities are alike, but are in another order or point at others";
                let line = desyncs.first().map_or(other.into(), ToString::to_string);
                found.push((None, (Path::from_iter(["world".into()]), line)));
            }
        }
        Ok(found)
    }

    fn hash_game(&self) -> Result<Checksum, Diagnostic> {
        self.hash(|hasher| {
            hasher.add_value(self.1);
            Ok(())
        })
    }

    fn hash(
        &self,
        add: impl FnOnce(&mut StateHasher) -> Result<(), Diagnostic>,
    ) -> Result<Checksum, Diagnostic> {
        let mut hasher =
            StateHasher::new(self.0.world().map(|it| it.places()).transpose().map_err(of_world)?);
        add(&mut hasher)?;
        Ok(hasher.finish())
    }
}

fn in_game<G: Reflect>(ours: &G, theirs: &G) -> Option<Divergence> {
    let counted =
        diff_counting_from(ours, theirs, 1).into_iter().filter(|difference| !difference.is_omitted());
    // A restored game has other handles, so those are the cause only if nothing else is.
    let is_handle =
        |side: Option<&Value>| side.is_some_and(|it| anno_core::value::from_value::<AnyEntity>(it).is_ok());
    let first =
        counted.min_by_key(|difference| is_handle(difference.left()) && is_handle(difference.right()))?;
    let [ours, theirs] =
        [first.left(), first.right()].map(|side| side.map_or("absent".into(), Value::to_string));
    Some((
        [Segment::Name("game")].into_iter().chain(first.path().segments()).collect(),
        between(ours, theirs),
    ))
}
