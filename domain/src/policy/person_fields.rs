//! Decides whether two states of a form describe the same person. A position in a form does not identify one.

use super::Relation;
use crate::{
    form::{FieldValues, Form},
    values::{ParseInput, normalize_text},
};

/// The prefix of the owner's fields in the basic info.
pub(crate) const OWNER_PREFIX: &str = "owner.";
/// The prefix of the insured's fields in the basic info.
pub(crate) const INSURED_PREFIX: &str = "insured.";
/// The field of the basic info that has the owner's relation to the insured.
pub(crate) const OWNER_RELATION: &str = "owner_relation";

/// The result of comparing two states of a person's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PersonMatch {
    Same,
    /// The name differs, and there was no identity number or birth date to compare.
    Unknown,
    Different,
}

/// The fields of one party or beneficiary: those of `values` whose names start with `prefix`.
#[derive(Clone, Copy)]
pub(crate) struct PersonFields<'a> {
    pub values: &'a FieldValues,
    pub prefix: &'static str,
}

impl<'a> PersonFields<'a> {
    /// Returns the owner's fields in the form `basic`.
    pub fn from_owner(basic: &'a Form) -> Self {
        Self {
            values: &basic.values,
            prefix: OWNER_PREFIX,
        }
    }

    /// Returns the insured's fields in the form `basic`, which are the owner's if the owner is the insured.
    pub fn from_insured(basic: &'a Form) -> Self {
        let prefix = if is_owner_insured(basic) {
            OWNER_PREFIX
        } else {
            INSURED_PREFIX
        };
        Self {
            values: &basic.values,
            prefix,
        }
    }

    /// Returns the fields of the beneficiary whose row has `values`.
    pub fn from_row(values: &'a FieldValues) -> Self {
        Self { values, prefix: "" }
    }

    /// Returns the text of `field`, which is named without the prefix.
    pub fn get_text(self, field: &str) -> &'a str {
        self.values.get_text(&[self.prefix, field].concat())
    }

    /// Whether the names are equal, ignoring spaces and letter case.
    pub fn has_same_name(self, other: Self) -> bool {
        normalize_name(self.get_text("name")) == normalize_name(other.get_text("name"))
    }

    /// Whether `field` has a value, and has the same one in `after`.
    pub fn is_unchanged_in(self, after: Self, field: &str) -> bool {
        !self.get_text(field).is_empty() && self.get_text(field) == after.get_text(field)
    }

    /// Compares these fields with `after`. A new name with a new birth date is another person. Otherwise an unchanged
    /// identity number decides. Without one, a changed name needs an unchanged birth date, and an unchanged name
    /// needs the number or the birth date not to have been replaced.
    pub fn compare_person(self, after: Self) -> PersonMatch {
        let is_number_replaced = self.is_replaced_in(after, "identity.number");
        let is_birth_date_replaced = self.is_replaced_in(after, "born_on");
        let has_same_name = self.has_same_name(after);
        if self.is_replaced_in(after, "kind") || (!has_same_name && is_birth_date_replaced) {
            return PersonMatch::Different;
        }
        if self.is_unchanged_in(after, "identity.number") {
            return PersonMatch::Same;
        }
        if has_same_name {
            return if is_number_replaced && is_birth_date_replaced {
                PersonMatch::Different
            } else {
                PersonMatch::Same
            };
        }
        if is_number_replaced {
            PersonMatch::Different
        } else if self.is_unchanged_in(after, "born_on") {
            PersonMatch::Same
        } else {
            PersonMatch::Unknown
        }
    }

    /// Whether `field` has a value, and has another one or none in `after`.
    fn is_replaced_in(self, after: Self, field: &str) -> bool {
        !self.get_text(field).is_empty() && self.get_text(field) != after.get_text(field)
    }
}

/// Whether the basic info in `form` says that the owner is the insured.
pub(crate) fn is_owner_insured(form: &Form) -> bool {
    Relation::parse(form.get_text(None, OWNER_RELATION)) == Ok(Relation::Oneself)
}

/// Whether the basic info in `after` has a different owner from that in `before`.
pub(super) fn is_owner_replaced(before: &Form, after: &Form) -> bool {
    PersonFields::from_owner(before).compare_person(PersonFields::from_owner(after)) != PersonMatch::Same
}

/// Whether the basic info in `after` has a different insured from that in `before`.
pub(super) fn is_insured_replaced(before: &Form, after: &Form) -> bool {
    // The owner and the insured were two people, even if they share a name or a birth date.
    if !is_owner_insured(before) && is_owner_insured(after) && !is_owner_replaced(before, after) {
        return true;
    }
    PersonFields::from_insured(before).compare_person(PersonFields::from_insured(after)) != PersonMatch::Same
}

/// Returns `name` without spaces, letter case or full-width forms.
pub(super) fn normalize_name(name: &str) -> String {
    normalize_text(name).replace(' ', "").to_lowercase()
}
