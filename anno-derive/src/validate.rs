//! Refuses whatever would be accepted and then ignored. Checks that need types are in `expand::checks`.

use std::collections::HashSet;

use proc_macro2::Span;

use crate::ast::{Field, Group, Item, Key, Layout};
use crate::attr::Attrs;
use crate::case::STYLES;
use crate::errors::Errors;
use crate::vocabulary::{CONFLICTS, EXCLUSIVE};

pub(crate) fn item(item: &Item<'_>, errors: &mut Errors) {
    if let Some(lifetime) = item.generics.lifetimes().next() {
        errors.at(lifetime.lifetime.span(), "a reflected type owns its data; remove the lifetime");
    }
    attrs(&item.attrs, errors);
    // What the variants and fields may do depends on which of two clashing attributes stays.
    if !errors.is_empty() {
        return;
    }
    if let Some(default) = item.attrs.get("default").filter(|default| default.code.is_some()) {
        errors.at(default.span, "on a struct, `default` takes no value; it uses the struct's `Default`");
    }
    if item.is_enum {
        enumeration(item, errors);
    }
    for group in &item.groups {
        fields(item, group, errors);
    }
}

/// The checks that hold wherever attributes stand.
fn attrs(attrs: &Attrs, errors: &mut Errors) {
    if let Some(style) = attrs.text("rename_all").filter(|style| !STYLES.contains(&&*style.value())) {
        errors.at(style.span(), format!("unknown style; write one of \"{}\"", STYLES.join("\", \"")));
    }
    if let Some((only, allowed, reason)) = EXCLUSIVE.iter().find(|(only, ..)| attrs.has(only)) {
        for other in attrs.list.iter().filter(|other| other.name != *only && !allowed.contains(&other.name)) {
            errors.at(
                other.span,
                format!("`{}` cannot go with `{only}`: {reason}; remove one of them", other.name),
            );
        }
        return;
    }
    for (first, second, reason) in CONFLICTS {
        if let (true, Some(attr)) = (attrs.has(first), attrs.get(second)) {
            errors
                .at(attr.span, format!("`{second}` cannot go with `{first}`: {reason}; remove one of them"));
        }
    }
}

fn enumeration(item: &Item<'_>, errors: &mut Errors) {
    if item.groups.is_empty() {
        errors.at(item.ident.span(), "no value of this enum could be read; add a variant");
    }
    let (tagged, untagged) = (item.attrs.has("tag"), item.attrs.has("untagged"));
    let any = |layout| item.groups.iter().any(|group| group.layout == layout);
    let idle = [
        (
            "ignore_case",
            untagged && !any(Layout::Unit),
            "no variant of this untagged enum is written as its name",
        ),
        ("allow_unknown", !tagged && !any(Layout::Named), "no variant has named fields"),
        ("lenient", item.fields().next().is_none(), "no variant has fields"),
    ];
    for (name, _, reason) in idle.iter().filter(|(_, is_idle, _)| *is_idle) {
        refuse_idle(&item.attrs, name, reason, errors);
    }

    let mut names = Keys::new("variant", item.attrs.has("ignore_case"));
    for (group, variant) in item.groups.iter().filter_map(|group| Some((group, group.variant.as_ref()?))) {
        attrs(&variant.attrs, errors);
        names.claim(&variant.name, &variant.attrs, errors);
        if tagged && group.layout == Layout::Tuple {
            errors.at(
                variant.ident.span(),
                "a tag needs keys to stand beside; give this variant named fields, or one struct",
            );
        }
        if untagged && group.layout != Layout::Unit {
            refuse_idle(
                &variant.attrs,
                "alias",
                "this variant of an untagged enum is not read by name",
                errors,
            );
        }
    }
}

fn refuse_idle(attrs: &Attrs, name: &str, reason: &str, errors: &mut Errors) {
    if let Some(attr) = attrs.get(name) {
        errors.at(attr.span, format!("`{name}` would do nothing: {reason}; remove it"));
    }
}

