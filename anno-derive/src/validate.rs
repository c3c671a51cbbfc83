//! Refuses whatever would be accepted and then ignored. Checks that need types are in `expand::checks`.

use std::collections::HashSet;

use proc_macro2::Span;
use quote::ToTokens;

use crate::ast::{Field, Group, Item, Layout, WrittenName};
use crate::attr::{Attr, Attrs, CONFLICTS, EXCLUSIVE, Word};
use crate::case::STYLES;
use crate::errors::Errors;

pub(crate) fn item(item: &Item<'_>, errors: &mut Errors) {
    if let Some(lifetime) = item.generics.lifetimes().next() {
        errors.at(lifetime.lifetime.span(), "a reflected type owns its data; remove the lifetime");
    }
    attrs(&item.attrs, errors);
    // What the variants and fields may do depends on which of two clashing attributes stays.
    if !errors.is_empty() {
        return;
    }
    if let Some(Attr { span, value }) = &item.attrs.stand_in {
        let name = value.to_token_stream().to_string();
        if name == "Self" || *item.ident == name {
            errors.at(*span, "a type cannot stand in for itself; name another type, or remove this");
        }
        return;
    }
    if item.is_enum {
        enumeration(item, errors);
    } else {
        structure(&item.attrs, errors);
    }
    for group in &item.groups {
        fields(item, group, errors);
    }
    if item.attrs.object.is_some() {
        item.fields().for_each(|field| of_object(field, errors));
    }
}

/// An object is nothing but its data, so that two which are written alike are the same to a script.
fn of_object(field: &Field<'_>, errors: &mut Errors) {
    for word in [Word::Skip, Word::Checksum].into_iter().filter(|_| !field.is_marker()) {
        if let Some(span) = field.attrs.span_of(word) {
            errors.at(span, format!("`{word}` cannot stand in an object, which is saved and compared whole; keep this in the game's state"));
        }
    }
}

/// The checks that hold wherever attributes stand.
fn attrs(attrs: &Attrs, errors: &mut Errors) {
    if let Some(style) = attrs.rename_all.as_ref().filter(|style| !STYLES.contains(&&*style.value.value())) {
        errors.at(style.value.span(), format!("unknown style; write one of \"{}\"", STYLES.join("\", \"")));
    }
    overrides(attrs, errors);
    if let Some((only, allowed, reason)) = EXCLUSIVE.iter().find(|(only, ..)| attrs.span_of(*only).is_some())
    {
        for (other, span) in
            attrs.written.iter().filter(|(other, _)| other != only && !allowed.contains(other))
        {
            errors.at(*span, format!("`{other}` cannot go with `{only}`: {reason}; remove one of them"));
        }
        return;
    }
    for (first, second, reason) in CONFLICTS {
        if let (Some(_), Some(span)) = (attrs.span_of(*first), attrs.span_of(*second)) {
            errors.at(span, format!("`{second}` cannot go with `{first}`: {reason}; remove one of them"));
        }
    }
}

fn overrides(attrs: &Attrs, errors: &mut Errors) {
    for (position, later) in attrs.overrides.iter().enumerate() {
        let word = later.word;
        let mut earlier = attrs.overrides[..position].iter().filter(|earlier| earlier.path == later.path);
        let clash = earlier.find_map(|earlier| {
            let is_pair = |first, second| [(first, second), (second, first)].contains(&(earlier.word, word));
            match CONFLICTS.iter().find(|&&(first, second, _)| is_pair(first, second)) {
                Some((.., reason)) => Some(format!("`{word}` cannot go with `{}`: {reason}", earlier.word)),
                None => (earlier.word == word).then(|| format!("`{word}` is given twice for this field")),
            }
        });
        if attrs.flatten.is_none() {
            errors.at(
                later.span(),
                format!("`{word}(..)` changes a field of a parent, so it belongs beside `flatten`"),
            );
        } else if let Some(clash) = clash {
            errors.at(later.span(), format!("{clash}; remove one of them"));
        }
    }
}

fn structure(attrs: &Attrs, errors: &mut Errors) {
    if let (Some(default), Some(_)) = (&attrs.default, attrs.default_code()) {
        errors.at(default.span, "on a struct, `default` takes no value; it uses the struct's `Default`");
    }
    if attrs.tag.is_none() {
        refuse_useless(attrs, Word::Rename, "only a struct with a `tag` is written with its name", errors);
    }
}

