//! Decides which fields are *held*: their slots start out with their defaults, where others start out empty.
//!
//! A held field needs no code for the case that its key is absent, and no function that makes its default for tools.
//! But its default is made even where the key is given, so it must cost nothing. The derive judges that by how the
//! type is spelt. A wrong guess about another type of the same name costs only time.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Expr, ExprLit, Lit, Type};

use crate::attr::Attrs;

/// Whether a field that may be absent holds its default.
pub(crate) fn holds_default(ty: &Type, attrs: &Attrs) -> bool {
    attrs.with.is_none() && attrs.default_code().map_or_else(|| has_free_default(ty), is_number_or_bool)
}

fn is_number_or_bool(code: &TokenStream) -> bool {
    let mut tokens = code.clone().into_iter();
    let first = match tokens.next() {
        Some(TokenTree::Punct(sign)) if sign.as_char() == '-' => tokens.next(),
        first => first,
    };
    tokens.next().is_none()
        && match first {
            Some(TokenTree::Literal(literal)) => {
                literal.to_string().starts_with(|first: char| first.is_ascii_digit())
            }
            Some(TokenTree::Ident(word)) => word == "true" || word == "false",
            Some(TokenTree::Group(group)) => {
                group.delimiter() == Delimiter::None && is_number_or_bool(&group.stream())
            }
            _ => false,
        }
}

fn has_free_default(ty: &Type) -> bool {
    match ty {
        // A type that went through a macro stands in an invisible group.
        Type::Group(group) => has_free_default(&group.elem),
        Type::Array(array) => {
            matches!(&array.len, Expr::Lit(ExprLit { lit: Lit::Int(len), .. }) if matches!(len.base10_parse(), Ok(..=4_u8)))
                && has_free_default(&array.elem)
        }
        Type::Path(path) => path.path.segments.last().is_some_and(|last| match &*last.ident.to_string() {
            "Option" | "Vec" | "VecDeque" | "BTreeMap" | "BTreeSet" => !last.arguments.is_none(),
            "bool" | "f32" | "f64" | "String" => last.arguments.is_none(),
            "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "isize" => true,
            _ => false,
        }),
        _ => false,
    }
}
