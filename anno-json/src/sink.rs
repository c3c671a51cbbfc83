use anno_core::Segment;
use anno_core::shape::Field;
use anno_core::visit::Int;
use anno_core::write::Sink;

use crate::text::plain_len;

pub(crate) struct JsonSink {
    json: String,
    /// Whether the innermost table has no entry yet.
    is_empty: bool,
    /// The depth, if the output is indented.
    indent: Option<usize>,
}

impl JsonSink {
    pub(crate) fn new(pretty: bool) -> Self {
        Self { json: String::with_capacity(128), is_empty: true, indent: pretty.then_some(0) }
    }

    pub(crate) fn finish(self) -> String {
        self.json
    }

    #[inline(never)]
    fn new_line(&mut self) {
        self.json.push('\n');
        self.json.extend(std::iter::repeat_n("  ", self.indent.unwrap_or(0)));
    }

    #[inline]
    fn begin(&mut self, bracket: char) {
        self.json.push(bracket);
        self.is_empty = true;
        self.indent = self.indent.map(|depth| depth + 1);
    }

    #[inline]
    fn end(&mut self, bracket: char) {
        if let Some(depth) = &mut self.indent {
            *depth -= 1;
            if !self.is_empty {
                self.new_line();
            }
        }
        self.json.push(bracket);
        self.is_empty = false;
    }

    #[inline]
    fn colon(&mut self) {
        self.json.push_str(if self.indent.is_some() { ": " } else { ":" });
    }
}

impl Sink for JsonSink {
    const HAS_INFINITY: bool = false;

    #[inline]
    fn null(&mut self) {
        self.json.push_str("null");
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        if value { self.json.push_str("true") } else { self.json.push_str("false") }
    }

    #[inline]
    fn int(&mut self, value: Int) -> Result<(), String> {
        match value.to_i64() {
            Some(value) => self.json.push_str(itoa::Buffer::new().format(value)),
            None => self.json.push_str(&value.to_string()),
        }
        Ok(())
    }

    fn f32(&mut self, value: f32) {
        self.json.push_str(zmij::Buffer::new().format_finite(value));
    }

    fn f64(&mut self, value: f64) {
        self.json.push_str(zmij::Buffer::new().format_finite(value));
    }

    fn str(&mut self, value: &str) {
        if plain_len(value.as_bytes()) == value.len() {
            self.json.push('"');
            self.json.push_str(value);
            self.json.push('"');
        } else {
            self.json.push_str(&serde_json::to_string(value).expect("any string can be escaped"));
        }
    }

    #[inline]
    fn begin_list(&mut self) {
        self.begin('[');
    }

    #[inline]
    fn item(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.json.push(',');
        }
        if self.indent.is_some() {
            self.new_line();
        }
    }

    #[inline]
    fn end_list(&mut self) {
        self.end(']');
    }

    #[inline]
    fn begin_map(&mut self) {
        self.begin('{');
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        self.item();
        match key {
            Segment::Name(name) => self.str(name),
            Segment::Index(index) => self.str(itoa::Buffer::new().format(index)),
        }
        self.colon();
        Ok(())
    }

    #[inline]
    fn field(&mut self, field: &'static Field) -> Result<(), String> {
        if !field.has_plain_key() || self.indent.is_some() {
            return self.key(Segment::Name(field.key()));
        }
        if std::mem::take(&mut self.is_empty) {
            self.json.push('"')
        } else {
            self.json.push_str(",\"")
        }
        self.json.push_str(field.key());
        self.json.push_str("\":");
        Ok(())
    }

    #[inline]
    fn end_map(&mut self) {
        self.end('}');
    }
}
