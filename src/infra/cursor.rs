//! Cursors for keyset pagination. Clients store them, so the format of an existing cursor must not change.

use std::{fmt::Display, str::FromStr};

/// Returns the cursor for a sort key of two parts. The text of `first` must not contain `separator`.
pub fn encode_cursor(first: impl Display, separator: char, second: impl Display) -> String {
    format!("{first}{separator}{second}")
}

/// Returns the parts that [`encode_cursor`] joined, or `None` if `cursor` lacks `separator` or a part doesn't parse.
pub fn decode_cursor<First: FromStr, Second: FromStr>(cursor: &str, separator: char) -> Option<(First, Second)> {
    let (first, second) = cursor.split_once(separator)?;
    Some((first.parse().ok()?, second.parse().ok()?))
}

/// Truncates `rows` to `page_size`. Returns the cursor of the last remaining row, or `None` if no row was removed.
///
/// The caller reads one row more than `page_size`, to learn whether there is a next page.
pub fn take_page<Row>(
    rows: &mut Vec<Row>,
    page_size: usize,
    build_cursor: impl FnOnce(&Row) -> String,
) -> Option<String> {
    if rows.len() <= page_size {
        return None;
    }
    rows.truncate(page_size);
    rows.last().map(build_cursor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodes_and_decodes_both_parts() {
        let cursor = encode_cursor(1_767_225_600_000_000_u64, '_', -42);
        assert_eq!(cursor, "1767225600000000_-42");
        assert_eq!(decode_cursor(&cursor, '_'), Some((1_767_225_600_000_000_u64, -42_i64)));
    }

    #[test]
    fn keeps_a_separator_in_the_second_part() {
        let expected = ("lin".to_owned(), "A~1".to_owned());
        assert_eq!(decode_cursor("lin~A~1", '~'), Some(expected));
    }

    #[test]
    fn rejects_a_malformed_cursor() {
        for cursor in ["", "1", "_", "1_", "x_1", "-1_1", "1_2_3", "1~2"] {
            assert_eq!(decode_cursor::<u64, i64>(cursor, '_'), None, "{cursor}");
        }
    }

    #[test]
    fn returns_a_cursor_only_if_there_is_a_next_page() {
        let mut rows = vec![7, 8, 9];
        assert_eq!(take_page(&mut rows, 3, i32::to_string), None);
        assert_eq!(rows, [7, 8, 9]);
        assert_eq!(take_page(&mut rows, 2, i32::to_string).as_deref(), Some("8"));
        assert_eq!(rows, [7, 8]);
    }
}
