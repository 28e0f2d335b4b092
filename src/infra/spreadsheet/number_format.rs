//! Renders a cell's value under its Excel number format.

use std::collections::HashMap;

use ssfmt::{
    FormatOptions, NumberFormat, Section,
    ast::{DigitPlaceholder, FormatPart},
};

use super::cell::{CellType, format_general};

/// Excel's limit on a format code, in characters.
const MAX_CODE_LENGTH: usize = 255;
/// Excel allows about 250 custom formats in a workbook.
const MAX_CACHED_FORMATS: usize = 1000;
/// The built-in formats that show the currency symbol of whichever computer opens the file.
const LOCAL_CURRENCY_FORMAT_IDS: [u32; 6] = [5, 6, 7, 8, 42, 44];

/// Replaces a literal slash in a format code, since ssfmt parses any slash as that of a fraction.
const SLASH_PLACEHOLDER: &str = "\u{E000}";

/// The formats of one workbook, each parsed on first use.
#[derive(Default)]
pub(super) struct FormatCache {
    /// By format id. None if the code cannot be parsed.
    formats: HashMap<Option<u32>, Option<ParsedFormat>>,
}

struct ParsedFormat {
    for_integers: NumberFormat,
    for_fractions: NumberFormat,
    /// Present if the format puts literal text around a text cell.
    for_text: Option<NumberFormat>,
    /// The fewest and the most decimal places, if a positive number is shown as nothing but its digits.
    plain_decimal_places: Option<(usize, usize)>,
}

impl FormatCache {
    /// Returns the text and the type of a cell that holds `number`.
    pub fn render_number(&mut self, number: f64, format: Option<&calamine::NumberFormat>) -> (String, CellType) {
        let digits = format_general(number);
        let Some(format) = format.filter(|format| !is_general(format) && number.abs() < 1e15) else {
            return (digits, CellType::Number);
        };
        match self.get_or_parse(format) {
            Some(parsed) => parsed.render_number(number, digits),
            None => (digits, CellType::UnreadableFormat),
        }
    }

    /// Returns what a cell that holds `text` displays, if its format adds a prefix or a suffix.
    pub fn render_text(&mut self, text: &str, format: Option<&calamine::NumberFormat>) -> Option<String> {
        let format = format.filter(|format| !is_general(format) && !text.is_empty())?;
        let rendered = self
            .get_or_parse(format)?
            .for_text
            .as_ref()?
            .format_text(text, &FormatOptions::default());
        Some(rendered.replace(SLASH_PLACEHOLDER, "/"))
    }

    fn get_or_parse(&mut self, format: &calamine::NumberFormat) -> Option<&ParsedFormat> {
        if self.formats.len() > MAX_CACHED_FORMATS {
            self.formats.clear();
        }
        self.formats
            .entry(format.format_id)
            .or_insert_with(|| ParsedFormat::parse(format))
            .as_ref()
    }
}

fn is_general(format: &calamine::NumberFormat) -> bool {
    matches!(format.format_code.as_str(), "General" | "@" | "")
}

impl ParsedFormat {
    fn parse(format: &calamine::NumberFormat) -> Option<Self> {
        let mut code = format.format_code.clone();
        if code.chars().count() > MAX_CODE_LENGTH {
            return None;
        }
        if format
            .format_id
            .is_some_and(|id| LOCAL_CURRENCY_FORMAT_IDS.contains(&id))
        {
            code = code.replace("\"$\"", "");
        }
        code = replace_literal_slashes(&code);
        // An empty section hides the value, but ssfmt would show it as General does.
        let sections = code
            .split(';')
            .map(|section| if section.is_empty() { "\" \"" } else { section });
        code = sections.collect::<Vec<&str>>().join(";");
        let for_integers = NumberFormat::parse(&replace_general(&code, "0")).ok()?;
        let for_fractions = NumberFormat::parse(&replace_general(&code, "0.##########")).ok()?;
        Some(Self {
            for_text: build_text_format(&NumberFormat::parse(&code).ok()?),
            plain_decimal_places: for_fractions.sections().first().and_then(count_plain_decimal_places),
            for_integers,
            for_fractions,
        })
    }

