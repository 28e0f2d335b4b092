//! The forms in which a name may be typed: starting at any of its words, and in pinyin.

use deunicode::deunicode_char;
use domain::values::normalize_text;
use pinyin::ToPinyin;

/// Only this many words of a name are indexed. Each Chinese character is a word.
const MAX_NAME_WORDS: usize = 24;

/// The characters whose reading as a surname differs from their usual reading.
const SURNAME_READINGS: [(char, &str); 20] = [
    ('曾', "zeng"),
    ('单', "shan"),
    ('解', "xie"),
    ('区', "ou"),
    ('仇', "qiu"),
    ('朴', "piao"),
    ('查', "zha"),
    ('乐', "yue"),
    ('覃', "qin"),
    ('缪', "miao"),
    ('翟', "zhai"),
    ('盖', "ge"),
    ('尉', "yu"),
    ('长', "zhang"),
    ('种', "chong"),
    ('召', "shao"),
    ('秘', "bi"),
    ('繁', "po"),
    ('折', "she"),
    ('员', "yun"),
];

/// Returns the words of `text` in lowercase and without accents. Each Chinese character is a word.
pub fn split_words(text: &str) -> Vec<String> {
    let mut separated = String::new();
    for character in normalize_text(text).chars() {
        match character {
            // CJK ideographs.
            '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' => {
                separated.extend([' ', character, ' ']);
            }
            'a'..='z' | 'A'..='Z' | '0'..='9' => separated.push(character),
            // Combining accents.
            '\u{300}'..='\u{36F}' => {}
            _ if character.is_alphanumeric() => match deunicode_char(character) {
                Some(latin) => separated.extend(latin.chars().filter(char::is_ascii_alphanumeric)),
                None => separated.push(character),
            },
            _ => separated.push(' '),
        }
    }
    separated.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// Returns each rotation of the words of `name`, so that a search may start at any word. A Latin name also appears
/// without its middle names, and a Chinese name also in pinyin and as its pinyin initials.
pub(super) fn build_name_variants(name: &str) -> Vec<String> {
    let mut words = split_words(name);
    words.truncate(MAX_NAME_WORDS);

    let mut variants: Vec<String> = build_rotations(&words).collect();
    if let [first, _, .., last] = words.as_slice()
        && first.is_ascii()
    {
        variants.push(format!("{first}{last}"));
    }
    for syllables in build_pinyin_readings(&words) {
        variants.extend(build_rotations(&syllables));
        let initials = syllables.iter().filter_map(|syllable| syllable.chars().next());
        variants.push(initials.collect());
    }
    variants
}

fn build_rotations(words: &[String]) -> impl Iterator<Item = String> {
    (0..words.len()).map(|start| words[start..].concat() + &words[..start].concat())
}

/// Returns the ways to type `words` in pinyin, with `ü` both as `v` and as `u`. It is empty if no word is Chinese.
fn build_pinyin_readings(words: &[String]) -> Vec<Vec<String>> {
    if words.iter().all(|word| find_pinyin(word).is_none()) {
        return Vec::new();
    }
    let usual_reading: Vec<&str> = words.iter().map(|word| find_pinyin(word).unwrap_or(word)).collect();
    let mut readings = vec![usual_reading];
    if let Some(surname) = find_surname_reading(&words[0]) {
        let mut surname_reading = readings[0].clone();
        surname_reading[0] = surname;
        readings.push(surname_reading);
    }

    let mut ascii_readings: Vec<Vec<String>> = Vec::new();
    for reading in &readings {
        for letter in ["v", "u"] {
            ascii_readings.push(reading.iter().map(|syllable| syllable.replace('ü', letter)).collect());
        }
    }
    ascii_readings.dedup();
    ascii_readings
}

/// Returns the usual reading of the first character of `word`, without its tone, or `None` if it is not Chinese.
fn find_pinyin(word: &str) -> Option<&'static str> {
    Some(word.chars().next()?.to_pinyin()?.plain())
}

fn find_surname_reading(word: &str) -> Option<&'static str> {
    let (_, reading) = SURNAME_READINGS
        .iter()
        .find(|(surname, _)| word.starts_with(*surname))?;
    Some(reading)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_at_punctuation_and_at_each_chinese_character() {
        assert_eq!(split_words("Zoë O'Brien-Müller"), ["zoe", "o", "brien", "muller"]);
        assert_eq!(split_words("林海涛 Lin"), ["林", "海", "涛", "lin"]);
    }

    #[test]
    fn a_latin_name_starts_at_any_word_and_may_omit_its_middle_names() {
        assert_eq!(
            build_name_variants("Ann B Cole"),
            ["annbcole", "bcoleann", "coleannb", "anncole"]
        );
    }

    #[test]
    fn a_chinese_name_has_pinyin_and_initials() {
        assert_eq!(
            build_name_variants("吕明"),
            ["吕明", "明吕", "lvming", "minglv", "lm", "luming", "minglu", "lm"]
        );
    }

    #[test]
    fn a_surname_has_its_own_reading() {
        assert!(build_name_variants("单明").contains(&"shanming".to_owned()));
    }
}
