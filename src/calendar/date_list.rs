//! Parses lists of dates and ranges, as people type them or paste them from a notice or a spreadsheet.

use std::{collections::BTreeSet, ops::RangeInclusive};

use chrono::{Datelike, NaiveDate};
use domain::{
    error::ValidationError,
    values::{ParseInput, is_blank, sanitize_text},
};

/// The most dates in one list: about 30 years of China's holidays.
const MAX_DATE_COUNT: usize = 1000;
/// The most days in one range. A longer one probably has a mistyped year.
const MAX_RANGE_DAYS: usize = 62;
/// How many characters of an invalid entry its error quotes.
const MAX_QUOTED_LENGTH: usize = 60;

const ENTRY_SEPARATORS: [char; 4] = [';', '；', '，', '、'];
const RANGE_SEPARATORS: [&str; 10] = [" to ", " through ", " - ", "至", "到", "~", "～", "..", "–", "—"];
/// Besides whitespace, these separate a date from the name of its holiday or its weekday.
const LABEL_SEPARATORS: [char; 6] = ['(', ')', '（', '）', ':', '：'];

type DateRange = RangeInclusive<NaiveDate>;

/// Returns every date that `lines` name. A line has dates and ranges, and words with no digit around them are ignored.
/// Fails at the first line that is neither blank nor such a line, and if there are over [`MAX_DATE_COUNT`] dates.
pub(super) fn parse_date_list(lines: &[&str]) -> Result<BTreeSet<NaiveDate>, ValidationError> {
    let mut dates = BTreeSet::new();
    for line in lines.iter().filter(|line| !is_blank(line)) {
        let line = sanitize_text(line)?;
        if !has_digit(&line) {
            return Err(to_entry_error(&line, ValidationError::BadDate));
        }
        for entry in line.split(ENTRY_SEPARATORS).filter(|entry| has_digit(entry)) {
            dates.extend(parse_entry(entry)?);
        }
        if dates.len() > MAX_DATE_COUNT {
            return Err(ValidationError::TooMany { limit: MAX_DATE_COUNT });
        }
    }
    Ok(dates)
}

/// A comma may be part of a date, so it separates dates only if `entry` is not one date or range.
fn parse_entry(entry: &str) -> Result<Vec<NaiveDate>, ValidationError> {
    let ranges = match parse_range(entry) {
        Ok(range) => vec![range],
        Err(error) => {
            let ranges: Result<Vec<DateRange>, _> = entry
                .split(',')
                .filter(|part| has_digit(part))
                .map(parse_range)
                .collect();
            ranges.map_err(|_| to_entry_error(entry, error))?
        }
    };
    let mut dates = Vec::new();
    for range in ranges {
        let days = range.start().iter_days().take_while(|date| range.contains(date));
        let range_dates: Vec<NaiveDate> = days.take(MAX_RANGE_DAYS + 1).collect();
        if range_dates.is_empty() || range_dates.len() > MAX_RANGE_DAYS {
            return Err(ValidationError::BadDateRange {
                text: quote_entry(entry),
                limit: MAX_RANGE_DAYS,
            });
        }
        dates.extend(range_dates);
    }
    Ok(dates)
}

/// Parses one date, or two with a separator between them. The range is empty if it ends before it starts.
fn parse_range(text: &str) -> Result<DateRange, ValidationError> {
    let single_date_error = match parse_labelled_date(text) {
        Ok(date) => return Ok(date..=date),
        Err(error) => error,
    };
    for separator in RANGE_SEPARATORS {
        if let Some((start_text, end_text)) = text.split_once(separator)
            && has_digit(start_text)
            && has_digit(end_text)
        {
            let start = parse_labelled_date(start_text)?;
            return Ok(start..=parse_range_end(end_text.trim(), start)?);
        }
    }
    Err(single_date_error)
}

/// The end may omit the year of `start`, or its year and month, as in `2027年10月1日至7日`.
fn parse_range_end(text: &str, start: NaiveDate) -> Result<NaiveDate, ValidationError> {
    parse_labelled_date(text).or_else(|error| {
        parse_labelled_date(&format!("{}-{text}", start.year()))
            .or_else(|_| parse_labelled_date(&format!("{}-{}-{text}", start.year(), start.month())))
            .map_err(|_| error)
    })
}

/// Parses the words from the first to the last that have a digit. The word before them may be the name of the month.
fn parse_labelled_date(text: &str) -> Result<NaiveDate, ValidationError> {
    let text = text.replace(LABEL_SEPARATORS, " ");
    let words: Vec<&str> = text.split_whitespace().collect();
    let first_index = words.iter().position(|word| has_digit(word));
    let last_index = words.iter().rposition(|word| has_digit(word));
    let (first_index, last_index) = first_index.zip(last_index).ok_or(ValidationError::BadDate)?;
    NaiveDate::parse(&words[first_index.saturating_sub(1)..=last_index].join(" "))
        .or_else(|_| NaiveDate::parse(&words[first_index..=last_index].join(" ")))
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

fn to_entry_error(entry: &str, cause: ValidationError) -> ValidationError {
    let text = quote_entry(entry);
    match cause {
        ValidationError::AmbiguousDate => ValidationError::AmbiguousListedDate { text },
        _ => ValidationError::BadListedDate { text },
    }
}

fn quote_entry(entry: &str) -> String {
    entry.trim().chars().take(MAX_QUOTED_LENGTH).collect()
}

#[cfg(test)]
mod tests {
    use chrono::Days;
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    const DATE_FORMATS: [&str; 7] = [
        "%Y-%m-%d",
        "%Y/%-m/%-d",
        "%Y%m%d",
        "%Y年%-m月%-d日",
        "%b %-d, %Y",
        "%A, %B %-d, %Y",
        "%-d %B %Y",
    ];

    #[test]
    fn parses_generated_dates_and_ranges_in_every_spelling() {
        let mut random = StdRng::seed_from_u64(17);
        let first_date = NaiveDate::from_ymd_opt(2026, 1, 1).unwrap();
        for _ in 0..2000 {
            let start = first_date + Days::new(random.random_range(0..1500));
            let day_count = random.random_range(1..=9);
            let expected: BTreeSet<NaiveDate> = start.iter_days().take(day_count).collect();
            let date_format = DATE_FORMATS.choose(&mut random).unwrap();
            let mut text = start.format(date_format).to_string();
            if day_count > 1 {
                text.push_str(RANGE_SEPARATORS.choose(&mut random).unwrap());
                text.push_str(&expected.last().unwrap().format(date_format).to_string());
            }
            let prefix = ["", "May Day\t", "春节："].choose(&mut random).unwrap();
            let suffix = ["", " New Year’s Day", "（周五）"].choose(&mut random).unwrap();
            let line = format!("{prefix}{text}{suffix}");
            assert_eq!(parse_date_list(&[&line]), Ok(expected), "{line}");
        }
    }

    #[test]
    fn rejects_a_line_that_could_be_misread() {
        for (line, expected_code) in [
            ("Christmas", "bad_date"),
            ("Dec 25", "bad_date"),
            ("2027-02-30", "bad_date"),
            ("2027-10-01\t2027-10-07", "bad_date"),
            ("2027-10-01 until 2027-10-07", "bad_date"),
            ("3/4/2027", "ambiguous_date"),
            ("2027-10-07 to 2027-10-01", "bad_date_range"),
            ("2027-10-01 to 2072-10-07", "bad_date_range"),
        ] {
            assert_eq!(parse_date_list(&[line]).unwrap_err().code(), expected_code, "{line}");
        }
    }
}
