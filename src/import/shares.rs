//! Converts shares that a file gives as bare numbers, which may be percentages or fractions of 1.

use domain::{form::Form, values::normalize_text};

/// The bare numbers of a rank are fractions of 1 if they total less than this, since no rank is meant to total 1%.
const MAX_FRACTIONAL_TOTAL: f64 = 1.5;

/// Rewrites each share in `beneficiaries` that is a bare number as a fraction, such as `1/2` for 0.5 or 50.
pub(super) fn convert_bare_shares(beneficiaries: &mut Form) {
    let mut fractions = Vec::new();
    for (index, row) in beneficiaries.rows.iter().enumerate() {
        let Some(share) = parse_bare_number(row.get_text("share")) else {
            continue;
        };
        let rank_total = sum_rank_shares(beneficiaries, row.get_text("rank"));
        let is_fractional = rank_total.is_some_and(|total| total < MAX_FRACTIONAL_TOTAL);
        let scale = if is_fractional { 1.0 } else { 100.0 };
        if let Some(fraction) = format_fraction(share / scale) {
            fractions.push((index, fraction));
        }
    }
    for (index, fraction) in fractions {
        beneficiaries.rows[index].values.insert("share".to_owned(), fraction);
    }
}

/// Returns `1/3` for 0.333333333333333, or `None` if `share` is finer than a millionth.
pub(super) fn format_fraction(share: f64) -> Option<String> {
    let is_denominator = |candidate: &f64| {
        let numerator = share * candidate;
        (numerator - numerator.round()).abs() < 1e-8 * candidate.min(100.0)
    };
    let denominator = (1..=100).chain([1_000_000]).map(f64::from).find(is_denominator)?;
    Some(format!("{}/{denominator}", (share * denominator).round()))
}

/// Returns `None` if a share of `rank` is neither a bare number nor a fraction.
fn sum_rank_shares(beneficiaries: &Form, rank: &str) -> Option<f64> {
    let mut total = 0.0;
    for row in beneficiaries.rows.iter().filter(|row| row.get_text("rank") == rank) {
        let share = row.get_text("share");
        total += parse_bare_number(share).or_else(|| parse_fraction(share))?;
    }
    Some(total)
}

fn parse_bare_number(text: &str) -> Option<f64> {
    if text.is_empty() || text.contains(['%', '/']) {
        return None;
    }
    normalize_text(text).replace(',', ".").parse().ok()
}

fn parse_fraction(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/')?;
    Some(parse_bare_number(numerator)? / parse_bare_number(denominator)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_a_share_as_its_simplest_fraction() {
        assert_eq!(format_fraction(0.333_333_333_333_333).as_deref(), Some("1/3"));
        assert_eq!(format_fraction(0.3333).as_deref(), Some("333300/1000000"));
        assert_eq!(format_fraction(0.123_456_78), None);
    }
}
