//! The generator's state, and its random choices.

use chrono::NaiveDate;
use domain::policy::Jurisdiction;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::words::WordLists;

/// A source of valid policies with distinct numbers.
pub struct SampleGenerator {
    pub(super) rng: StdRng,
    /// That of the policy that is being generated.
    pub(super) jurisdiction: Jurisdiction,
    /// The last part of the latest policy's number.
    pub(super) sequence_number: u32,
}

impl SampleGenerator {
    /// Returns a generator that gives the same policies for the same `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: StdRng::seed_from_u64(seed),
            jurisdiction: Jurisdiction::China,
            sequence_number: 100,
        }
    }

    pub(super) fn choose_one<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())]
    }

    pub(super) fn choose_by_jurisdiction<T>(&self, chinese: T, american: T) -> T {
        if self.jurisdiction == Jurisdiction::China {
            chinese
        } else {
            american
        }
    }

    pub(super) fn choose_word(&mut self, [chinese, english]: WordLists) -> &'static str {
        let words: Vec<&'static str> = self.choose_by_jurisdiction(chinese, english).split(',').collect();
        self.choose_one(&words)
    }

    pub(super) fn generate_date(&mut self, first_year: i32, last_year: i32) -> NaiveDate {
        let year = self.rng.random_range(first_year..=last_year);
        NaiveDate::from_yo_opt(year, self.rng.random_range(1..=365)).unwrap_or_default()
    }
}
