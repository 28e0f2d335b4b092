//! The response types contain no full identity number.

use domain::{
    api::{MaskedPolicy, MaskedSectionData},
    policy::{Policy, Section},
    values::IdentityNumber,
};
use serde_json::json;

use crate::fixtures::build_policy;

fn build_policy_with_identities() -> Policy {
    let build_passport = |number: &str| json!({ "kind": "passport", "number": number });
    build_policy(&[
        ("/sections/basic/data/owner/identity", build_passport("SECRET1111")),
        ("/sections/basic/data/insured/identity", build_passport("SECRET2222")),
        (
            "/sections/beneficiaries/data/entries/0/identity",
            build_passport("SECRET3333"),
        ),
    ])
}

/// Returns the length of `number`, which differs from that of its mask.
fn compute_revision(number: &IdentityNumber) -> String {
    number.as_str().len().to_string()
}

#[test]
fn masked_policy_serializes_masks_with_revisions_of_the_full_numbers() {
    let masked = MaskedPolicy::new(build_policy_with_identities(), Vec::new(), &compute_revision);
    let json = json!(masked);

    assert!(!json.to_string().contains("SECRET"), "{json}");
    assert_eq!(
        json["sections"]["basic"]["data"]["insured"]["identity"],
        json!({ "kind": "passport", "number": "•••••2222", "revision": "10" })
    );
    assert_eq!(serde_json::from_value::<MaskedPolicy>(json).unwrap(), masked);
}

#[test]
fn masked_section_data_equals_the_section_of_the_masked_policy() {
    let policy = build_policy_with_identities();
    let policy_json = json!(MaskedPolicy::new(policy.clone(), Vec::new(), &compute_revision));

    for section in Section::ALL {
        let data = policy.sections.get_section(section).data;
        let masked = MaskedSectionData::new(data, &compute_revision).unwrap();
        assert_eq!(json!(masked), policy_json["sections"][section.code()]["data"]);
    }
}
