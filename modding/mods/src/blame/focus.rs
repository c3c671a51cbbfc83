//! Narrows a replay to a few keys, which makes it nearly as quick as a clean run.
//!
//! That serves for the commonest problem: a plain value that is wrong whatever stands around it. What a narrow
//! replay cannot answer just as a full one would, `focus.lua` declines, and a full one follows.

use std::collections::BTreeSet;

use anno_core::shape::{Kind, Shape, Tagging};
use anno_core::{Path, Segment};
use anno_lua::mlua::{self, IntoLua, Lua, Table, Value};

use crate::syntax::{Form, Survey};

/// The keys whose writes a replay follows.
#[derive(Clone)]
pub(crate) struct Focus {
    /// Those of the values that are asked about, and the names of their prototypes.
    pub(super) keys: BTreeSet<String>,
    /// Those that choose an enum's variant, and so the type of the values beside them.
    pub(super) tags: BTreeSet<&'static str>,
}

impl Focus {
    /// It is `None` unless each path ends at a named key inside a prototype of `root`.
    pub(crate) fn on<'a>(paths: impl Iterator<Item = &'a Path>, root: &'static Shape) -> Option<Self> {
        let mut keys = BTreeSet::new();
        for path in paths {
            let [_, Segment::Name(prototype), .., Segment::Name(key)] =
                path.segments().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            keys.extend([prototype.into(), key.into()]);
        }
        let tags = root.reachable().into_iter().filter_map(|shape| match shape.kind() {
            Kind::Enum(choices) => match choices.tagging() {
                Tagging::Tag(tag) | Tagging::Adjacent { tag, .. } => Some(tag),
                _ => None,
            },
            _ => None,
        });
        Some(Self { keys, tags: tags.collect() })
    }

    /// A root that holds only the value at `path` and the tags on the way there, if that value is no table.
    pub(crate) fn value_alone(&self, lua: &Lua, root: &Table, path: &Path) -> mlua::Result<Option<Table>> {
        let alone = lua.create_table()?;
        let (mut from, mut to, mut segments) = (root.clone(), alone.clone(), path.segments().peekable());
        while let Some(segment) = segments.next() {
            for tag in &self.tags {
                if let name @ Value::String(_) = from.raw_get(*tag)? {
                    to.raw_set(*tag, name)?;
                }
            }
            let key = match segment {
                Segment::Name(name) => name.into_lua(lua)?,
                Segment::Index(index) => index.into_lua(lua)?,
            };
            match (from.raw_get(&key)?, segments.peek()) {
                (Value::Table(inner), Some(_)) => {
                    let copy = lua.create_table()?;
                    to.raw_set(key, &copy)?;
                    (from, to) = (inner, copy);
                }
                (Value::Nil | Value::Table(_), _) | (_, Some(_)) => return Ok(None),
                (value, None) => to.raw_set(key, value)?,
            }
        }
        Ok(Some(alone))
    }

    /// Leaves in `survey` only what needs a mark.
    pub(super) fn narrow(&self, survey: &mut Survey<'_>, source: &str) {
        let is_followed = |key: &Form<'_>| match key {
            Form::Name(name) => self.keys.contains(*name) || self.tags.contains(name),
            _ => true,
        };
        survey.assignments.retain(|it| it.targets.iter().any(|target| is_followed(&target.key.form)));

        let mut mentions: Vec<_> =
            self.keys.iter().flat_map(|key| source.match_indices(key.as_str())).map(|(at, _)| at).collect();
        mentions.sort_unstable();
        survey.constructors.retain(|constructor| {
            let span = &constructor.span;
            // Helpers that make a sprite or a position run far more often than any other code.
            let is_only_a_part = || {
                source[..span.start].trim_end().ends_with("return") && !source[span.clone()].contains("name")
            };
            let may_be_a_prototype_or_their_list =
                constructor.depth <= 1 && span.len() > "{}".len() && !is_only_a_part();
            let next_mention = mentions.get(mentions.partition_point(|at| *at < span.start));
            may_be_a_prototype_or_their_list || next_mention.is_some_and(|at| span.contains(at))
        });
    }
}
