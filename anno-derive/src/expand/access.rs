//! Generates the methods that reach the fields of a value: `__visit_fields`, and `__field` and `__field_mut` by
//! index.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{gate, number};
use crate::ast::{Group, Item, Presence};

pub(super) fn methods(item: &Item<'_>) -> TokenStream {
    let variant = item.is_enum.then(|| {
        let (paths, indices) = (item.groups.iter().map(Group::path), (0..).map(number));
        quote! {
            #[inline]
            fn __variant(&self) -> __anno::usize {
                match self { #(#paths { .. } => #indices,)* }
            }
        }
    });
    let has_fields = |group: &Group<'_>| group.declared().next().is_some();
    if !item.groups.iter().any(has_fields) {
        return quote!(#variant);
    }
    let groups = item.groups.iter().enumerate().filter(|(_, group)| has_fields(group));
    let visit = groups.map(|(variant, group)| visit(item, variant, group));
    let others = (!item.groups.iter().all(has_fields)).then(|| quote!(_ => {}));
    let visit = if item.is_enum { quote!(match __this { #(#visit)* #others }) } else { quote!(#(#visit)*) };
    let this = gate::this(item, &quote!(&));
    let field = by_number(item, &quote!(Part), &quote!(__part), &quote!(&));
    let field_mut = by_number(item, &quote!(PartMut), &quote!(__part_mut), &quote!(&mut));
    quote! {
        #variant

        fn __visit_fields<__V: __anno::FieldVisitor>(&self, __visitor: &mut __V) {
            #this
            #visit
        }

        #[inline]
        fn __field(&self, __index: __anno::usize) -> __anno::Option<__anno::Part<'_>> {
            #field
        }

        #[inline]
        fn __field_mut(&mut self, __index: __anno::usize) -> __anno::Option<__anno::PartMut<'_>> {
            #field_mut
        }
    }
}

fn visit(item: &Item<'_>, variant: usize, group: &Group<'_>) -> TokenStream {
    let names = |prefix: &str| -> Vec<_> {
        group.declared().enumerate().map(|(index, _)| format_ident!("{prefix}{index}")).collect()
    };
    let (entries, values) = (names("__field"), if item.is_enum { names("__value") } else { Vec::new() });
    let calls = group.declared().enumerate().map(|(index, field)| {
        let value = values.get(index).map_or_else(|| field.place(&quote!(&)), ToTokens::to_token_stream);
        let (entry, is_unusual) =
            (&entries[index], field.attrs.rest.is_some() || field.attrs.empty_is_none.is_some());
        if !item.gates(field) {
            let visitor =
                if is_unusual { quote!(&mut __anno::Unusual(__visitor)) } else { quote!(__visitor) };
            let via = field.via();
            return quote!(#via::__visit_field(#value, #entry, #visitor););
        }
        match field.presence {
            Presence::Flattened => quote!(__anno::Record::__visit_field(#value, #entry, __visitor);),
            _ if is_unusual => quote!(__visitor.__unusual_field(#entry, #value);),
            _ => quote!(__visitor.field(#entry, #value);),
        }
    });
    let shape = if item.has_gate() { quote!(&__SHAPE) } else { quote!(<Self as __Reflect>::SHAPE) };
    let variant = number(variant);
    let body = quote! {
        let [#(#entries),*] = __anno::declared(#shape, #variant);
        #(#calls)*
    };
    if !item.is_enum {
        return body;
    }
    let (path, members) = (group.path(), group.declared().map(|field| &field.member));
    quote!(#path { #(#members: #values,)* .. } => { #body })
}

fn by_number(item: &Item<'_>, part: &TokenStream, method: &TokenStream, borrow: &TokenStream) -> TokenStream {
    // Without stand-ins, the arms share the code that wraps their result.
    let is_plain = item.fields().all(|field| field.attrs.with.is_none());
    let arms = item.groups.iter().flat_map(|group| {
        group.declared().zip((0..).map(number)).map(|(field, index)| {
            let (pattern, mut value) = if item.is_enum {
                let (path, member) = (group.path(), &field.member);
                (quote!((#path { #member: __field, .. }, #index)), quote!(__field))
            } else {
                (index.into_token_stream(), field.place(borrow))
            };
            if !item.gates(field) {
                let via = field.via();
                value = quote!(#via::#method(#value));
            }
            if is_plain || field.attrs.with.is_some() {
                quote!(#pattern => #value,)
            } else {
                quote!(#pattern => __anno::#part::Plain(#value),)
            }
        })
    });
    let subject = if item.is_enum { quote!((__this, __index)) } else { quote!(__index) };
    let (this, found) =
        (gate::this(item, borrow), quote!(match #subject { #(#arms)* _ => return __anno::None }));
    if is_plain {
        quote!(#this __anno::Some(__anno::#part::Plain(#found)))
    } else {
        quote!(#this __anno::Some(#found))
    }
}
