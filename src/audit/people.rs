//! Resolution of the audit trail's `person` filter to user ids.

use domain::{i18n::Language, values::normalize_text};

use crate::actor::COMMAND_LINE_USER_ID;

const LANGUAGES: [Language; 2] = [Language::English, Language::Chinese];

/// A user's id and names.
pub(super) struct Person {
    pub id: i32,
    pub name: String,
    pub full_name: String,
}

impl Person {
    /// Returns every label with which the trail displays this person, normalized.
    fn list_labels(&self) -> Vec<String> {
        let mut labels = vec![normalize_label(&self.name), normalize_label(&self.full_name)];
        for language in LANGUAGES {
            labels.push(normalize_label(&language.with_remark(&self.full_name, &self.name)));
            if self.id == COMMAND_LINE_USER_ID {
                labels.push(normalize_label(language.command_line()));
            }
        }
        labels
    }
}

/// Returns the ids of the `people` who have `query` as a label. If there are none, returns the ids of those who have
/// every word of `query` in one label.
pub(super) fn find_user_ids(people: &[Person], query: &str) -> Vec<i32> {
    let query = normalize_label(query);
    let contains_all_words = |label: &String| query.split_whitespace().all(|word| label.contains(word));
    let mut exact_matches = Vec::new();
    let mut partial_matches = Vec::new();
    for person in people {
        let labels = person.list_labels();
        if labels.contains(&query) {
            exact_matches.push(person.id);
        } else if labels.iter().any(contains_all_words) {
            partial_matches.push(person.id);
        }
    }
    if exact_matches.is_empty() {
        partial_matches
    } else {
        exact_matches
    }
}

fn normalize_label(text: &str) -> String {
    normalize_text(text).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_exact_matches_to_partial_matches() {
        let names = [
            ("command line", "Command line"),
            ("sam", "Sam Okafor"),
            ("samira", "Samira Okafor"),
            ("王芳", "王芳"),
            ("wang2", "王芳"),
            ("wang3", "王芳（理赔）"),
        ];
        let to_person = |(id, (name, full_name)): (i32, (&str, &str))| Person {
            id,
            name: name.to_owned(),
            full_name: full_name.to_owned(),
        };
        let people: Vec<Person> = (0..).zip(names).map(to_person).collect();
        let cases: [(&str, &[i32]); 9] = [
            ("SAM", &[1]),
            ("okafor", &[1, 2]),
            ("Okafor Samira", &[2]),
            ("王芳", &[3, 4]),
            ("王芳（王芳）", &[3]),
            ("王芳 (wang2)", &[4]),
            ("王芳(理赔)", &[5]),
            ("命令行", &[0]),
            ("%", &[]),
        ];
        for (query, expected) in cases {
            assert_eq!(find_user_ids(&people, query), expected, "{query}");
        }
    }
}
