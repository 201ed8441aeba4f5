//! Questions about tokens.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr, Ident, Meta};

pub(crate) fn error(at: &impl ToTokens, message: &str) -> darling::Error {
    syn::Error::new_spanned(at, message).into()
}

/// The lines of a doc comment, as expressions for `concat!`.
pub(crate) fn doc_lines(attributes: &[Attribute]) -> impl Iterator<Item = &Expr> {
    attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
        _ => None,
    })
}

/// Capitalized names are constants, flags and types; the others are ops and bound values.
pub(crate) fn is_capitalized(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

pub(crate) fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(found) => found == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// The tokens with each of some names replaced.
pub(crate) fn substitute(
    tokens: TokenStream,
    replacements: &[(&Ident, TokenStream)],
) -> TokenStream {
    let replace = |token: TokenTree| match &token {
        TokenTree::Ident(found) => {
            let replacement = replacements.iter().find(|(name, _)| *name == found);
            replacement.map_or_else(|| token.to_token_stream(), |(_, tokens)| tokens.clone())
        }
        TokenTree::Group(group) => {
            let mut replaced =
                Group::new(group.delimiter(), substitute(group.stream(), replacements));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        _ => token.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}

/// The tokens on one line, spaced as rustfmt would.
pub(crate) fn one_line(tokens: &impl ToTokens) -> String {
    let mut text =
        tokens.to_token_stream().to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    for (loose, tight) in [
        (" :: < ", "::<"),
        (" > (", ">("),
        (" :: ", "::"),
        ("! ", "!"),
        ("(- ", "(-"),
        (", - ", ", -"),
        ("= - ", "= -"),
        ("=> - ", "=> -"),
        ("{ - ", "{ -"),
        (",)", ")"),
    ] {
        text = text.replace(loose, tight);
    }
    text
}
