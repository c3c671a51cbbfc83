//! The state of one write: open tables, the current group of fields, limits and the path of a failure.

use alloc::{string::String, vec::Vec};
use core::{any::TypeId, mem};

use hashbrown::HashMap;

use super::Sink;
use crate::log::Draft;
use crate::options::StackGauge;
use crate::shape::{Enum, Field, Fields, FlatField, Kind, Layout, Shape, Tagging, Variant, is_comment_key};
use crate::visit::Int;
use crate::{Options, ProblemKind, Report, Segment, words};

/// The group of fields that is being written.
#[derive(Clone, Copy)]
struct Group {
    layout: Layout,
    position: usize,
    /// The index of the fields' entry in `Writer::struct_rules`, if they need one.
    rules: Option<usize>,
    /// Whether any field that is null and not required may be left out.
    omits_nulls: bool,
}

/// The extra rules for writing a struct that has custom defaults or a `rest` map. They are worked out once for each
/// struct.
struct StructRules {
    fields: &'static Fields,
    /// The enum whose tag stands among the fields.
    tagged: Option<&'static Enum>,
    /// The keys whose absence would not read back as `None`.
    explicit_nulls: Vec<&'static str>,
}

/// What [`Writer::close`] needs to end a compound.
pub(super) struct Opened {
    outer: Group,
    /// The key under which the fields stand, in a table of its own.
    wrapper: Option<&'static str>,
    /// Whether this is a flattened enum, whose keys stand in a table that stays open.
    is_flattened: bool,
}

/// Applies the writing rules between a value and a sink. It stops at the first failure.
pub(super) struct Writer<S> {
    pub(super) sink: S,
    pub(super) failure: Option<alloc::boxed::Box<Draft>>,
    group: Group,
    pub(super) depth: usize,
    /// The depth of the innermost `Some`, where a null would read back as `None`.
    pub(super) some_at: Option<usize>,
    /// Whether the next compound is a flattened enum.
    pub(super) is_flattening: bool,
    options: Options,
    stack: StackGauge,
    pub(super) text: String,
    struct_rules: Vec<StructRules>,
    known_structs: HashMap<(*const Fields, TypeId), usize>,
}

impl<S: Sink> Writer<S> {
    pub(super) fn new(sink: S, options: &Options) -> Self {
        Self {
            sink,
            failure: None,
            group: Group { layout: Layout::Newtype, position: 0, rules: None, omits_nulls: false },
            depth: 0,
            some_at: None,
            is_flattening: false,
            options: options.clone(),
            stack: StackGauge::here(),
            text: String::new(),
            struct_rules: Vec::new(),
            known_structs: HashMap::new(),
        }
    }

    pub(super) fn finish(self) -> Result<S, Report> {
        self.failure.map_or(Ok(self.sink), |draft| Err((*draft).into()))
    }

    #[cold]
    pub(super) fn fail(&mut self, kind: ProblemKind, message: &str) {
        self.failure.get_or_insert_with(|| Draft::new(kind, message).into());
    }

    /// Fails for a value that breaks a rule, unless such values are [kept](Options::keep_broken_values).
    #[cold]
    pub(super) fn fail_unless_kept(&mut self, message: &str) {
        if !self.options.keeps_broken_values {
            self.fail(ProblemKind::Unwritable, message);
        }
    }

    #[inline]
    pub(super) fn attempt(&mut self, result: Result<(), String>) -> bool {
        result.map_err(|message| self.fail(ProblemKind::Unwritable, &message)).is_ok()
    }

    /// If the value just written failed, adds `segment` to the failure's path and returns `true`.
    #[inline]
    pub(super) fn failed_at(&mut self, segment: Segment<'_>) -> bool {
        self.failure.is_some() && self.add_to_path(segment)
    }

    /// Adds `segment` to the failure's path. It always returns `true`.
    #[cold]
    pub(super) fn add_to_path(&mut self, segment: Segment<'_>) -> bool {
        self.failure = self.failure.take().map(|draft| draft.under(segment).into());
        true
    }

    #[cold]
    #[inline(never)]
    pub(super) fn add_item_to_path(&mut self, position: usize) {
        self.add_to_path(Self::index(position));
    }

