//! Generates a policy's base cover and riders.

use chrono::{Days, Months, NaiveDate};
use rand::RngExt;
use serde_json::{Value, json};

use super::{family::Family, generator::SampleGenerator};

/// An insurance product.
#[derive(Clone, Copy)]
struct SamplePlan {
    chinese_name: &'static str,
    english_name: &'static str,
    kind: &'static str,
    /// `None` for lifetime.
    term_years: Option<u32>,
}

impl SamplePlan {
    const fn new(
        chinese_name: &'static str,
        english_name: &'static str,
        kind: &'static str,
        term_years: Option<u32>,
    ) -> Self {
        Self {
            chinese_name,
            english_name,
            kind,
            term_years,
        }
    }
}

const BASE_PLANS: [SamplePlan; 4] = [
    SamplePlan::new("安心定期 30", "Term 30", "term_life", Some(30)),
    SamplePlan::new("守护定期 20", "Term 20", "term_life", Some(20)),
    SamplePlan::new("传家终身寿", "Heritage Whole Life", "whole_life", None),
    SamplePlan::new("丰年两全 25", "Harvest Endowment 25", "endowment", Some(25)),
];
const RIDER_PLANS: [SamplePlan; 3] = [
    SamplePlan::new("康宁重疾", "Care Plus", "critical_illness", Some(20)),
    SamplePlan::new("百万医疗", "Hospital Shield", "medical", Some(15)),
    SamplePlan::new("畅行意外", "Accident Guard", "accident", Some(15)),
];
/// The most death cover that a young child may have in China.
const CHILD_SUM_INSURED: u32 = 200_000;

impl SampleGenerator {
    pub(super) fn generate_coverage(&mut self, family: &Family, issued_on: NaiveDate) -> Value {
        let sum_insured = if family.is_insured_child {
            CHILD_SUM_INSURED
        } else {
            self.choose_one(&[100_000, 250_000, 300_000, 500_000, 1_000_000])
        };
        let base_plan = self.choose_one(&BASE_PLANS);
        let mut items = vec![self.generate_item("base", base_plan, sum_insured, issued_on)];
        for plan in RIDER_PLANS {
            let is_chosen = self.rng.random_bool(0.35);
            let exceeds_child_limit = family.is_insured_child && plan.kind == "accident";
            if is_chosen && !exceeds_child_limit {
                items.push(self.generate_item("rider", plan, sum_insured / 2, issued_on));
            }
        }
        json!({ "frequency": "annual", "items": items })
    }

    fn generate_item(&mut self, role: &str, plan: SamplePlan, sum_insured: u32, starts_on: NaiveDate) -> Value {
        let rate_range = if matches!(plan.kind, "whole_life" | "endowment") {
            14..26
        } else {
            1..5
        };
        let rate_per_thousand = self.rng.random_range(rate_range);
        let premium = sum_insured / 1000 * rate_per_thousand + self.choose_one(&[0, 20, 45, 60]);
        json!({
            "role": role,
            "kind": plan.kind,
            "plan": self.choose_by_jurisdiction(plan.chinese_name, plan.english_name),
            "sum_insured": sum_insured.to_string(),
            "premium": premium.to_string(),
            "starts_on": starts_on,
            "ends_on": plan.term_years.map(|years| starts_on + Months::new(12 * years) - Days::new(1)),
            "waiting_days": matches!(plan.kind, "critical_illness" | "medical").then_some(90),
            "deductible": (plan.kind == "medical").then(|| self.choose_by_jurisdiction("10000", "1500")),
        })
    }
}
