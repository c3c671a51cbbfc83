//! From the `toml` crate's spanned values to the tree that the reading rules walk.

use anno_backend::Lines;
use anno_backend::tree::{Builder, Tree};
use anno_core::__private::words;
use anno_core::read::Token;
use anno_core::{Problem, ProblemKind, Report};
use toml::Spanned;
use toml::de::{DeInteger, DeString, DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::DEEPEST;

/// What is left to add to the tree. A list of these takes the place of recursion.
enum Step<'a> {
    Key(Spanned<DeString<'a>>),
    Value(Spanned<DeValue<'a>>),
    Close,
}

pub(crate) fn document(text: &str) -> Result<Tree, Report> {
    check_nesting(text)?;
    let root = DeTable::parse(text).map_err(|error| syntax_problem(text, &error))?;
    let mut builder = Builder::default();
    let mut steps = vec![Step::Value(Spanned::new(0..0, DeValue::Table(root.into_inner())))];
    while let Some(step) = steps.pop() {
        match step {
            Step::Key(key) => builder.key(Token::Str(key.get_ref()), key.span().start),
            Step::Value(value) => add(value, text, &mut builder, &mut steps),
            Step::Close => builder.close(),
        }
    }
    Ok(builder.finish())
}

/// Limits the depth of brackets and dotted keys together. The parser limits each separately, so dotted keys inside
/// inline tables could nest thousands deep, and dropping such a value overflows the stack.
fn check_nesting(text: &str) -> Result<(), Problem> {
    // Each open bracket with the depth inside it, and the dots of the key since then.
    let (mut open, mut dots) = (Vec::<(TokenKind, usize)>::new(), 0);
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::Comma | TokenKind::Newline => dots = 0,
            TokenKind::RightSquareBracket => {
                _ = open.pop_if(|(kind, _)| *kind == TokenKind::LeftSquareBracket);
            }
            TokenKind::RightCurlyBracket => {
                _ = open.pop_if(|(kind, _)| *kind == TokenKind::LeftCurlyBracket);
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                let depth = open.last().map_or(0, |&(_, depth)| depth) + std::mem::take(&mut dots) + 1;
                if depth > DEEPEST {
                    return Err(too_deep().with_position(Lines::default().locate(text, token.span().start())));
                }
                open.push((token.kind(), depth));
            }
            _ => {}
        }
    }
    Ok(())
}

fn too_deep() -> Problem {
    Problem::new(ProblemKind::Limit, format!("this is nested deeper than TOML's limit of {DEEPEST} levels"))
}

/// Adds a scalar, or opens a table and puts its content on `steps`, last first.
fn add<'a>(value: Spanned<DeValue<'a>>, text: &str, builder: &mut Builder, steps: &mut Vec<Step<'a>>) {
    let span = value.span();
    let mut put = |token: Token<'_>| builder.value(token, span.start);
    match value.into_inner() {
        DeValue::String(string) => put(Token::Str(&string)),
        DeValue::Boolean(value) => put(Token::Bool(value)),
        DeValue::Datetime(_) => put(Token::Str(&text[span.clone()])),
        DeValue::Integer(integer) => put_integer(&integer, put),
        DeValue::Float(float) => put(match float.as_str() {
            "inf" | "+inf" => Token::Float(f64::INFINITY),
            "-inf" => Token::Float(f64::NEG_INFINITY),
            "nan" | "+nan" | "-nan" => Token::Float(f64::NAN),
            digits => Token::Digits(digits),
        }),
        DeValue::Array(items) => {
            put(Token::List);
            steps.push(Step::Close);
            steps.extend(items.into_iter().rev().map(Step::Value));
        }
        DeValue::Table(table) => {
            put(Token::Map);
            steps.push(Step::Close);
            // The table's own order depends on a feature of `toml` that any crate can turn on.
            let mut entries: Vec<_> = table.into_iter().collect();
            entries.sort_by_key(|(key, _)| key.span().start);
            steps.extend(
                entries.into_iter().rev().flat_map(|(key, value)| [Step::Value(value), Step::Key(key)]),
            );
        }
    }
}

fn put_integer(integer: &DeInteger<'_>, put: impl FnOnce(Token<'_>)) {
    let (digits, radix) = (integer.as_str(), integer.radix());
    match (i64::from_str_radix(digits, radix), u128::from_str_radix(digits, radix)) {
        (Ok(value), _) => put(Token::Int(value)),
        (_, Ok(wide)) => put(Token::Digits(&wide.to_string())),
        _ if radix == 10 => put(Token::Digits(digits)),
        _ => put(Token::Other("a number that no integer can hold")),
    }
}

/// The parser's message, with the text that it is about, unless a common slip explains it better.
fn syntax_problem(text: &str, error: &toml::de::Error) -> Problem {
    let span = error.span().filter(|span| text.get(span.clone()).is_some());
    let culprit = span.clone().map_or("", |span| &text[span]);
    let line = span.clone().and_then(|span| text[..span.end].rsplit('\n').next()).unwrap_or("");
    let syntax = |message: &str| Problem::new(ProblemKind::Syntax, message);
    let problem = match error.message() {
        "duplicate key" => {
            let key = words::quoted(culprit.trim_matches(['"', '\'']));
            Problem::new(ProblemKind::Repeated, format!("{key} is given twice"))
        }
        message if message.contains("recursion") => too_deep(),
        _ if text.contains('\0') => {
            syntax("the text has a zero byte; if the file is UTF-16, save it as UTF-8")
        }
        _ if line.starts_with("```") => {
            syntax("this line is a Markdown fence, and no part of the TOML; remove it")
        }
        _ if let Some(space) = culprit.chars().find(|c| c.is_whitespace() && !c.is_ascii()) => {
            syntax(&format!("the character U+{:04X} is no space to TOML; type a plain one", u32::from(space)))
        }
        _ if culprit.starts_with(['‘', '’', '“', '”']) => {
            syntax(&format!("TOML needs straight quotes, found {}", words::quoted(culprit)))
        }
        message if culprit.is_empty() => syntax(message),
        message => syntax(&format!("{message}; found {}", words::quoted(culprit))),
    };
    match span {
        Some(span) => problem.with_position(Lines::default().locate(text, span.start)),
        None => problem,
    }
}
