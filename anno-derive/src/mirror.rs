//! Makes `with = BTreeMap<Side, Seconds>` work for a `BTreeMap<Side, Duration>`.
//!
//! Each part of a map or a tuple needs a stand-in, and no impl can say that every type stands in for
//! itself. So a part that `with` spells as the field does is wrapped in `Itself`, which does.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type, parse_quote_spanned};

/// The library's containers. A stand-in of the user's own may take any arguments, so it is left alone.
const MAPS: &[&str] = &["BTreeMap", "HashMap", "IndexMap"];
const OF_ONE_TYPE: &[&str] =
    &["Option", "Box", "Rc", "Arc", "Vec", "VecDeque", "SmallVec", "BTreeSet", "HashSet", "IndexSet"];

/// Wraps the parts of the stand-in `seen` that are the same in the field's type `real`.
pub(crate) fn wrap_plain_parts(seen: &mut Type, real: &Type) {
    match (seen, real) {
        // A type that went through a macro stands in an invisible group.
        (Type::Group(seen), _) => wrap_plain_parts(&mut seen.elem, real),
        (seen, Type::Group(real)) => wrap_plain_parts(seen, &real.elem),
        (Type::Array(seen), Type::Array(real)) => wrap_plain_parts(&mut seen.elem, &real.elem),
        (Type::Slice(seen), Type::Slice(real)) => wrap_plain_parts(&mut seen.elem, &real.elem),
        (Type::Tuple(seen), Type::Tuple(real)) => seen.elems.iter_mut().zip(&real.elems).for_each(part),
        (Type::Path(seen), Type::Path(real)) => {
            let (Some(seen), Some(real)) = (seen.path.segments.last_mut(), real.path.segments.last()) else {
                return;
            };
            let (PathArguments::AngleBracketed(ours), PathArguments::AngleBracketed(theirs)) =
                (&mut seen.arguments, &real.arguments)
            else {
                return;
            };
            let pairs = ours.args.iter_mut().zip(&theirs.args).filter_map(|pair| match pair {
                (GenericArgument::Type(seen), GenericArgument::Type(real)) => Some((seen, real)),
                _ => None,
            });
            if MAPS.iter().any(|name| seen.ident == name) {
                // A third argument is the hasher.
                pairs.take(2).for_each(part);
            } else if OF_ONE_TYPE.iter().any(|name| seen.ident == name) {
                pairs.take(1).for_each(|(seen, real)| wrap_plain_parts(seen, real));
            }
        }
        _ => {}
    }
}

fn part((seen, real): (&mut Type, &Type)) {
    if seen.to_token_stream().to_string() == real.to_token_stream().to_string() {
        *seen = parse_quote_spanned!(seen.span()=> __anno::Itself<#seen>);
    } else {
        wrap_plain_parts(seen, real);
    }
}
