//! A recursive descent over Lua 5.4 and 5.5. Lua has accepted the source already, so this gives `None` for anything else.

use std::collections::HashMap;
use std::ops::Range;

use super::{Assignment, Class, Constructor, FieldKey, Form, Operand, Survey, Target, Token, tokens};

/// Lua itself stops at 200 levels.
const DEEPEST: usize = 420;
const UNARY: [&str; 4] = ["not", "-", "#", "~"];
const BINARY: [&str; 21] = [
    "..", "+", "-", "*", "/", "==", "~=", "and", "or", "<", ">", "<=", ">=", "//", "%", "^", "&", "|", "~",
    "<<", ">>",
];

type Fields = Vec<(FieldKey, Range<usize>)>;

/// Surveys a whole script.
pub(crate) fn survey<'a>(tokens: &[Token<'a>]) -> Option<Survey<'a>> {
    let mut parser = Parser::new(tokens);
    parser.block()?;
    (parser.at == tokens.len()).then_some(parser.survey)
}

/// The fields of the constructor that `source` is, with their spans.
pub(crate) fn fields_of(source: &str) -> Option<Fields> {
    let (tokens, mut fields) = (tokens(source).collect::<Vec<_>>(), Vec::new());
    Parser::new(&tokens).constructor(false, Some(&mut fields))?;
    Some(fields)
}

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
    at: usize,
    depth: usize,
    open_constructors: usize,
    /// The names in scope, in the order of their declaration.
    declared: Vec<&'a str>,
    /// For each name, whether each of its declarations is local. Lua 5.5 can declare a global.
    is_local: HashMap<&'a str, Vec<bool>>,
    survey: Survey<'a>,
}

