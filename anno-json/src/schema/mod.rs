//! Generates a JSON Schema from the [`Outline`] of a type.

mod content;
mod keys;
mod number;
mod table;

use std::collections::BTreeMap;

use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::shape::{Kind, Shape, Tagging};
use anno_core::value::Key;
use anno_core::{Options, Value};
pub use content::{ContentKeys, content_schema};

/// A JSON Schema (draft 2020-12) that accepts what [`from_str`](crate::from_str) accepts.
///
/// `docs/tooling.md` lists the few rules that a schema cannot say, such as `validate` functions.
///
/// ```
/// use anno::Reflect;
///
/// #[derive(Reflect)]
/// struct Item {
///     #[anno(range = 1..=500)]
///     stack_size: u16,
/// }
///
/// assert!(anno::json::schema(Item::SHAPE).contains(r#""maximum": 500"#));
/// ```
pub fn schema(shape: &'static Shape) -> String {
    let outline = &Outline::of(shape);
    let mut generator = Generator::new(outline);
    let root = generator.schema(outline.root());
    document(generator, root, Object::default())
}

/// The text of a schema, with a definition for each named type that `root` and `definitions` lead to.
fn document(mut generator: Generator<'_>, root: Object, mut definitions: Object) -> String {
    let outline = generator.outline;
    while let Some(index) = generator.wanted.pop() {
        let named = &outline.types()[index];
        if !definitions.0.contains_key(named.name.as_str()) {
            let mut schema = generator.schema(&named.syntax);
            if let Kind::Enum(choices) = named.shape.kind()
                && choices.tagging() == Tagging::ByName
            {
                schema = any_of([schema].into_iter().chain(table::unit_variants_as_keys(&named.syntax)));
            }
            let remarks = named.remarks(Some(&generator.kinds));
            definitions = definitions.with(&named.name, schema.described(named.docs(), remarks));
        }
    }
    let root =
        root.with("$schema", "https://json-schema.org/draft/2020-12/schema").with("$defs", definitions);
    crate::to_string_pretty_with(&Value::from(root), &Options::new().max_depth(usize::MAX))
        .expect("a schema holds no NaN")
}

/// A JSON object that is being built.
#[derive(Clone, Default)]
struct Object(BTreeMap<Key, Value>);

impl Object {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    fn with_some(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |object, value| object.with(key, value))
    }

    fn described(self, docs: &str, remarks: Vec<String>) -> Self {
        let text = format!("{docs}\n\n{}", remarks.join(" "));
        self.with_some("description", Some(text.trim()).filter(|text| !text.is_empty()))
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        object.0.into()
    }
}

fn object(key: &str, value: impl Into<Value>) -> Object {
    Object::default().with(key, value)
}

fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

fn any_of(ways: impl IntoIterator<Item = Object>) -> Object {
    match <[Object; 1]>::try_from(Vec::from_iter(ways)) {
        Ok([only]) => only,
        Err(ways) if ways.is_empty() => object("not", Object::default()),
        Err(ways) => object("anyOf", list(ways)),
    }
}

// Lua has one empty table, so the reader takes `{}` and `[]` for each other in JSON too.
fn array_or_empty() -> Object {
    object("type", list(["array", "object"])).with("maxProperties", 0)
}

fn object_or_empty() -> Object {
    object("type", list(["object", "array"])).with("maxItems", 0)
}

struct Generator<'a> {
    outline: &'a Outline,
    kinds: Vec<KindOutline<'a>>,
    /// The named types that have been referred to.
    wanted: Vec<usize>,
}

impl<'a> Generator<'a> {
    fn new(outline: &'a Outline) -> Self {
        Self { outline, kinds: outline.kinds(), wanted: Vec::new() }
    }

    fn schema(&mut self, syntax: &Syntax) -> Object {
        let string = object("type", "string");
        match syntax {
            Syntax::Bool => object("type", "boolean"),
            Syntax::Integer { min, max, .. } => {
                object("type", "integer").with("minimum", *min).with_some("maximum", *max)
            }
            Syntax::Float { is_single, range, .. } => number::float(*is_single, range.as_ref()),
            Syntax::Number(number) => object("const", *number),
            Syntax::Fraction { min, max, .. } => number::fraction(*min, *max),
            Syntax::Bounded { inner, min, max, .. } => {
                let counted: &[&str] =
                    if let Syntax::String = **inner { &["Length"] } else { &["Items", "Properties"] };
                let bounds = counted.iter().fold(Object::default(), |bounds, what| {
                    (bounds.with(&format!("min{what}"), *min as u64))
                        .with_some(&format!("max{what}"), max.map(|max| max as u64))
                });
                object("allOf", list([self.schema(inner), bounds]))
            }
            Syntax::Digits { is_integer, .. } => string.with("pattern", number::digits(*is_integer)),
            Syntax::Char => string.with("minLength", 1).with("maxLength", 1),
            Syntax::String | Syntax::Ref(_) => string,
            Syntax::Entity => string.with("pattern", "^[0-9]+v[0-9]+$"),
            Syntax::Text { example, pattern, .. } => {
                string.with("examples", list([*example])).with_some("pattern", pattern.as_deref())
            }
            Syntax::Word(names) => keys::word(names),
            Syntax::Flags(flags) => {
                let names = flags.flags().map(|(name, _)| name).filter(|name| !name.is_empty());
                let bits = flags.flags().fold(0, |all, (_, bits)| all | bits);
                any_of([
                    array_or_empty().with("items", object("enum", list(names))),
                    object("type", "integer").with("minimum", 0).with("maximum", bits),
                ])
            }
            Syntax::Nullable(inner) => self.or_null(inner),
            Syntax::List { item, len, is_set, is_sparse, .. } => {
                let fixed = len.map(|len| len as u64);
                let array = if fixed.unwrap_or(0) == 0 { array_or_empty() } else { object("type", "array") };
                array
                    .with("items", if *is_sparse { self.or_null(item) } else { self.schema(item) })
                    .with_some("minItems", fixed)
                    .with_some("maxItems", fixed)
                    .with_some("uniqueItems", (*is_set && !is_sparse).then_some(true))
            }
            Syntax::Map { key, value, .. } => object_or_empty()
                .with_some("propertyNames", self.key(key, &mut Vec::new()))
                .with("additionalProperties", self.schema(value)),
            Syntax::Prototypes { prototype, name_keys, .. } => {
                let prototype = self.schema(prototype);
                let by_name = object_or_empty().with("additionalProperties", prototype.clone());
                let listed =
                    (!name_keys.is_empty()).then(|| object("type", "array").with("items", prototype));
                any_of([by_name].into_iter().chain(listed))
            }
            Syntax::Table(table) => self.table(table),
            Syntax::Either(ways) => any_of(ways.iter().map(|way| self.schema(way))),
            Syntax::Variants(variants) => any_of(variants.iter().map(|(variant, syntax)| {
                self.schema(syntax).described(variant.docs(), syntax.remarks(Some(&self.kinds)))
            })),
            Syntax::Named(index) => {
                self.wanted.push(*index);
                let encode =
                    |byte: u8| if byte.is_ascii() { char::from(byte).into() } else { format!("%{byte:02X}") };
                let name: String = self.outline.types()[*index].name.bytes().map(encode).collect();
                object("$ref", format!("#/$defs/{name}"))
            }
            _ => Object::default(),
        }
    }

    fn or_null(&mut self, syntax: &Syntax) -> Object {
        any_of([self.schema(syntax), object("type", "null")])
    }
}
