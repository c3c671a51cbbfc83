//! The [`Sink`] that writes JSON, compact or indented.

use anno_core::Segment;
use anno_core::shape::Field;
use anno_core::visit::Int;
use anno_core::write::Sink;

use crate::output::Output;

pub(crate) struct JsonSink {
    output: Output,
    /// Whether the innermost table has an entry already.
    needs_comma: bool,
    pretty: bool,
    depth: usize,
}

impl JsonSink {
    pub(crate) fn new(pretty: bool) -> Self {
        Self { output: Output::new(), needs_comma: false, pretty, depth: 0 }
    }

    pub(crate) fn finish(self) -> String {
        self.output.finish()
    }

    #[inline(never)]
    fn new_line(&mut self) {
        self.output.ascii(b"\n");
        (0..self.depth).for_each(|_| self.output.ascii(b"  "));
    }

    #[inline]
    fn begin(&mut self, bracket: u8) {
        self.output.ascii(&[bracket]);
        self.needs_comma = false;
        self.depth += 1;
    }

    #[inline]
    fn end(&mut self, bracket: u8) {
        self.depth -= 1;
        if self.pretty && self.needs_comma {
            self.new_line();
        }
        self.output.ascii(&[bracket]);
        self.needs_comma = true;
    }
}

impl Sink for JsonSink {
    const HAS_INFINITY: bool = false;

    #[inline]
    fn null(&mut self) {
        self.output.ascii(b"null");
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        if value { self.output.ascii(b"true") } else { self.output.ascii(b"false") }
    }

    #[inline(always)]
    fn int(&mut self, value: Int) -> Result<(), String> {
        match value.to_i64() {
            Some(value) => self.output.integer(value),
            None => self.output.raw(&value.to_string()),
        }
        Ok(())
    }

    fn f32(&mut self, value: f32) {
        if !self.output.short_float(value.into(), |short| short as f32 == value) {
            self.output.raw(zmij::Buffer::new().format_finite(value));
        }
    }

    fn f64(&mut self, value: f64) {
        if !self.output.short_float(value, |short| short == value) {
            self.output.raw(zmij::Buffer::new().format_finite(value));
        }
    }

    /// This is valid JSON, and most parsers round it to infinity.
    fn __free_form_infinity(&mut self, is_negative: bool) -> Result<(), String> {
        self.output.raw(if is_negative { "-1e999" } else { "1e999" });
        Ok(())
    }

    fn str(&mut self, value: &str) {
        self.output.string(value);
    }

    #[inline]
    fn begin_list(&mut self) {
        self.begin(b'[');
    }

    #[inline]
    fn item(&mut self) {
        if std::mem::replace(&mut self.needs_comma, true) {
            self.output.ascii(b",");
        }
        if self.pretty {
            self.new_line();
        }
    }

    #[inline]
    fn end_list(&mut self) {
        self.end(b']');
    }

    #[inline]
    fn begin_map(&mut self) {
        self.begin(b'{');
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        self.item();
        match key {
            Segment::Name(name) => self.str(name),
            Segment::Index(index) => self.str(itoa::Buffer::new().format(index)),
        }
        if self.pretty {
            self.output.ascii(b": ")
        } else {
            self.output.ascii(b":")
        }
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, field: &'static Field) -> Result<(), String> {
        let Some(key) = field.plain_key().filter(|_| !self.pretty) else {
            return self.key(Segment::Name(field.key()));
        };
        self.output.plain_key(std::mem::replace(&mut self.needs_comma, true), key, field.key().len());
        Ok(())
    }

    #[inline]
    fn end_map(&mut self) {
        self.end(b'}');
    }
}
