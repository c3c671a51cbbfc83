//! Generates the impls for one block. They stand in a `const _`, which imports the core's hidden module as `__anno`.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ItemImpl;
use syn::spanned::Spanned;

use super::expand::{Types, function, text};
use super::header::{Header, Owner};
use super::signature::{Role, Signature, Taken};
use crate::attr::docs;

pub(super) fn impls(block: &ItemImpl, header: &Header, functions: &[Signature]) -> TokenStream {
    let (this, library) = (&block.self_ty, &header.library);
    let game = header.game.as_ref().unwrap_or(this);
    let receiver = if let Owner::Other(on) = &header.owner { on } else { this };
    let (generics, _, where_clause) = block.generics.split_for_impl();
    let predicates = where_clause.into_iter().flat_map(|clause| &clause.predicates);
    let bounds = quote!(where #this: 'static, #(#predicates,)*);

    let types = Types { game, receiver, library };
    let each = functions.iter().enumerate().map(|(index, each)| (each.role, function(each, index, &types)));
    let pieces: Vec<_> = each.collect();
    let wrappers = pieces.iter().map(|(_, each)| &each.wrappers);
    let [plain, getters, setters] = [Role::Function, Role::Getter, Role::Setter].map(|wanted| {
        let described = pieces.iter().filter(|(role, _)| *role == wanted).map(|(_, each)| &each.description);
        quote!(&[#(#described),*])
    });
    let (owner, owner_type) = match &header.owner {
        Owner::Table(path) => {
            let hash = hash(path);
            (quote!(|| __anno::api::Owner::Table(#path)), quote!(__anno::api::InTable<#hash>))
        }
        _ => {
            (quote_spanned!(receiver.span()=> __anno::api::owner_of::<#receiver>), receiver.to_token_stream())
        }
    };
    let names = functions.iter().filter(|each| each.role != Role::Setter).map(|each| {
        let (conditions, hash) = (&each.conditions, hash(&each.name));
        let tokens =
            quote!(impl #generics __anno::api::NameIsGivenOnce<#owner_type, #hash> for #game #bounds {});
        let tokens = crate::expand::relocated(&tokens, each.ident.span());
        quote!(#(#conditions)* #tokens)
    });
    let changed =
        functions.iter().filter_map(|each| each.receiver).find(|(taken, _)| *taken == Taken::Mutable);
    let changeable = changed.filter(|_| block.generics.params.is_empty());
    let changeable = changeable
        .map(|(_, span)| quote_spanned!(span=> const _: () = __anno::api::assert_changeable::<#receiver>();));

    let includes =
        Vec::from_iter(header.includes.iter().map(|part| quote!(<#part as __anno::api::Part<#game>>::BLOCK)));
    let docs = text(docs(&block.attrs).as_ref());
    let described = |functions: &TokenStream| {
        quote!(&__anno::api::Block {
            owner: #owner,
            docs: #docs,
            functions: #functions,
            getters: #getters,
            setters: #setters,
            includes: &[#(#includes),*],
        })
    };
    let (mut marker, mut by_name) = (None, None);
    let main = if header.is_main() {
        let described = described(&quote!(<Self as __anno::api::Api>::FUNCTIONS));
        quote! {
            impl #generics __anno::api::Api for #this #bounds {
                const DOCS: &'static __anno::api::str = #docs;
                const FUNCTIONS: &'static [__anno::api::Function] = #plain;
                const __BLOCK: &'static __anno::api::Block = #described;

                #[inline]
                fn __reflected(&mut self) -> __anno::api::Reflected<'_> {
                    __anno::api::StateOf::<Self>::NEW.reflected(self)
                }
            }
        }
    } else if let Some(part) = &header.part {
        // The functions' types may say `Self`, so the block is a constant of the block's own type.
        let described = described(&plain);
        marker = Some(
            quote!(#[doc = "Names a block of functions for scripts, in `include`."] pub(crate) enum #part {}),
        );
        by_name = Some(quote! {
            impl #generics __anno::api::Part<#game> for #part #bounds {
                const BLOCK: &'static __anno::api::Block = <#this as __anno::api::Part<(#part, #game)>>::BLOCK;
            }
        });
        quote! {
            impl #generics __anno::api::Part<(#part, #game)> for #this #bounds {
                const BLOCK: &'static __anno::api::Block = #described;
            }
        }
    } else {
        let described = described(&plain);
        quote! {
            impl #generics __anno::api::Part<#game> for #this #bounds {
                const BLOCK: &'static __anno::api::Block = #described;
            }
        }
    };
    quote! {
        #marker
        const _: () = {
            use #library::__private as __anno;
            #[allow(unused_imports)]
            use __anno::api::{AnyResult as _, FallibleResult as _, Unreflected as _};
            #(#wrappers)*
            #(#names)*
            #changeable
            #by_name

            #[automatically_derived]
            #[allow(deprecated)]
            #main
        };
    }
}

/// FNV-1a.
fn hash(name: &str) -> Literal {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    Literal::u64_unsuffixed(name.bytes().fold(0xCBF2_9CE4_8422_2325, step))
}
