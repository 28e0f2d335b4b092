//! Tests of the parsers, the rules, the merge, masking and the editor, with no store and no browser.

mod approval_rules;
mod backdating;
mod dates;
mod editor;
mod fixtures;
mod fuzz;
mod masking;
mod merge;
mod policy_validation;
mod section_merge;
mod section_rules;
mod values;

use proptest::test_runner::{Config, RngSeed};

/// Returns a proptest configuration that generates the same cases on every run.
fn build_seeded_config() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..Config::default()
    }
}
