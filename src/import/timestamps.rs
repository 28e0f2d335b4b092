//! Resolves the date of a timestamp that states its offset from UTC.

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use domain::{
    error::ValidationError,
    policy::Jurisdiction,
    values::{ParseInput, normalize_text},
};

/// The offsets from UTC, in hours, of Hawaii and of the east coast in summer.
const US_OFFSET_HOURS: [i64; 2] = [-10, -4];

/// Returns the date of `timestamp` where a policy of `jurisdiction` is. `written_date` is its date part as it
/// has been read, and is returned as it is if the timestamp states no offset. Fails if its time is invalid, or
/// if the date depends on a time zone that the jurisdiction doesn't determine.
pub(super) fn resolve_date(
    timestamp: &str,
    written_date: String,
    jurisdiction: Option<Jurisdiction>,
) -> Result<String, ValidationError> {
    let Some(jurisdiction) = jurisdiction.filter(|_| timestamp.contains([':', '：'])) else {
        return Ok(written_date);
    };
    let Some((time, offset)) = parse_time_and_offset(timestamp)? else {
        return Ok(written_date);
    };
    let Ok(date) = NaiveDate::parse(&written_date) else {
        return Ok(written_date);
    };
    // Midnight is how a program writes a date that has no time.
    if time == NaiveTime::MIN {
        return Ok(written_date);
    }
    let instant = (date.and_time(time) - offset).and_utc();
    let [west, east] = US_OFFSET_HOURS.map(TimeDelta::hours);
    match jurisdiction {
        Jurisdiction::China => Ok(jurisdiction.get_today(instant).to_string()),
        // Any offset but UTC's says where the writer was, so the written date is the local one.
        Jurisdiction::UnitedStates if (west..=east).contains(&offset) => Ok(written_date),
        Jurisdiction::Other if !offset.is_zero() => Ok(written_date),
        Jurisdiction::UnitedStates if (instant + west).date_naive() == (instant + east).date_naive() => {
            Ok(jurisdiction.get_today(instant).to_string())
        }
        _ => Err(ValidationError::AmbiguousTimestamp),
    }
}

/// Returns None for a local time, and for a zone's abbreviation such as `EST`, which also marks a local time.
fn parse_time_and_offset(timestamp: &str) -> Result<Option<(NaiveTime, TimeDelta)>, ValidationError> {
    let timestamp = normalize_text(timestamp).to_ascii_uppercase();
    let Some(start) = timestamp
        .find(':')
        .and_then(|colon| timestamp[..colon].rfind([' ', 'T']))
    else {
        return Ok(None);
    };
    let rest = &timestamp[start + 1..];
    let clock_length = rest.find(|character: char| !character.is_ascii_digit() && !":.,".contains(character));
    let (clock, rest) = rest.split_at(clock_length.unwrap_or(rest.len()));
    let rest = rest.trim_start();
    let has_meridiem = rest.starts_with("AM") || rest.starts_with("PM");
    let (meridiem, zone) = rest.split_at(if has_meridiem { 2 } else { 0 });
    let zone = zone.trim_start();
    let offset = match ["UTC", "GMT", "Z"].iter().find_map(|name| zone.strip_prefix(name)) {
        Some(offset) => offset.trim_start(),
        None if zone.starts_with(['+', '-']) => zone,
        None => return Ok(None),
    };

    let clock = clock.replace(',', ".") + meridiem;
    let patterns = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p"];
    let time = patterns
        .iter()
        .find_map(|pattern| NaiveTime::parse_from_str(&clock, pattern).ok());
    time.zip(parse_offset(offset)).map(Some).ok_or(ValidationError::BadDate)
}

/// Parses `+8`, `+08`, `+0800` or `+08:00`. Text with no sign is UTC's own offset.
fn parse_offset(text: &str) -> Option<TimeDelta> {
    let Some(unsigned) = text.strip_prefix(['+', '-']) else {
        return Some(TimeDelta::zero());
    };
    let digits: String = unsigned
        .chars()
        .filter(|character| *character != ':')
        .take_while(char::is_ascii_digit)
        .collect();
    let number: i64 = digits.parse().ok().filter(|number| *number <= 1400)?;
    let minutes = if digits.len() <= 2 {
        number * 60
    } else {
        number / 100 * 60 + number % 100
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Some(TimeDelta::minutes(sign * minutes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_a_date_or_rejects_an_ambiguous_one() {
        use Jurisdiction::{China, Other, UnitedStates};
        for (time, jurisdiction, expected_day) in [
            ("T16:00:00Z", China, Some(11)),
            ("T15:59:59.999Z", China, Some(10)),
            (" 4:00:00 PM +00:00", China, Some(11)),
            (" 16:00:00+00", China, Some(11)),
            (" 16:00 UTC", China, Some(11)),
            (" 23:00:00 GMT+8", China, Some(10)),
            ("T12:00:00-0500", China, Some(11)),
            (" 23:00:00", China, Some(10)),
            ("T00:00:00Z", UnitedStates, Some(10)),
            ("T00:30:00-05:00", UnitedStates, Some(10)),
            (" 23:00 EST", UnitedStates, Some(10)),
            ("T16:00:00Z", UnitedStates, Some(10)),
            ("T02:00:00Z", UnitedStates, Some(9)),
            ("T05:00:00Z", UnitedStates, None),
            ("T09:00:00+11:00", Other, Some(10)),
            ("T13:00:00Z", Other, None),
        ] {
            let date = resolve_date(
                &format!("2022-01-10{time}"),
                "2022-01-10".to_owned(),
                Some(jurisdiction),
            );
            let expected = expected_day
                .map(|day| format!("2022-01-{day:02}"))
                .ok_or(ValidationError::AmbiguousTimestamp);
            assert_eq!(date, expected, "{time} in {jurisdiction:?}");
        }
    }
}
