//! The ways in which this build's responses differ from the release's on purpose.

use serde_json::Value;

/// Each is the JSON text of a part of a recorded response, and the text that this build returns in its place.
/// Give each a comment with its reason, and an entry in CHANGELOG.md.
const REPLACEMENTS: &[(&str, &str)] = &[
    // A resident ID's mask shows only its last character.
    ("•••••0014", "•••••4"),
    ("•••••004X", "•••••X"),
    ("•••••0121", "•••••1"),
    ("•••••0231", "•••••1"),
    ("•••••0370", "•••••0"),
    ("•••••0465", "•••••5"),
    // Where the frequency changed, the difference is annualized: from 720 a year to 110 a month.
    (r#""premium_difference":"-610.00""#, r#""premium_difference":"600.00""#),
    // From 4,565.50 every six months to 4,565.50 a year.
    (
        r#""premium_difference":"0.00","protection":"lock","reason":"改为年交""#,
        r#""premium_difference":"-4565.50","protection":"lock","reason":"改为年交""#,
    ),
];

/// Rewrites a response of the release into the one expected of this build. The recording itself is never edited.
pub fn apply_intended_differences(response: &mut Value) {
    // In this text, keys are sorted and there is no whitespace between tokens.
    let mut text = response.to_string();
    for (released, current) in REPLACEMENTS {
        text = text.replace(released, current);
    }
    *response = serde_json::from_str(&text).unwrap();
}
