//! Generates a policy's parties and beneficiaries, who are one family.

use chrono::{Datelike, NaiveDate};
use domain::values::{Identity, Sex};
use rand::RngExt;
use serde_json::{Value, json};

use super::{
    generator::SampleGenerator,
    words::{CITIES, FEMALE_GIVEN_NAMES, MALE_GIVEN_NAMES, OCCUPATIONS, STREETS, SURNAMES},
};

/// No region has this code, so no generated resident ID is a real one.
const UNASSIGNED_REGION_CODE: &str = "990100";

/// The data of a policy's two sections about people.
pub(super) struct Family {
    pub basic: Value,
    pub beneficiaries: Value,
    /// Whether the insured is the owner's child, and not the owner.
    pub is_insured_child: bool,
}

impl SampleGenerator {
    pub(super) fn generate_family(&mut self, issued_on: NaiveDate) -> Family {
        let surname = self.choose_word(SURNAMES);
        let (sex, spouse_sex) = self.choose_one(&[(Sex::Female, Sex::Male), (Sex::Male, Sex::Female)]);
        let owner = self.generate_owner(surname, sex);
        let birth_surname = self.choose_word(SURNAMES);
        let spouse_surname = self.choose_by_jurisdiction(birth_surname, surname);
        let spouse_name = Value::from(self.generate_name(spouse_surname, spouse_sex));
        let child = self.generate_child(surname, sex, issued_on, &owner["name"]);

        let is_insured_child = self.rng.random_bool(0.2);
        let beneficiaries = match self.rng.random_range(0..8) {
            _ if is_insured_child => build_named_designation([
                build_beneficiary(1, &owner["name"], "parent", "50"),
                build_beneficiary(1, &spouse_name, "parent", "50"),
            ]),
            0 => json!({ "designation": self.choose_by_jurisdiction("legal_heirs", "estate") }),
            1..=3 => build_named_designation([
                build_beneficiary(1, &spouse_name, "spouse", "60"),
                build_beneficiary(1, &child["name"], "child", "40"),
            ]),
            _ => build_named_designation([
                build_beneficiary(1, &spouse_name, "spouse", "100"),
                build_beneficiary(2, &child["name"], "child", "100"),
            ]),
        };
        let basic = if is_insured_child {
            json!({ "owner": owner, "insured": child, "owner_relation": "parent" })
        } else {
            json!({ "owner": owner, "owner_relation": "self" })
        };
        Family {
            basic,
            beneficiaries,
            is_insured_child,
        }
    }

    fn generate_owner(&mut self, surname: &str, sex: Sex) -> Value {
        let born_on = self.generate_date(1965, 1990);
        let mut owner = self.generate_person(surname, sex, born_on);
        owner["address"] = self.generate_address().into();
        owner["phone"] = self.generate_phone().into();
        owner["email"] = format!("customer{}@example.com", self.sequence_number).into();
        owner["occupation"] = self.choose_word(OCCUPATIONS).into();
        owner
    }

    /// Returns a child who is at most 8 years old in the year of `issued_on`, and whose name is not `owner_name`.
    fn generate_child(&mut self, surname: &str, sex: Sex, issued_on: NaiveDate, owner_name: &Value) -> Value {
        let born_on = self.generate_date(issued_on.year() - 8, issued_on.year() - 1);
        loop {
            let child = self.generate_person(surname, sex, born_on);
            if child["name"] != *owner_name {
                return child;
            }
        }
    }

    fn generate_person(&mut self, surname: &str, sex: Sex, born_on: NaiveDate) -> Value {
        let resident_id = json!({ "kind": "resident_id", "number": self.generate_resident_id(sex, born_on) });
        let ssn = json!({ "kind": "ssn", "number": self.generate_ssn() });
        json!({
            "kind": "person",
            "name": self.generate_name(surname, sex),
            "sex": sex,
            "born_on": born_on,
            "identity": self.choose_by_jurisdiction(resident_id, ssn),
        })
    }

    fn generate_resident_id(&mut self, sex: Sex, born_on: NaiveDate) -> String {
        // The sequence code is odd for a man.
        let sequence_code = self.rng.random_range(0..500) * 2 + u32::from(sex == Sex::Male);
        let mut number = format!("{UNASSIGNED_REGION_CODE}{}{sequence_code:03}", born_on.format("%Y%m%d"));
        number.extend(Identity::compute_check_character(&number));
        number
    }

    fn generate_ssn(&mut self) -> String {
        let area = self.rng.random_range(100..600);
        let group = self.rng.random_range(1..100);
        let serial = self.rng.random_range(1..10_000);
        format!("{area:03}{group:02}{serial:04}")
    }

    fn generate_name(&mut self, surname: &str, sex: Sex) -> String {
        let given_name = self.choose_word(if sex == Sex::Female {
            FEMALE_GIVEN_NAMES
        } else {
            MALE_GIVEN_NAMES
        });
        self.choose_by_jurisdiction(format!("{surname}{given_name}"), format!("{given_name} {surname}"))
    }

    fn generate_address(&mut self) -> String {
        let house_number = self.rng.random_range(1..400);
        let street = self.choose_word(STREETS);
        let city = self.choose_word(CITIES);
        self.choose_by_jurisdiction(
            format!("{city}{street} {house_number} 号"),
            format!("{house_number} {street}, {city}"),
        )
    }

    fn generate_phone(&mut self) -> String {
        let chinese = format!("+86138{:08}", self.rng.random_range(0..100_000_000));
        let area_code = self.choose_one(&[503, 512, 608, 919]);
        let american = format!("+1{area_code}55501{:02}", self.rng.random_range(0..100));
        self.choose_by_jurisdiction(chinese, american)
    }
}

fn build_beneficiary(rank: u32, name: &Value, relation: &str, share: &str) -> Value {
    json!({ "rank": rank, "kind": "person", "name": name, "relation": relation, "share": share })
}

fn build_named_designation(entries: [Value; 2]) -> Value {
    json!({ "designation": "named", "entries": entries })
}