    /// `digits` is `number` in the General format.
    fn render_number(&self, number: f64, mut digits: String) -> (String, CellType) {
        let decimal_places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        if let Some((min_places, max_places)) = self.plain_decimal_places
            && number > 0.0
            && decimal_places <= max_places
        {
            if decimal_places == 0 && min_places > 0 {
                digits.push('.');
            }
            digits.extend(std::iter::repeat_n('0', min_places.saturating_sub(decimal_places)));
            return (digits, CellType::Number);
        }

        let rendered = match decimal_places {
            0 => self.for_integers.try_format(number.round(), &FormatOptions::default()),
            // Excel rounds the decimal digits, so 1.005 shows as 1.01 although its binary value is just below.
            _ => self
                .for_fractions
                .try_format(number * (1.0 + 2.0 * f64::EPSILON), &FormatOptions::default()),
        };
        let Ok(text) = rendered else {
            return (digits, CellType::UnreadableFormat);
        };
        if text.contains(char::is_alphanumeric) {
            (text.replace(SLASH_PLACEHOLDER, "/"), CellType::Formatted(number))
        } else if number != 0.0 {
            (digits, CellType::UnreadableFormat)
        } else if text.trim().is_empty() {
            (String::new(), CellType::Text)
        } else {
            // Accounting formats show zero as a dash.
            (digits, CellType::Number)
        }
    }
}

/// Puts [`SLASH_PLACEHOLDER`] in place of each quoted or escaped slash in `code`.
fn replace_literal_slashes(code: &str) -> String {
    let mut segments: Vec<String> = code.split('"').map(str::to_owned).collect();
    for (index, segment) in segments.iter_mut().enumerate() {
        let is_quoted = index % 2 == 1;
        *segment = if is_quoted {
            segment.replace('/', SLASH_PLACEHOLDER)
        } else {
            segment.replace(r"\/", &format!("\"{SLASH_PLACEHOLDER}\""))
        };
    }
    segments.join("\"")
}

/// Puts `placeholders` where `code` shows a number as General does. ssfmt misplaces the literals around
/// `General` and drops those around `@`, and either shows a long number with an exponent.
fn replace_general(code: &str, placeholders: &str) -> String {
    let has_one_section = !code.contains(';');
    let mut segments: Vec<String> = code.split('"').map(str::to_owned).collect();
    for unquoted in segments.iter_mut().step_by(2) {
        for keyword in ["General", "GENERAL", "general"] {
            *unquoted = unquoted.replace(keyword, placeholders);
        }
        if has_one_section {
            *unquoted = unquoted.replace('@', placeholders);
        }
    }
    segments.join("\"")
}

/// ssfmt applies only a fourth section to text, but Excel applies whichever section has the `@`.
fn build_text_format(format: &NumberFormat) -> Option<NumberFormat> {
    let section = format
        .sections()
        .iter()
        .find(|section| section.has_text_placeholder())?;
    let placeholder_count = section
        .parts
        .iter()
        .filter(|part| **part == FormatPart::TextPlaceholder)
        .count();
    if placeholder_count > 1
        || section
            .parts
            .iter()
            .all(|part| *part == FormatPart::TextPlaceholder || is_padding(part))
    {
        return None;
    }
    Some(NumberFormat::from_sections(vec![section.clone(); 4]))
}

fn is_padding(part: &FormatPart) -> bool {
    match part {
        FormatPart::Skip(_) | FormatPart::Fill(_) => true,
        FormatPart::Literal(text) | FormatPart::EscapedLiteral(text) => text.trim().is_empty(),
        _ => false,
    }
}

