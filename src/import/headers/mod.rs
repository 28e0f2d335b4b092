//! Matches a column's header to fields.
//!
//! A header is split into the words of a lexicon, whatever its language and abbreviations. It matches a field if it has
//! all words of one of the field's aliases, and every other word is one that may accompany them. So a header with an
//! unknown word, such as "Agent phone", matches nothing.

mod aliases;
mod groups;
mod lexicon;
mod own_headers;
mod relations;
#[cfg(test)]
mod tests;
mod tokens;
mod units;

use std::cmp::Reverse;

use domain::{
    form::{FieldType, MAX_ROWS},
    presentation::ColumnTarget,
    values::Currency,
};

pub(super) use self::{
    aliases::Certainty,
    groups::{HeaderGroup, Qualifier, get_field_name},
    own_headers::{is_qualified_label, match_unqualified_label},
    units::parse_unit,
};
use self::{
    aliases::{ALIASES, Alias, Subject},
    lexicon::{OBSOLETE_MARKERS, OTHER_PERSONS},
    own_headers::match_own_header,
    relations::match_relation,
    tokens::{Token, list_words, tokenize},
    units::{find_currency, is_unit_word},
};
use super::labels::normalize_code;

/// A cell of this many bytes or more is never a header.
const MAX_HEADER_BYTES: usize = 200;

/// A field that a header may name.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeaderMatch {
    pub group: HeaderGroup,
    pub qualifier: Qualifier,
    /// A field of a list has the row index 0.
    pub target: ColumnTarget,
    /// The number in the header, as in "Beneficiary 2".
    pub number: Option<u32>,
    /// The column's position among those that are joined into one field.
    pub join_order: Option<u8>,
    /// The frequency that a premium's header states.
    pub frequency: Option<&'static str>,
    /// The currency that an amount's header states.
    pub currency: Option<Currency>,
    /// The party after "to" in a header such as "Relation to insured", which doesn't say whose relation it is.
    pub related_party: Option<HeaderGroup>,
    pub certainty: Certainty,
    /// Of two headers for one field, the lower is the better name for it.
    pub alias_index: usize,
    /// Whether it is a label or a path that Policydesk writes, which no value can contradict.
    pub is_own_header: bool,
}

impl HeaderMatch {
    /// Returns `None` if `group` has no field `field_name`.
    fn new(group: HeaderGroup, field_name: &str, qualifier: Qualifier) -> Option<Self> {
        Some(Self {
            group,
            qualifier,
            target: group.find_target(field_name)?,
            number: None,
            join_order: None,
            frequency: None,
            currency: None,
            related_party: None,
            certainty: Certainty::Certain,
            alias_index: 0,
            is_own_header: false,
        })
    }

    /// Returns the name of the field, without `owner.` or `insured.`.
    pub fn get_field_name(&self) -> &'static str {
        get_field_name(self.target)
    }
}

/// Returns the field that `header` most likely names, or `None` if it is unknown.
pub(super) fn match_header(header: &str) -> Option<HeaderMatch> {
    list_header_matches(header).first().copied()
}

/// Returns every field that `header` may name, the most likely first. An unknown remark in parentheses is ignored,
/// unless it may change what an amount or an integer means, or whose value it is.
pub(super) fn list_header_matches(header: &str) -> Vec<HeaderMatch> {
    if header.len() >= MAX_HEADER_BYTES {
        return Vec::new();
    }
    if let Some(header_match) = match_own_header(header) {
        return vec![header_match];
    }
    let header = strip_prefix_mark(header);
    let mut matches = match_text(header);
    if matches.is_empty() {
        matches = match_translations(header);
    }
    let (name, remark) = split_remark(header);
    if !matches.is_empty() || !is_ignorable_remark(remark) {
        return matches;
    }
    let mut matches = match_text(name);
    matches.retain(|found| !matches!(found.target.field.field_type, FieldType::Money | FieldType::Integer));
    for found in matches.iter_mut().filter(|found| found.certainty == Certainty::Certain) {
        // The remark may distinguish the column from the real one.
        found.certainty = Certainty::Likely;
    }
    matches
}

/// Returns whether a column with `header` holds surnames.
pub(super) fn is_surname_header(header: &str) -> bool {
    let normalized = normalize_code(header);
    let words = list_words(&tokenize(split_remark(header).0).unwrap_or_default());
    words.contains(&"last")
        || words.contains(&"#surname")
        || ["lastname", "surname"].iter().any(|part| normalized.contains(part))
}

/// Returns whether `header` is about a person who is not on the policy, such as its agent.
pub(super) fn names_other_person(header: &str) -> bool {
    let normalized = normalize_code(header);
    OTHER_PERSONS.split(',').any(|person| normalized.contains(person))
}

/// Returns whether every part of `text` is in the lexicon.
pub(super) fn has_only_known_words(text: &str) -> bool {
    tokenize(text).is_some()
}