fn enumeration(item: &Item<'_>, errors: &mut Errors) {
    if item.groups.is_empty() {
        errors.at(item.ident.span(), "no value of this enum could be read; add a variant");
    }
    let own = &item.attrs;
    let (untagged, numbered) = (own.untagged.is_some(), own.numbered.is_some());
    let tag_is_among_fields = own.tag.is_some() && own.content.is_none();
    let any = |layout| item.groups.iter().any(|group| group.layout == layout);
    let has_no_fields = item.groups.iter().all(|group| group.layout == Layout::Unit);
    let useless = [
        (
            Word::IgnoreCase,
            untagged && !any(Layout::Unit),
            "no variant of this untagged enum is written as its name",
        ),
        (Word::AllowUnknown, !tag_is_among_fields && !any(Layout::Named), "no variant has named fields"),
        (Word::Lenient, item.fields().next().is_none(), "no variant has fields"),
        (Word::Content, own.tag.is_some() && has_no_fields, "no variant has fields"),
    ];
    for (word, _, reason) in useless.into_iter().filter(|(_, is_useless, _)| *is_useless) {
        refuse_useless(own, word, reason, errors);
    }
    adjacent_keys(own, errors);
    for second in item.groups.iter().filter_map(|group| group.variant.as_ref()?.attrs.tick.as_ref()).skip(1) {
        errors.at(second.span, "only one variant can be the tick");
    }

    let (mut names, mut has_default) = (Keys::new("variant", own.ignore_case.is_some()), false);
    for (group, variant) in item.groups.iter().filter_map(|group| Some((group, group.variant.as_ref()?))) {
        attrs(&variant.attrs, errors);
        names.claim(&variant.name, &variant.attrs, errors);
        if tag_is_among_fields && group.layout == Layout::Tuple {
            let advice = "give this variant named fields or one struct, or the enum a `content` key";
            errors.at(variant.ident.span(), format!("a tag needs keys to stand beside; {advice}"));
        }
        if numbered && group.layout != Layout::Unit {
            errors.at(
                variant.ident.span(),
                "a `numbered` enum is written as one number; remove this variant's fields",
            );
        }
        if numbered || (untagged && group.layout != Layout::Unit) {
            let sort = if numbered { "a numbered" } else { "an untagged" };
            let reason = format!("this variant of {sort} enum is not read by name");
            refuse_useless(&variant.attrs, Word::Alias, &reason, errors);
        }
        match &variant.attrs.default {
            Some(_) if own.tag.is_none() => {
                refuse_useless(
                    &variant.attrs,
                    Word::Default,
                    "only an enum with a `tag` can lack one",
                    errors,
                );
            }
            Some(default) if default.value.0.is_some() => {
                errors.at(default.span, "on a variant, `default` takes no value");
            }
            Some(default) if has_default => errors.at(default.span, "only one variant can be the default"),
            default => has_default |= default.is_some(),
        }
    }
}

fn adjacent_keys(attrs: &Attrs, errors: &mut Errors) {
    match (&attrs.tag, &attrs.content) {
        (None, Some(content)) => {
            errors.at(content.span, "`content` stands beside a tag; add `tag = \"type\"`")
        }
        (Some(tag), Some(content))
            if is_same_key(&tag.value.value(), &content.value.value(), attrs.ignore_case.is_some()) =>
        {
            errors.at(content.value.span(), "the tag has this key already; rename one of them");
        }
        _ => {}
    }
}

fn is_same_key(a: &str, b: &str, any_case: bool) -> bool {
    a == b || (any_case && a.eq_ignore_ascii_case(b))
}

/// Refuses the attribute `word`, if it is given, because it would have no effect.
fn refuse_useless(attrs: &Attrs, word: Word, reason: &str, errors: &mut Errors) {
    if let Some(span) = attrs.span_of(word) {
        errors.at(span, format!("`{word}` would do nothing: {reason}; remove it"));
    }
}

/// Refuses the attributes of a struct or a variant that would change none of its fields.
fn useless_on_group(item: &Item<'_>, group: &Group<'_>, errors: &mut Errors) {
    let attrs = group.attrs(item);
    if group.declared().next().is_none() {
        let has_own_tag = attrs.tag.is_some();
        for word in [Word::Positional, Word::IgnoreCase, Word::Lenient, Word::RenameAll] {
            if !(has_own_tag && word == Word::IgnoreCase) {
                refuse_useless(attrs, word, "there is no field to read", errors);
            }
        }
    } else if group.keyed().all(|(_, field)| field.attrs.rename.is_some()) {
        refuse_useless(
            attrs,
            Word::RenameAll,
            "it reaches neither a renamed field nor those of a parent",
            errors,
        );
    }
    let has_a_value = |field: &Field<'_>| field.attrs.required.is_some() || field.attrs.default.is_some();
    if !item.is_enum && group.fields.iter().all(has_a_value) {
        refuse_useless(attrs, Word::Default, "every field is required or has a default of its own", errors);
    }
    let mut rests = group.declared().filter_map(|field| field.attrs.rest.as_ref());
    if rests.next().is_some() && attrs.allow_unknown.as_ref().is_some_and(|allowed| allowed.value.0.is_none())
    {
        refuse_useless(attrs, Word::AllowUnknown, "the `rest` field takes every other key", errors);
    }
    rests.for_each(|second| errors.at(second.span, "only one field can take the rest of the keys"));
}

