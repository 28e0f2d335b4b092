//! Normalization and sanitization of text.

use std::fmt::Display;

use crate::error::ValidationError;

/// Maximum length of any field, in characters.
pub const MAX_TEXT_LENGTH: usize = 500;

/// The distance in code points from a printable ASCII character to its full-width form.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

/// Returns `text` trimmed, without format characters, and with the full-width forms of a Chinese IME as ASCII.
pub fn normalize_text(text: &str) -> String {
    let text = text.trim_matches(is_invisible);
    if is_printable_ascii(text) {
        return text.to_owned();
    }
    text.chars()
        .filter(|character| !is_format_character(*character))
        .map(normalize_character)
        .collect()
}

fn normalize_character(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - FULL_WIDTH_OFFSET) as u8),
        '。' => '.',
        '、' => '/',
        '￥' => '¥',
        '–' | '—' | '−' | '‑' => '-',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

/// Whether `character` is in Unicode's category Cf, or is a variation selector. These have no glyph, and are
/// included when text is copied. Free text keeps them, because Persian and Indic names need the joiners.
pub fn is_format_character(character: char) -> bool {
    matches!(
        character,
        '\u{AD}'
            | '\u{600}'..='\u{605}'
            | '\u{61C}'
            | '\u{6DD}'
            | '\u{70F}'
            | '\u{890}'..='\u{891}'
            | '\u{8E2}'
            | '\u{180E}'
            | '\u{200B}'..='\u{200F}'
            | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}'
            | '\u{FE00}'..='\u{FE0F}'
            | '\u{FEFF}'
            | '\u{FFF9}'..='\u{FFFB}'
            | '\u{110BD}'
            | '\u{110CD}'
            | '\u{13430}'..='\u{1343F}'
            | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}'
            | '\u{E0001}'..='\u{E007F}'
    )
}

/// Whether `text` has only whitespace and format characters.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_invisible)
}

fn is_invisible(character: char) -> bool {
    character.is_whitespace() || is_format_character(character)
}

/// The test for the fast path: most text is printable ASCII, which needs no conversion.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

/// Returns `text` as it is stored: trimmed, with line breaks and tabs as spaces. Fails if it is longer than
/// [`MAX_TEXT_LENGTH`], or has any other control character.
pub fn sanitize_text(text: &str) -> Result<String, ValidationError> {
    let text = text.trim();
    if text.len() > MAX_TEXT_LENGTH && text.chars().nth(MAX_TEXT_LENGTH).is_some() {
        return Err(ValidationError::TooLong { limit: MAX_TEXT_LENGTH });
    }
    if is_printable_ascii(text) || !text.contains(char::is_control) {
        return Ok(text.to_owned());
    }
    let single_line = text.replace("\r\n", " ").replace(['\n', '\r', '\t'], " ");
    if single_line.contains(char::is_control) {
        return Err(ValidationError::ControlCharacter);
    }
    Ok(single_line)
}

/// Returns `text` as it is stored: trimmed, with each line break as `\n`. Fails if it is longer than `max_length`
/// characters, or has a control character other than a line break or a tab.
pub fn sanitize_multiline_text(text: &str, max_length: usize) -> Result<String, ValidationError> {
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    if text.chars().nth(max_length).is_some() {
        return Err(ValidationError::TooLong { limit: max_length });
    }
    if text.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t')) {
        return Err(ValidationError::ControlCharacter);
    }
    Ok(text)
}

/// Returns the unsigned `number` with commas as thousands separators.
pub fn format_thousands(number: impl Display) -> String {
    let mut text = number.to_string();
    let mut index = text.find('.').unwrap_or(text.len());
    while index > 3 {
        index -= 3;
        text.insert(index, ',');
    }
    text
}
