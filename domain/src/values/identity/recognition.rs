//! Recognizes identity numbers by their shape alone, and masks them in free text.

use super::{IdentityNumber, RESIDENT_ID_LENGTH, ResidentId};
use crate::values::{ParseInput, normalize_text};

/// The length of `123-45-6789`.
const DASHED_SSN_LENGTH: usize = 11;

impl IdentityNumber {
    /// Whether `text` has the shape of `123-45-6789`, as an SSN or an ITIN does.
    pub fn is_dashed_ssn(text: &str) -> bool {
        text.len() == DASHED_SSN_LENGTH
            && text.bytes().filter(u8::is_ascii_digit).count() == 9
            && text.split('-').map(str::len).eq([3, 2, 4])
    }

    /// Whether `text` is a resident ID of 18 characters, with a valid birth date and check character.
    pub fn is_resident_id(text: &str) -> bool {
        text.len() == RESIDENT_ID_LENGTH && ResidentId::from_number(&text.to_ascii_uppercase()).is_some()
    }

    /// Returns `text` with each dashed SSN and each resident ID replaced by its mask. A number may be in full-width
    /// characters and may adjoin a word, but not another digit.
    pub fn mask_numbers_in_text(text: &str) -> String {
        let characters: Vec<char> = text.chars().collect();
        let mut masked_text = String::with_capacity(text.len());
        let mut index = 0;
        while index < characters.len() {
            let starts_number = is_digit(characters[index]) && (index == 0 || !is_digit(characters[index - 1]));
            if starts_number && let Some((number, length)) = parse_leading_number(&characters[index..]) {
                masked_text.push_str(number.to_masked().as_str());
                index += length;
            } else {
                masked_text.push(characters[index]);
                index += 1;
            }
        }
        masked_text
    }
}

/// Returns the identity number at the start of `characters`, and the count of characters that it spans.
fn parse_leading_number(characters: &[char]) -> Option<(IdentityNumber, usize)> {
    for length in [DASHED_SSN_LENGTH, RESIDENT_ID_LENGTH] {
        let (candidate, remainder) = characters.split_at_checked(length)?;
        if remainder.first().copied().is_some_and(is_digit) {
            continue;
        }
        let candidate = normalize_text(&String::from_iter(candidate));
        if IdentityNumber::is_dashed_ssn(&candidate) || IdentityNumber::is_resident_id(&candidate) {
            return Some((IdentityNumber::parse(&candidate).ok()?, length));
        }
    }
    None
}

fn is_digit(character: char) -> bool {
    matches!(character, '0'..='9' | '０'..='９')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_each_number_in_any_context() {
        let numbers = [
            ("123-45-6789", "•••••6789"),
            ("１２３－４５－６７８９", "•••••6789"),
            ("11010519491231002X", "•••••X"),
            ("11010519491231002x", "•••••X"),
        ];
        let delimiters = ["", " ", "ID", "号", "-", "\n", "7 "];
        for (number, mask) in numbers {
            for prefix in delimiters {
                for suffix in delimiters.iter().filter(|suffix| !suffix.starts_with('7')) {
                    let text = format!("{prefix}{number}{suffix}/{number}");
                    let expected = format!("{prefix}{mask}{suffix}/{mask}");
                    assert_eq!(IdentityNumber::mask_numbers_in_text(&text), expected);
                }
            }
        }
    }

    #[test]
    fn keeps_other_numbers() {
        for text in [
            "",
            "503-555-0142, 2024-03-01, US-2022-000042, 123456789",
            "0123-45-6789 123-45-67890",
            "110105194912310021",
            "１２３，全角",
        ] {
            assert_eq!(IdentityNumber::mask_numbers_in_text(text), text);
        }
    }
}
