//! Generates a whole policy.

use chrono::Datelike;
use domain::policy::Jurisdiction;
use rand::RngExt;
use serde_json::{Value, json};

use super::generator::SampleGenerator;

impl SampleGenerator {
    /// Returns the next policy.
    pub fn generate_policy(&mut self) -> Value {
        self.jurisdiction = self.choose_one(&[Jurisdiction::China, Jurisdiction::UnitedStates]);
        self.sequence_number += self.rng.random_range(1..9);
        let issued_on = self.generate_date(2016, 2025);
        let family = self.generate_family(issued_on);
        let coverage = self.generate_coverage(&family, issued_on);
        let status = if self.rng.random_bool(0.85) {
            "in_force"
        } else {
            self.choose_one(&["paid_up", "grace"])
        };
        json!({
            "number": format!("{}-{}-{:06}", self.jurisdiction.code(), issued_on.year(), self.sequence_number),
            "jurisdiction": self.jurisdiction,
            "currency": self.choose_by_jurisdiction("CNY", "USD"),
            "status": status,
            "issued_on": issued_on,
            "basic": family.basic,
            "beneficiaries": family.beneficiaries,
            "coverage": coverage,
        })
    }
}
