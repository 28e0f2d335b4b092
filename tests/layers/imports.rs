//! Finds the top-level modules that a source file names. It reads tokens, so it sees into macros and skips comments.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};

/// Returns each name that follows `crate::`, or as many `super::` as reach the crate's root.
/// `depth` is the number of segments in the file's module path.
pub fn list_imported_modules(source: &str, depth: usize) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    collect_modules(source.parse().unwrap(), depth, &mut modules);
    modules
}

fn collect_modules(stream: TokenStream, depth: usize, modules: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_inline_module = index >= 2 && is_keyword(&tokens[index - 2], "mod");
            collect_modules(group.stream(), depth + usize::from(is_inline_module), modules);
            continue;
        }
        let rest = &tokens[index..];
        let Some(after_root) = strip_segments(rest, "crate", 1).or_else(|| strip_segments(rest, "super", depth)) else {
            continue;
        };
        match after_root.first() {
            Some(TokenTree::Group(list)) => modules.extend(list_first_segments(list.stream())),
            Some(name) => modules.extend([name.to_string()]),
            None => {}
        }
    }
}

/// Returns the tokens after `count` repetitions of `keyword::`, or `None` if `tokens` doesn't start with them.
fn strip_segments<'a>(mut tokens: &'a [TokenTree], keyword: &str, count: usize) -> Option<&'a [TokenTree]> {
    for _ in 0..count {
        match tokens {
            [first, TokenTree::Punct(_), TokenTree::Punct(_), rest @ ..] if is_keyword(first, keyword) => tokens = rest,
            _ => return None,
        }
    }
    Some(tokens)
}

/// Returns `a` and `c` for the use list `a::b, c::{d, e}`.
fn list_first_segments(list: TokenStream) -> Vec<String> {
    let tokens: Vec<TokenTree> = list.into_iter().collect();
    let paths = tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    paths
        .filter_map(<[TokenTree]>::first)
        .map(ToString::to_string)
        .collect()
}

fn is_keyword(token: &TokenTree, keyword: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == keyword)
}

#[test]
fn finds_imports_in_use_lists_macros_and_relative_paths() {
    let source = r#"
        use crate::{first::{Nested, Other}, second};
        use super::{sibling, Item};
        pub(crate) fn render() { view! { {crate::third::render()} "crate::text" } } // crate::comment
        mod tests { use super::super::parent; use super::super::super::fourth::Item; }
    "#;
    let modules: Vec<String> = list_imported_modules(source, 2).into_iter().collect();
    assert_eq!(modules, ["first", "fourth", "second", "third"]);
}