/// Returns the fewest and the most decimal places of a section such as `#,##0.00`, and None for any section
/// that has a condition, leading zeros, a literal or a scale.
fn count_plain_decimal_places(section: &Section) -> Option<(usize, usize)> {
    let start = section.parts.iter().position(|part| !is_padding(part))?;
    let end = section.parts.iter().rposition(|part| !is_padding(part))?;
    let parts = &section.parts[start..=end];
    let point = parts
        .iter()
        .position(|part| *part == FormatPart::DecimalPoint)
        .unwrap_or(parts.len());
    let integer_parts = &parts[..point];
    let decimal_parts = parts.get(point + 1..).unwrap_or_default();

    let is_digit = |part: &FormatPart| matches!(part, FormatPart::Digit(_));
    let is_zero = |part: &&FormatPart| **part == FormatPart::Digit(DigitPlaceholder::Zero);
    let (last_integer_part, leading_parts) = integer_parts.split_last()?;
    let is_plain = section.condition.is_none()
        && is_digit(last_integer_part)
        && leading_parts
            .iter()
            .all(|part| *part == FormatPart::ThousandsSeparator || (is_digit(part) && !is_zero(&part)))
        && decimal_parts.iter().all(is_digit);
    if !is_plain {
        return None;
    }
    Some((decimal_parts.iter().filter(is_zero).count(), decimal_parts.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_format(code: &str) -> calamine::NumberFormat {
        let mut format = calamine::NumberFormat::default();
        format.format_code = code.to_owned();
        format
    }

    #[test]
    fn renders_numbers_as_excel_displays_them() {
        for (number, code, expected) in [
            (4217.0, "00000000", "00004217"),
            (12_345_678.0, r"000\-00\-0000", "012-34-5678"),
            (220_123.0, r"00\/0000", "22/0123"),
            (220_123.0, r#""LI/"00"/"0000"#, "LI/22/0123"),
            (42.0, r#""US-"0000"#, "US-0042"),
            (42.0, r#""US-"General"#, "US-42"),
            (42.0, r#""US-"@"#, "US-42"),
            (123_456_789_012.0, r#""P"General"#, "P123456789012"),
            (12.5, r#"General"万""#, "12.5万"),
            (50.0, "0万", "50万"),
            (500_000.0, r#"0\.0,"万""#, "50.0万"),
            (1200.5, "¥#,##0.00", "¥1,200.50"),
            (1200.5, r"[$€-407]\ #,##0.00", "€ 1,200.50"),
            (1.005, "0.00", "1.01"),
            (
                5_035_550_142.0,
                r"[<=9999999]###\-####;\(###\)\ ###\-####",
                "(503) 555-0142",
            ),
            (0.125, "0.0%", "12.5%"),
        ] {
            let (text, cell_type) = FormatCache::default().render_number(number, Some(&create_format(code)));
            assert_eq!(
                (text.trim(), cell_type),
                (expected, CellType::Formatted(number)),
                "{code}"
            );
        }
    }

    #[test]
    fn keeps_the_digits_of_plain_and_hidden_numbers() {
        for (number, code, expected) in [
            (1200.5, "#,##0.00_);[Red](#,##0.00)", ("1200.50", CellType::Number)),
            (
                0.0,
                r#"_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)"#,
                ("0", CellType::Number),
            ),
            (7.0, ";;;", ("7", CellType::UnreadableFormat)),
            (0.0, "0;-0;;@", ("", CellType::Text)),
        ] {
            let (text, cell_type) = FormatCache::default().render_number(number, Some(&create_format(code)));
            assert_eq!((text.as_str(), cell_type), expected, "{code}");
        }
    }

    #[test]
    fn renders_literals_around_text() {
        let render = |code: &str| FormatCache::default().render_text("0042", Some(&create_format(code)));
        assert_eq!(render(r#""US-"@"#).as_deref(), Some("US-0042"));
        assert_eq!(render("0;-0;0;_(@_)"), None);
    }
}