impl<'t, 'a> Parser<'t, 'a> {
    fn new(tokens: &'t [Token<'a>]) -> Self {
        let (declared, is_local) = (Vec::new(), HashMap::from([("_ENV", vec![true])]));
        Self { tokens, at: 0, depth: 0, open_constructors: 0, declared, is_local, survey: Survey::default() }
    }

    /// The text of a token further on, or `""` past the end.
    fn ahead(&self, count: usize) -> &'a str {
        self.tokens.get(self.at + count).map_or("", |token| token.text)
    }

    fn class_ahead(&self, count: usize) -> Option<Class> {
        self.tokens.get(self.at + count).map(|token| token.class)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_there = self.ahead(0) == text;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.take(text).then_some(())
    }

    fn name(&mut self) -> Option<&'a str> {
        let token = self.tokens.get(self.at).filter(|token| token.class == Class::Name)?;
        self.at += 1;
        Some(token.text)
    }

    /// From the token `first` to the one that was taken last.
    fn span_from(&self, first: usize) -> Range<usize> {
        self.tokens[first].span.start..self.tokens[self.at - 1].span.end
    }

    fn operand(&self, first: usize, form: Form<'a>) -> Operand<'a> {
        Operand { span: self.span_from(first), form }
    }

    fn declare(&mut self, name: &'a str, is_local: bool) {
        self.declared.push(name);
        self.is_local.entry(name).or_default().push(is_local);
    }

    fn variable(&self, name: &'a str) -> Form<'a> {
        match self.is_local.get(name).and_then(|declarations| declarations.last()) {
            Some(true) => Form::Local(name),
            _ => Form::Names("_ENV", vec![name]),
        }
    }

    /// Parses one level further in, where declarations end with the level.
    fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let outer = self.declared.len();
        self.depth += 1;
        let result = (self.depth < DEEPEST).then(|| parse(self))?;
        self.depth -= 1;
        for name in self.declared.drain(outer..) {
            self.is_local.get_mut(name)?.pop();
        }
        result
    }

    fn ends_block(&self) -> bool {
        matches!(self.ahead(0), "" | "end" | "else" | "elseif" | "until")
    }

    fn block(&mut self) -> Option<()> {
        while !self.ends_block() {
            self.statement()?;
        }
        Some(())
    }

    /// `do .. end`, with a loop's variables in scope.
    fn body(&mut self, variables: Vec<&'a str>) -> Option<()> {
        self.expect("do")?;
        self.nested(|parser| {
            variables.into_iter().for_each(|name| parser.declare(name, true));
            parser.block()
        })?;
        self.expect("end")
    }

    fn statement(&mut self) -> Option<()> {
        let (first, word) = (self.at, self.ahead(0));
        let declares_globals = word == "global"
            && (self.class_ahead(1) == Some(Class::Name) || matches!(self.ahead(1), "<" | "*" | "function"));
        if word == "do" {
            return self.body(Vec::new());
        } else if word == "(" || self.class_ahead(0)? == Class::Name && !declares_globals {
            return self.assignment_or_call();
        }
        self.at += 1;
        match word {
            ";" | "break" => Some(()),
            "goto" => self.name().map(drop),
            "::" => self.name().and_then(|_| self.expect("::")),
            "return" if self.ends_block() || self.ahead(0) == ";" => Some(()),
            "return" => self.expressions(),
            "while" => self.expression().and_then(|_| self.body(Vec::new())),
            "repeat" => self.nested(|parser| {
                parser.block()?;
                parser.expect("until")?;
                parser.expression().map(drop)
            }),
            "if" => self.branches(),
            "for" => {
                let variables = self.declared_names()?;
                self.expect("=").or_else(|| self.expect("in"))?;
                self.expressions()?;
                self.body(variables)
            }
            "function" => self.function_statement(first),
            "local" | "global" => self.declaration(word == "local"),
            _ => None,
        }
    }

    fn branches(&mut self) -> Option<()> {
        loop {
            self.expression()?;
            self.expect("then")?;
            self.nested(Self::block)?;
            if !self.take("elseif") {
                break;
            }
        }
        if self.take("else") {
            self.nested(Self::block)?;
        }
        self.expect("end")
    }

    /// Passes over a `<const>` or a `<close>`.
    fn attribute(&mut self) {
        self.at += if self.ahead(0) == "<" { 3 } else { 0 };
    }

    fn declared_names(&mut self) -> Option<Vec<&'a str>> {
        let mut names = Vec::new();
        while names.is_empty() || self.take(",") {
            names.push(self.name()?);
            self.attribute();
        }
        Some(names)
    }

    fn declaration(&mut self, is_local: bool) -> Option<()> {
        if self.take("function") {
            let name = self.name()?;
            self.declare(name, is_local);
            self.survey.globals_written.extend((!is_local).then_some(name));
            return self.function_body(false);
        }
        self.attribute();
        if self.take("*") {
            return Some(());
        }
        let names = self.declared_names()?;
        if self.take("=") {
            self.expressions()?;
            self.survey.globals_written.extend(names.iter().filter(|_| !is_local));
        }
        names.into_iter().for_each(|name| self.declare(name, is_local));
        Some(())
    }

    fn function_body(&mut self, is_method: bool) -> Option<()> {
        self.expect("(")?;
        self.nested(|parser| {
            if is_method {
                parser.declare("self", true);
            }
            while !parser.take(")") {
                if !parser.take(",") && !parser.take("...") {
                    let name = parser.name()?;
                    parser.declare(name, true);
                }
            }
            parser.block()
        })?;
        self.expect("end")
    }

    fn function_statement(&mut self, first: usize) -> Option<()> {
        let root = self.name()?;
        let (variable, mut names) = match self.variable(root) {
            Form::Names(variable, names) => (variable, names),
            _ => (root, Vec::new()),
        };
        match (self.ahead(0), &names[..]) {
            (_, []) => {}
            ("(", _) => self.survey.globals_written.push(root),
            _ => self.survey.globals_read.push((root, self.span_from(first + 1))),
        }
        let mut is_method = false;
        while matches!(self.ahead(0), "." | ":") {
            is_method = self.ahead(0) == ":";
            self.at += 1;
            names.push(self.name()?);
        }
        let target = names.pop().map(|key| Target {
            span: self.span_from(first),
            table: self.operand(first, Form::Names(variable, names)),
            key: self.operand(first, Form::Name(key)),
        });
        self.function_body(is_method)?;
        let span = self.span_from(first);
        self.survey.assignments.extend(target.map(|target| Assignment { span, targets: vec![target] }));
        Some(())
    }

    fn assignment_or_call(&mut self) -> Option<()> {
        let first = self.at;
        let mut targets = Vec::new();
        loop {
            let Operand { span, form } = self.suffixed()?;
            match form {
                Form::Call => {
                    self.survey.bracketed_calls.extend((self.tokens[first].text == "(").then_some(span));
                    return Some(());
                }
                Form::Index(parts) => {
                    let [table, key] = *parts;
                    targets.push(Target { span, table, key });
                }
                Form::Names(variable, names) => {
                    let (name, _) = self.survey.globals_read.pop()?;
                    self.survey.globals_written.push(name);
                    let [table, key] = [Form::Local(variable), Form::Name(names.first()?)]
                        .map(|form| Operand { span: span.clone(), form });
                    targets.push(Target { span, table, key });
                }
                _ => {}
            }
            if !self.take(",") {
                break;
            }
        }
        self.expect("=")?;
        let is_constructor = self.ahead(0) == "{";
        self.expressions()?;
        let span = self.span_from(first);
        if let [only] = &mut targets[..]
            && is_constructor
        {
            only.span.end = span.end;
        }
        self.survey.assignments.extend((!targets.is_empty()).then_some(Assignment { span, targets }));
        Some(())
    }

    fn expressions(&mut self) -> Option<()> {
        self.expression()?;
        while self.take(",") {
            self.expression()?;
        }
        Some(())
    }

    /// Precedence does not matter here, so the operands are read in a row.
    fn expression(&mut self) -> Option<Operand<'a>> {
        let first = self.at;
        loop {
            while UNARY.contains(&self.ahead(0)) {
                self.at += 1;
            }
            let is_alone = self.at == first;
            let form = self.simple()?;
            if matches!(self.ahead(0), "," | "}") || !BINARY.contains(&self.ahead(0)) {
                return Some(self.operand(first, if is_alone { form } else { Form::Other }));
            }
            self.at += 1;
        }
    }

    fn simple(&mut self) -> Option<Form<'a>> {
        match (self.class_ahead(0)?, self.ahead(0)) {
            (Class::Text | Class::Number, literal) => {
                self.at += 1;
                return Some(Form::Literal(literal));
            }
            (_, "nil" | "true" | "false" | "...") => self.at += 1,
            (_, "{") => self.constructor(self.at > 0 && self.tokens[self.at - 1].text == "return", None)?,
            (_, "function") => {
                self.at += 1;
                self.function_body(false)?;
            }
            _ => return self.suffixed().map(|operand| operand.form),
        }
        Some(Form::Other)
    }

    /// A variable or an expression in brackets, with any fields and calls after it.
    fn suffixed(&mut self) -> Option<Operand<'a>> {
        let first = self.at;
        let mut form = if self.take("(") {
            let inner = self.nested(Self::expression)?;
            self.expect(")")?;
            inner.form
        } else {
            let name = self.name()?;
            let form = self.variable(name);
            if !matches!(form, Form::Local(_)) {
                self.survey.globals_read.push((name, self.span_from(first)));
            }
            form
        };
        loop {
            let mut table = self.operand(first, form);
            let key = if self.take(".") {
                let name = self.name()?;
                self.operand(self.at - 1, Form::Name(name))
            } else if self.take("[") {
                let key = self.nested(Self::expression)?;
                self.expect("]")?;
                key
            } else if self.arguments()? {
                form = Form::Call;
                continue;
            } else {
                return Some(table);
            };
            // Only the last two keys matter, and dropping a long chain would recurse without bound.
            if let Form::Index(parts) = &mut table.form {
                parts[0].form = Form::Other;
            }
            form = Form::Index(Box::new([table, key]));
        }
    }

    /// Takes a call's arguments, with any method's name before them, and says whether there were any.
    fn arguments(&mut self) -> Option<bool> {
        if self.take(":") {
            self.name()?;
        }
        if self.class_ahead(0) == Some(Class::Text) {
            self.at += 1;
        } else if self.ahead(0) == "{" {
            self.constructor(true, None)?;
        } else if !self.take("(") {
            return Some(false);
        } else if !self.take(")") {
            self.nested(Self::expressions)?;
            self.expect(")")?;
        }
        Some(true)
    }

    fn constructor(&mut self, is_argument_or_result: bool, mut fields: Option<&mut Fields>) -> Option<()> {
        let (first, mut items) = (self.at, 0);
        self.expect("{")?;
        self.open_constructors += 1;
        while !self.take("}") {
            let start = self.at;
            let key = self.nested(Self::field)?;
            if let Some(fields) = &mut fields {
                items += i64::from(key.is_none());
                let key = key.map_or(Some(FieldKey::Index(items)), literal_key);
                fields.extend(key.map(|key| (key, self.span_from(start))));
            }
            _ = self.take(",") || self.take(";");
        }
        self.open_constructors -= 1;
        let (span, depth) = (self.span_from(first), self.open_constructors);
        self.survey.constructors.push(Constructor { span, is_argument_or_result, depth });
        Some(())
    }

    /// Takes one field, and gives its key unless it is an item of the list.
    fn field(&mut self) -> Option<Option<Form<'a>>> {
        let key = if self.take("[") {
            let key = self.expression()?.form;
            self.expect("]")?;
            Some(key)
        } else if self.ahead(1) == "=" {
            Some(Form::Name(self.name()?))
        } else {
            None
        };
        self.at += usize::from(key.is_some());
        self.expression()?;
        Some(key)
    }
}