/// Attributes of a struct or variant that none of its fields could feel.
fn idle_on_group(item: &Item<'_>, group: &Group<'_>, errors: &mut Errors) {
    let attrs = group.variant.as_ref().map_or(&item.attrs, |variant| &variant.attrs);
    if group.declared().next().is_none() {
        for name in ["positional", "ignore_case", "lenient", "rename_all"] {
            refuse_idle(attrs, name, "there is no field to read", errors);
        }
    } else if group.declared().all(|field| field.attrs.has("flatten") || field.attrs.has("rename")) {
        refuse_idle(attrs, "rename_all", "it reaches neither a renamed field nor those of a parent", errors);
    }
    if group.fields.iter().all(|field| field.attrs.has("required") || field.attrs.has("default")) {
        refuse_idle(attrs, "default", "every field is required or has a default of its own", errors);
    }
}

fn fields(item: &Item<'_>, group: &Group<'_>, errors: &mut Errors) {
    if let Some(transparent) = item.attrs.get("transparent").filter(|_| group.declared().count() != 1) {
        return errors.at(transparent.span, "`transparent` needs exactly one field that is not skipped");
    }
    idle_on_group(item, group, errors);
    let any_case = group.has(item, "ignore_case");
    let mut keys = Keys::new("field", any_case);
    let tag = item.attrs.text("tag").map(syn::LitStr::value);
    for field in &group.fields {
        attrs(&field.attrs, errors);
        placement(item, group, field, errors);
    }
    for field in group.declared().filter(|field| group.layout == Layout::Named && !field.attrs.has("flatten"))
    {
        keys.claim(&field.key, &field.attrs, errors);
        for (key, span) in spellings(&field.key, &field.attrs) {
            let any_case = any_case || item.attrs.has("ignore_case");
            if tag.as_ref().is_some_and(|tag| *tag == key || (any_case && tag.eq_ignore_ascii_case(&key))) {
                errors.at(
                    span,
                    format!(
                        "`{key}` is the enum's tag, so it cannot be a field's key too; rename one of them"
                    ),
                );
            }
        }
    }
}

/// Attributes that a field's surroundings leave nothing to do.
fn placement(item: &Item<'_>, group: &Group<'_>, field: &Field<'_>, errors: &mut Errors) {
    const OF_VALUES: &[&str] =
        &["required", "checksum", "single_or_list", "sparse", "lenient", "range", "validate", "with"];
    let skipped = field.attrs.has("skip");
    if let Some(annotation) = field.attrs.annotations.first().filter(|_| skipped) {
        errors.at(annotation.span, "no backend sees a skipped field, or its annotations; remove one of them");
    }
    let (allowed, reason): (&[&str], _) = match group.layout {
        _ if skipped && (!item.is_enum || matches!(group.layout, Layout::Named | Layout::Tuple)) => return,
        Layout::Newtype => {
            (OF_VALUES, "this one field is the whole value, so it has no key and is never absent")
        }
        Layout::TaggedStruct => (&["checksum"], "this struct's own fields stand beside the tag"),
        Layout::Text => (&["checksum", "with"], "the struct is read from one string, not field by field"),
        _ => return,
    };
    for attr in field.attrs.list.iter().filter(|attr| !allowed.contains(&attr.name)) {
        errors.at(attr.span, format!("`{}` cannot stand here: {reason}; remove it", attr.name));
    }
}

fn spellings<'a>(key: &'a Key, attrs: &'a Attrs) -> impl Iterator<Item = (String, Span)> + 'a {
    [(key.text.clone(), key.span)]
        .into_iter()
        .chain(attrs.aliases().map(|alias| (alias.value(), alias.span())))
}

/// The names taken so far in one struct or enum.
struct Keys {
    owner: &'static str,
    any_case: bool,
    taken: HashSet<String>,
}

impl Keys {
    fn new(owner: &'static str, any_case: bool) -> Self {
        Self { owner, any_case, taken: HashSet::new() }
    }

    fn claim(&mut self, key: &Key, attrs: &Attrs, errors: &mut Errors) {
        for (name, span) in spellings(key, attrs) {
            if !self.taken.insert(if self.any_case { name.to_ascii_lowercase() } else { name.clone() }) {
                let case = if self.any_case { ", ignoring case" } else { "" };
                errors.at(span, format!("`{name}` already names a {}{case}; rename one of them", self.owner));
            }
        }
    }
}
