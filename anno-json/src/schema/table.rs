//! Schemas for structs, tuples and variants.

use anno_core::Value;
use anno_core::outline::{Entry, Syntax, Table};

use super::keys::{in_any_case, word};
use super::{Generator, Object, any_of, list, object, object_or_empty};

/// The keys that people and editors add to JSON, which has no comments of its own.
pub(super) const COMMENT: &str = r"^(//|\$schema$)";

impl Generator<'_> {
    pub(super) fn table(&mut self, table: &Table) -> Object {
        let fields = || table.entries.iter().filter(|entry| entry.field.is_some());
        let needed =
            fields().zip(1_u64..).filter(|(entry, _)| entry.is_required).last().map_or(0, |(_, count)| count);
        let needs_a_key = table.entries.iter().any(|entry| entry.field.is_none() && entry.is_required);
        let by_position = (table.by_position && !needs_a_key).then(|| {
            let items: Vec<_> = fields().map(|entry| self.entry(entry)).collect();
            // Taplo does not know `prefixItems`, so it would take `"items": false` to forbid every item.
            object("type", "array")
                .with("maxItems", items.len() as u64)
                .with_some("prefixItems", (!items.is_empty()).then(|| list(items)))
                .with("minItems", needed)
        });
        let outside = if needed == 0 && !needs_a_key && by_position.is_none() {
            object_or_empty()
        } else {
            object("type", "object")
        };
        let by_key = match table.by_key {
            true => Some(self.by_key(table, outside)),
            false => (needed == 0).then(only_comments),
        };
        any_of(by_key.into_iter().chain(by_position))
    }

    pub(super) fn by_key(&mut self, table: &Table, outside: Object) -> Object {
        let (mut properties, mut patterns) = (Object::default(), object(COMMENT, true));
        let (mut required, mut conditions) = (Vec::new(), Vec::new());
        for entry in &table.entries {
            let (names, mut schema) = (&entry.names, self.entry(entry));
            if names.ignores_case {
                patterns = patterns.with(&in_any_case(names), schema.clone());
                // The key stays for editors to offer. Checking it twice at each level would be exponential.
                schema.0.retain(|keyword, _| ["description", "default"].contains(&keyword.as_str()));
            }
            properties = names.all().fold(properties, |all, name| all.with(name, schema.clone()));

            let has = |name| object("required", list([name]));
            let each = || list(names.all().map(has));
            match (entry.is_required, names.aliases.is_empty(), names.ignores_case) {
                (true, _, true) => {
                    let others = object("not", object("pattern", in_any_case(names)));
                    conditions.push(object("not", object("propertyNames", others)));
                }
                (true, true, false) => required.push(names.written),
                (true, false, false) => conditions.push(object("oneOf", each())),
                (false, ..) => {}
            }
            if !names.aliases.is_empty() && (names.ignores_case || !entry.is_required) {
                let alone =
                    names.all().fold(Object::default(), |all, name| all.with(name, object("oneOf", each())));
                conditions.push(object("dependentSchemas", alone));
            }
        }
        for allowed in &table.allowed_keys {
            properties = properties.with(allowed.written, true);
            patterns = patterns.with_some(&in_any_case(allowed), allowed.ignores_case.then_some(true));
        }
        let outside = match table.rest.as_deref().map(|rest| rest.syntax.unbounded()) {
            Some(Syntax::Map { key, value, .. }) => {
                let known = properties.0.keys().map(|key| object("const", key.as_str()));
                let known = known.chain(patterns.0.keys().map(|pattern| object("pattern", pattern.as_str())));
                let names = self.key(key, &mut Vec::new()).map(|free| any_of(known.chain([free])));
                outside.with("additionalProperties", self.schema(value)).with_some("propertyNames", names)
            }
            _ => outside.with("additionalProperties", table.allows_unknown),
        };
        outside
            .with("properties", properties)
            .with("patternProperties", patterns)
            .with_some("required", (!required.is_empty()).then(|| list(required)))
            .with_some("allOf", (!conditions.is_empty()).then(|| list(conditions)))
    }

    fn entry(&mut self, entry: &Entry) -> Object {
        let mut remarks = entry.remarks(Some(&self.kinds));
        remarks.extend(entry.is_omitted().then(|| "Not in the checksum.".into()));
        let schema = self.schema(&entry.syntax).described(entry.docs(), remarks);
        schema.with_some("default", entry.default_value().map(with_infinity_spelt))
    }
}

fn only_comments() -> Object {
    object("type", "object").with("propertyNames", object("pattern", COMMENT))
}

/// Where the other variants are `{"Name": ..}`, a unit variant is also read as `{"Name": {}}`.
pub(super) fn unit_variants_as_keys(variants: &Syntax) -> Option<Object> {
    let Syntax::Variants(variants) = variants else { return None };
    let units = variants.iter().filter_map(|(variant, syntax)| match syntax {
        Syntax::Word(names) => Some((word(names), variant.fields().allows_unknown())),
        _ => None,
    });
    let (names, open): (Vec<_>, Vec<_>) = units.unzip();
    let content = object_or_empty()
        .with_some("propertyNames", (!open.contains(&true)).then(|| object("pattern", COMMENT)));
    (!names.is_empty()).then(|| {
        object("type", "object")
            .with("propertyNames", any_of(names))
            .with("minProperties", 1)
            .with("maxProperties", 1)
            .with("additionalProperties", content)
    })
}

fn with_infinity_spelt(value: Value) -> Value {
    match value {
        Value::Float(f64::INFINITY) => "Infinity".into(),
        Value::Float(f64::NEG_INFINITY) => "-Infinity".into(),
        Value::List(items) => list(items.into_iter().map(with_infinity_spelt)),
        Value::Map(entries) => {
            Value::Map(entries.into_iter().map(|(key, value)| (key, with_infinity_spelt(value))).collect())
        }
        other => other,
    }
}