fn literal_key(key: Form<'_>) -> Option<FieldKey> {
    match key {
        Form::Name(name) => Some(FieldKey::Name(name.into())),
        Form::Literal(text) if text.starts_with(['"', '\'']) => {
            text.get(1..text.len() - 1).map(|name| FieldKey::Name(name.into()))
        }
        Form::Literal(number) => number.parse().ok().map(FieldKey::Index),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_has_its_own_span() {
        let source = "{a = 1, f(2, 3); ['b c'] = {4}, [7] = 5, [k] = 6, b,}";
        let fields: Vec<_> =
            fields_of(source).unwrap().into_iter().map(|(key, span)| (key, &source[span])).collect();
        assert_eq!(
            fields,
            [
                (FieldKey::Name("a".into()), "a = 1"),
                (FieldKey::Index(1), "f(2, 3)"),
                (FieldKey::Name("b c".into()), "['b c'] = {4}"),
                (FieldKey::Index(7), "[7] = 5"),
                (FieldKey::Index(2), "b"),
            ]
        );
    }

    #[test]
    fn a_name_is_global_outside_the_scope_of_its_declaration() {
        let source = "local a = a do local b end c, d.e = b, a for f in f do g = f end
                      repeat local h until h function i.j:k(l) return self, l, m end function n() end";
        let tokens: Vec<_> = tokens(source).collect();
        let survey = survey(&tokens).unwrap();
        let read: Vec<_> = survey.globals_read.iter().map(|(name, _)| *name).collect();
        assert_eq!((read, survey.globals_written), (vec!["a", "d", "b", "f", "i", "m"], vec!["c", "g", "n"]));
    }

    #[test]
    fn text_that_is_not_lua_gives_nothing() {
        for source in ["{", "{a = }", "{[1}", "{function(", "{(((", &"{".repeat(100_000), "{a.}", "{'"] {
            assert!(fields_of(source).is_none(), "{source}");
        }
    }
}