fn fields(item: &Item<'_>, group: &Group<'_>, errors: &mut Errors) {
    if let Some(transparent) = item.attrs.transparent.as_ref().filter(|_| group.declared().count() != 1) {
        return errors.at(transparent.span, "`transparent` needs exactly one field that is not skipped");
    }
    useless_on_group(item, group, errors);
    for field in &group.fields {
        attrs(&field.attrs, errors);
        placement(item, group, field, errors);
    }
    let any_case = group.attrs(item).ignore_case.is_some();
    let mut keys = Keys::new("field", any_case);
    let tag = item.attrs.tag.as_ref().filter(|_| item.attrs.content.is_none()).map(|tag| tag.value.value());
    let owner = if item.is_enum { "enum" } else { "struct" };
    for (_, field) in group.keyed().filter(|_| group.layout == Layout::Named) {
        keys.claim(&field.key, &field.attrs, errors);
        for (key, span) in spellings(&field.key, &field.attrs) {
            if tag
                .as_ref()
                .is_some_and(|tag| is_same_key(tag, &key, any_case || item.attrs.ignore_case.is_some()))
            {
                let message = format!("`{key}` is the {owner}'s tag, so it cannot be a field's key too");
                errors.at(span, format!("{message}; rename one of them"));
            }
        }
    }
    for allowed in group.attrs(item).allow_unknown.iter().flat_map(|attr| &attr.value.0).flatten() {
        if keys.has(&allowed.value()) {
            errors.at(allowed.span(), "a field has this key, so it is not unknown; remove it here");
        }
    }
}

/// Refuses the attributes that have no effect where this field stands, such as `rename` in a `transparent` struct.
fn placement(item: &Item<'_>, group: &Group<'_>, field: &Field<'_>, errors: &mut Errors) {
    const OF_KEYS: &[Word] = &[
        Word::Alias,
        Word::Default,
        Word::Flatten,
        Word::Name,
        Word::Rename,
        Word::Rest,
        Word::Skip,
        Word::Writable,
    ];
    let skipped = field.attrs.skip.is_some();
    if let Some(annotation) = field.attrs.annotations.first().filter(|_| skipped) {
        errors.at(annotation.span, "no backend sees a skipped field, or its annotations; remove one of them");
    }
    let (is_allowed, reason): (fn(&Word) -> bool, _) = match group.layout {
        _ if skipped && (!item.is_enum || matches!(group.layout, Layout::Named | Layout::Tuple)) => return,
        Layout::Newtype => (
            |word| !OF_KEYS.contains(word),
            "this one field is the whole value, so it has no key and is never absent",
        ),
        Layout::TaggedStruct => {
            (|word| *word == Word::Checksum, "this struct's own fields stand beside the tag")
        }
        Layout::Text => (
            |word| matches!(word, Word::Checksum | Word::With),
            "the struct is read from one string, not field by field",
        ),
        _ => return,
    };
    for (word, span) in field.attrs.written.iter().filter(|(word, _)| !is_allowed(word)) {
        errors.at(*span, format!("`{word}` cannot stand here: {reason}; remove it"));
    }
}

fn spellings<'a>(key: &'a WrittenName, attrs: &'a Attrs) -> impl Iterator<Item = (String, Span)> + 'a {
    [(key.text.clone(), key.span)]
        .into_iter()
        .chain(attrs.aliases().iter().map(|alias| (alias.value(), alias.span())))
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

    fn folded(&self, name: &str) -> String {
        if self.any_case { name.to_ascii_lowercase() } else { name.into() }
    }

    fn has(&self, name: &str) -> bool {
        self.taken.contains(&self.folded(name))
    }

    fn claim(&mut self, key: &WrittenName, attrs: &Attrs, errors: &mut Errors) {
        for (name, span) in spellings(key, attrs) {
            if !self.taken.insert(self.folded(&name)) {
                let case = if self.any_case { ", ignoring case" } else { "" };
                errors.at(span, format!("`{name}` already names a {}{case}; rename one of them", self.owner));
            }
        }
    }
}