/// Returns the text before the first opening bracket, and the text after it.
fn split_remark(header: &str) -> (&str, &str) {
    header.split_once(['(', '（', '[', '【']).unwrap_or((header, ""))
}

/// A remark of known words is not ignorable, since the header would have matched if they suited it.
fn is_ignorable_remark(remark: &str) -> bool {
    let normalized = normalize_code(remark);
    let is_obsolete = OBSOLETE_MARKERS.split(',').any(|marker| normalized.contains(marker));
    !has_only_known_words(remark) && !is_obsolete && !names_other_person(remark)
}

/// Removes a column's own number, as in `3. Owner`, or the letter of its SQL type, as in `C_PLY_NO`.
fn strip_prefix_mark(header: &str) -> &str {
    let Some((mark, rest)) = header.split_once(['.', '、', '_', ')', '）', '-', ' ', '．']) else {
        return header;
    };
    let digits = mark.trim_start_matches(['(', '（']);
    let is_column_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_type_letter = ["C", "D", "N", "T", "V"]
        .iter()
        .any(|letter| letter.eq_ignore_ascii_case(mark))
        && header[mark.len()..].starts_with('_');
    if is_column_number || is_type_letter {
        rest
    } else {
        header
    }
}

/// Matches a header in two languages, such as `保單號碼 Policy Ref`, to the fields that both of them name.
fn match_translations(header: &str) -> Vec<HeaderMatch> {
    if header.is_ascii() {
        return Vec::new();
    }
    let english_matches = match_text(&header.replace(|character: char| !character.is_ascii(), " "));
    if english_matches.is_empty() {
        return Vec::new();
    }
    let mut matches = match_text(&header.replace(|character: char| character.is_ascii_alphabetic(), " "));
    matches.retain_mut(|found| {
        let english = english_matches.iter().find(|english| english.target == found.target);
        found.frequency = found.frequency.or(english.and_then(|english| english.frequency));
        found.currency = found.currency.or(english.and_then(|english| english.currency));
        english.is_some()
    });
    matches
}

fn match_text(text: &str) -> Vec<HeaderMatch> {
    let tokens = tokenize(text).unwrap_or_default();
    let words = list_words(&tokens);
    let mut numbers = Vec::new();
    for token in &tokens {
        if let Token::Number(number) = token {
            numbers.push(*number);
        }
    }
    numbers.dedup();
    if words.is_empty() || numbers.len() > 1 || numbers.iter().any(|number| *number as usize > MAX_ROWS) {
        return Vec::new();
    }

    let mut matches = if words.contains(&"relation") {
        Vec::from_iter(match_relation(&words))
    } else {
        match_aliases(&words)
    };
    for found in &mut matches {
        found.number = numbers.first().copied();
    }
    // "Insured 2 address" is a second insured's, but "Insured address 2" is a second line.
    let ends_with_number = matches!(tokens.last(), Some(Token::Number(_)));
    matches.retain(|found| !found.group.is_party() || found.number <= Some(1) || ends_with_number);
    matches
}

/// Returns the best alias of each field that `words` name. Fields whose aliases have more words come first.
fn match_aliases(words: &[&'static str]) -> Vec<HeaderMatch> {
    let mut matches = Vec::new();
    for (alias_index, alias) in ALIASES.iter().enumerate() {
        if let Some(found) = match_alias(alias, words) {
            matches.push(HeaderMatch { alias_index, ..found });
        }
    }
    matches.sort_by_key(|found| {
        let is_vague = found.certainty == Certainty::Vague;
        (is_vague, Reverse(ALIASES[found.alias_index].words.len()))
    });
    let mut best_matches: Vec<HeaderMatch> = Vec::new();
    for found in matches {
        if best_matches.iter().all(|best| best.target != found.target) {
            best_matches.push(found);
        }
    }
    best_matches
}

fn match_alias(alias: &Alias, words: &[&'static str]) -> Option<HeaderMatch> {
    if !alias.words.iter().all(|word| words.contains(word)) {
        return None;
    }
    let (mut group, qualifier) = HeaderGroup::from_words(alias.subject, words);
    if alias.words.is_empty() && qualifier == Qualifier::Absent {
        return None;
    }
    // Only a beneficiary has a share, for example.
    if alias.subject == Subject::Person
        && qualifier == Qualifier::Absent
        && group.find_target(alias.field_name).is_none()
    {
        group = HeaderGroup::Beneficiary;
    }
    let found = HeaderMatch::new(group, alias.field_name, qualifier)?;
    let is_amount = matches!(found.target.field.field_type, FieldType::Money);
    let is_explained = |word: &&'static str| {
        alias.words.contains(word)
            || alias.optional_words.contains(word)
            || group.list_extra_words(qualifier).contains(word)
            || (is_amount && is_unit_word(word))
    };
    words.iter().all(is_explained).then(|| HeaderMatch {
        join_order: alias.join_order,
        frequency: alias.frequency,
        currency: find_currency(words),
        certainty: alias.certainty,
        ..found
    })
}
