//! The forms in which a phone number may be typed.

use domain::{policy::Jurisdiction, values::Phone};

const CHINA_CODE: &str = "86";
const NORTH_AMERICA_CODE: &str = "1";
const MAX_COUNTRY_CODE_LENGTH: usize = 3;
const CHINA_MOBILE_LENGTH: usize = 11;
/// Leading digits are taken for a country code without a + only if at least this many digits follow.
const MIN_NATIONAL_LENGTH: usize = 10;
/// How many final digits of a number find it.
const SUFFIX_LENGTH: usize = 4;

/// Returns `phone` with and without its country code and trunk zero, and its last four digits. Each variant ends in
/// the extension, if there is one. A number without a country code is taken to be in `jurisdiction`.
pub(super) fn build_phone_variants(phone: &Phone, jurisdiction: Jurisdiction) -> Vec<String> {
    let number = phone.get_main_number();
    let digits = number.trim_start_matches('+');
    let suffix = &digits[digits.len().saturating_sub(SUFFIX_LENGTH)..];
    let mut variants = vec![digits.to_owned(), suffix.to_owned()];
    match number.strip_prefix('+').or(number.strip_prefix("00")) {
        Some(international) => {
            variants.push(international.to_owned());
            variants.extend(build_national_variants(international));
        }
        None => variants.extend(build_domestic_variants(digits, jurisdiction)),
    }

    if let Some(extension) = phone.get_extension() {
        for variant in &mut variants {
            variant.push('x');
            variant.push_str(extension);
        }
    }
    variants
}

/// Returns the digits after the country code of `international`, also with a trunk zero where one may be dialed.
fn build_national_variants(international: &str) -> Vec<String> {
    if let Some(national) = international.strip_prefix(NORTH_AMERICA_CODE) {
        return vec![national.to_owned()];
    }
    if let Some(national) = international.strip_prefix(CHINA_CODE) {
        let is_mobile = national.len() == CHINA_MOBILE_LENGTH && national.starts_with('1');
        if is_mobile {
            return vec![national.to_owned()];
        }
        return vec![national.to_owned(), format!("0{national}")];
    }

    // The length of any other country code is unknown, so each possible length is indexed.
    let mut variants = Vec::new();
    for code_length in 1..=MAX_COUNTRY_CODE_LENGTH {
        if let Some(national) = international.get(code_length..) {
            variants.push(national.to_owned());
            variants.push(format!("0{national}"));
        }
    }
    variants
}

/// Returns `digits` without a trunk zero, both without and with the country code of `jurisdiction`.
fn build_domestic_variants(digits: &str, jurisdiction: Jurisdiction) -> [String; 2] {
    let country_code = match jurisdiction {
        Jurisdiction::China => CHINA_CODE,
        Jurisdiction::UnitedStates => NORTH_AMERICA_CODE,
        Jurisdiction::Other => "",
    };
    let without_code = match digits.strip_prefix(country_code) {
        Some(rest) if rest.len() >= MIN_NATIONAL_LENGTH => rest,
        _ => digits,
    };
    let national = without_code.trim_start_matches('0');
    [national.to_owned(), format!("{country_code}{national}")]
}

#[cfg(test)]
mod tests {
    use domain::values::ParseInput;

    use super::*;

    fn list_variants(phone: &str, jurisdiction: Jurisdiction) -> String {
        let mut variants = build_phone_variants(&Phone::parse(phone).unwrap(), jurisdiction);
        variants.sort_unstable();
        variants.dedup();
        variants.join(" ")
    }

    #[test]
    fn adds_a_trunk_zero_only_where_one_may_be_dialed() {
        for (phone, expected) in [
            ("+15035550142", "0142 15035550142 5035550142"),
            ("+8613800138000", "13800138000 8000 8613800138000"),
            ("+862162881234", "02162881234 1234 2162881234 862162881234"),
        ] {
            assert_eq!(list_variants(phone, Jurisdiction::Other), expected);
        }
    }

    #[test]
    fn tries_each_length_of_an_unknown_country_code() {
        assert_eq!(
            list_variants("+4721234567", Jurisdiction::Other),
            "01234567 021234567 0721234567 1234567 21234567 4567 4721234567 721234567"
        );
    }

    #[test]
    fn adds_the_country_code_of_the_jurisdiction() {
        assert_eq!(
            list_variants("02162881234", Jurisdiction::China),
            "02162881234 1234 2162881234 862162881234"
        );
    }

    #[test]
    fn appends_the_extension_to_each_variant() {
        assert_eq!(
            list_variants("+15035550142x7", Jurisdiction::UnitedStates),
            "0142x7 15035550142x7 5035550142x7"
        );
    }
}