    fn index(position: usize) -> Segment<'static> {
        Segment::Index(S::FIRST_INDEX.saturating_add_unsigned(position as u64))
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, is_list: bool) -> bool {
        if self.depth >= self.options.max_depth || self.stack.used() > self.options.max_stack {
            self.too_deep();
            return false;
        }
        self.depth += 1;
        if is_list {
            self.sink.begin_list()
        } else {
            self.sink.begin_map()
        }
        true
    }

    #[cold]
    fn too_deep(&mut self) {
        let Options { max_depth, max_stack, .. } = self.options;
        let message = if self.depth >= max_depth {
            words::too_deep(max_depth)
        } else {
            words::too_much_stack(max_stack)
        };
        self.fail(ProblemKind::Limit, &message);
    }

    #[inline(always)]
    pub(super) fn end(&mut self, is_list: bool) {
        if self.failure.is_none() {
            self.depth -= 1;
            if is_list { self.sink.end_list() } else { self.sink.end_map() }
        }
    }

    // These stay out of line, as `open` and `close` do, or each type would get a copy of them.

    #[inline(never)]
    pub(super) fn begin_list(&mut self) -> bool {
        self.begin(true)
    }

    #[inline(never)]
    pub(super) fn begin_map(&mut self) -> bool {
        self.begin(false)
    }

    #[inline(never)]
    pub(super) fn end_list(&mut self) {
        self.end(true);
    }

    pub(super) fn key(&mut self, segment: Segment<'_>) -> bool {
        let result = self.sink.key(segment);
        self.attempt(result)
    }

    #[inline(never)]
    fn open_any(&mut self, shape: &'static Shape, variant: Option<&'static Variant>) -> Option<Opened> {
        let fields = variant.map_or_else(|| shape.variant_fields(0), Variant::fields);
        let (layout, mut wrapper, mut tag) = (fields.layout(), None, fields.tag());
        let (mut tagged, is_flattened) = (None, mem::take(&mut self.is_flattening));
        if let (Kind::Enum(choices), Some(variant)) = (shape.kind(), variant) {
            match choices.tagging() {
                Tagging::Tag(key) => (tag, tagged) = (Some((key, variant.name())), Some(choices)),
                Tagging::Adjacent { tag, content } => {
                    ((is_flattened || self.begin(false)) && self.key(Segment::Name(tag)))
                        .then(|| self.sink.str(variant.name()))?;
                    if layout == Layout::Unit {
                        if !is_flattened {
                            self.end(false);
                        }
                        return None;
                    }
                    wrapper = Some(content);
                }
                Tagging::Number => {
                    let result = self.sink.int(Int::of_i64(variant.number()?));
                    self.attempt(result);
                    return None;
                }
                _ if layout == Layout::Unit => {
                    self.sink.str(variant.name());
                    return None;
                }
                Tagging::ByName => wrapper = Some(self.begin(false).then_some(variant.name())?),
                Tagging::Untagged => {}
            }
        }
        if wrapper.is_some_and(|name| !self.key(Segment::Name(name))) {
            return None;
        }
        let has_own_table = layout != Layout::Newtype && (wrapper.is_some() || !is_flattened);
        if has_own_table && !self.begin(layout == Layout::Tuple) {
            return None;
        }
        if let Some((key, name)) = tag {
            self.key(Segment::Name(key)).then(|| self.sink.str(name))?;
        }
        let rules = fields.has_write_rules.then(|| self.rules_of(shape, fields, tagged));
        let omits_nulls = layout == Layout::Named
            && rules.is_none_or(|rules| self.struct_rules[rules].explicit_nulls.is_empty());
        Some(Opened {
            outer: mem::replace(&mut self.group, Group { layout, position: 0, rules, omits_nulls }),
            wrapper,
            is_flattened,
        })
    }

    /// Writes whatever comes before the fields. `None` means that there are none to write.
    #[inline(never)]
    pub(super) fn open(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
    ) -> Option<Opened> {
        if !shape.fields().is_some_and(|plain| plain.layout() == Layout::Named && !plain.has_write_rules) {
            return self.open_any(shape, variant);
        }
        let group = Group { layout: Layout::Named, position: 0, rules: None, omits_nulls: true };
        self.begin(false).then(|| {
            if shape.is_vector() {
                self.sink.__vector();
            }
            Opened { outer: mem::replace(&mut self.group, group), wrapper: None, is_flattened: false }
        })
    }

    #[inline(never)]
    pub(super) fn close(&mut self, opened: Opened) {
        let layout = mem::replace(&mut self.group, opened.outer).layout;
        if layout != Layout::Newtype && (opened.wrapper.is_some() || !opened.is_flattened) {
            self.end(layout == Layout::Tuple);
        }
        if opened.wrapper.is_some_and(|name| !self.failed_at(Segment::Name(name))) && !opened.is_flattened {
            self.end(false);
        }
    }

    fn rules_of(&mut self, shape: &Shape, fields: &'static Fields, tagged: Option<&'static Enum>) -> usize {
        *self.known_structs.entry((fields, shape.id())).or_insert_with(|| {
            let keys =
                fields.flat().into_iter().filter(FlatField::needs_explicit_null).map(|field| field.key());
            self.struct_rules.push(StructRules { fields, tagged, explicit_nulls: keys.collect() });
            self.struct_rules.len() - 1
        })
    }

    /// The common case of [`may_omit`](Self::may_omit), which is small enough to stand at every field.
    #[inline]
    pub(super) fn plainly_omits(&self, field: &Field) -> bool {
        self.group.omits_nulls && !field.is_required()
    }

    /// Whether the absence of this field reads back as `None`.
    #[inline(never)]
    pub(super) fn may_omit(&self, field: &Field) -> bool {
        self.group.layout == Layout::Named
            && !field.is_required()
            && self.group.rules.is_none_or(|rules| !self.needs_null(rules, field))
    }

    fn needs_null(&self, rules: usize, field: &Field) -> bool {
        self.struct_rules[rules].explicit_nulls.contains(&field.key())
    }

    /// Whether `key` would not read back into the `rest` map of the struct that is being written.
    pub(super) fn is_reserved(&self, key: Segment<'_>) -> bool {
        self.group.rules.map(|rules| &self.struct_rules[rules]).is_some_and(
            |StructRules { fields, tagged, .. }| match key {
                Segment::Name(name) => fields.reserves(name, *tagged) || is_comment_key(name.as_bytes()),
                Segment::Index(_) => fields.is_positional(),
            },
        )
    }

    /// Writes what comes before a field's value, and says whether the value is wanted.
    pub(super) fn begin_field(&mut self, field: &'static Field) -> bool {
        match self.group.layout {
            _ if self.failure.is_some() => false,
            Layout::Named => {
                self.sink.includes(field) && {
                    let result = self.sink.field(field);
                    self.attempt(result)
                }
            }
            Layout::Tuple => {
                self.sink.item();
                self.group.position += 1;
                true
            }
            _ => true,
        }
    }

    #[cold]
    pub(super) fn add_field_to_path(&mut self, field: &Field) {
        match self.group.layout {
            Layout::Tuple => self.add_to_path(Self::index(self.group.position - 1)),
            Layout::Newtype => false,
            _ => self.add_to_path(Segment::Name(field.key())),
        };
    }
}
