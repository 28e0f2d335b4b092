//! The drafts of a new policy: their default values, and the fields that depend on the header.

use domain::{
    editor::{Draft, Input},
    form::{FieldPath, Form, Row},
    i18n::Language,
    policy::{Header, ItemRole, Jurisdiction, Section, Versioned},
    values::ParseInput,
};
use enum_map::EnumMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::browser::{island_context::IslandContext, random::generate_uuid};

/// Identifies one of the [`Drafts`].
#[derive(Clone, Copy)]
pub(super) enum DraftKey {
    Header,
    Section(Section),
}

/// One draft for each section, and one for the header. The JSON in `sessionStorage` is an array in that order.
#[derive(Deserialize)]
#[serde(from = "[Draft; 4]")]
pub(super) struct Drafts {
    sections: EnumMap<Section, Draft>,
    header: Draft,
}

impl From<[Draft; 4]> for Drafts {
    fn from([basic, beneficiaries, coverage, header]: [Draft; 4]) -> Self {
        Self {
            sections: EnumMap::from_array([basic, beneficiaries, coverage]),
            header,
        }
    }
}

impl Serialize for Drafts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.sections.values().chain([&self.header]))
    }
}

impl Drafts {
    /// Returns drafts with the most common values. The user's language selects the initial jurisdiction.
    pub(super) fn new(context: IslandContext) -> Self {
        let jurisdiction = match context.language {
            Language::Chinese => Jurisdiction::China,
            Language::English => Jurisdiction::UnitedStates,
        };
        let local_now = context.clock.to_local_time(context.clock.now()).unwrap_or_default();
        let today = local_now.date().to_string();
        let header_values = [
            ("jurisdiction", jurisdiction.code()),
            ("currency", get_home_currency(jurisdiction).unwrap_or_default()),
            ("status", "in_force"),
            ("issued_on", &today),
        ];
        Self {
            sections: EnumMap::from_fn(|section| build_section_draft(section, &today)),
            header: build_draft(&header_values, None),
        }
    }

    /// Returns the draft with `key`.
    pub(super) fn get_draft(&self, key: DraftKey) -> &Draft {
        match key {
            DraftKey::Header => &self.header,
            DraftKey::Section(section) => &self.sections[section],
        }
    }

    /// Applies `input` to the draft with `key`, and updates the fields that depend on the header.
    pub(super) fn apply_input(&mut self, key: DraftKey, input: Input) {
        match key {
            DraftKey::Section(section) => {
                self.sections[section].apply_input(input);
            }
            DraftKey::Header => {
                let previous_header = self.header.form.clone();
                self.header.apply_input(input);
                self.update_currency(&previous_header);
                self.update_base_start_date(&previous_header);
            }
        }
    }

    /// Returns each section's form without the fields that do not apply.
    pub(super) fn to_applicable_forms(&self) -> EnumMap<Section, Form> {
        EnumMap::from_fn(|section: Section| section.get_schema().filter_applicable(&self.sections[section].form))
    }

    /// Returns the body of `POST /policies`.
    pub(super) fn to_request_body(&self) -> Value {
        let mut body = Header::SCHEMA.to_applicable_json(&self.header.form);
        for (section, draft) in &self.sections {
            body[section.code()] = section.get_schema().to_applicable_json(&draft.form);
        }
        body
    }

    /// Sets the currency to the jurisdiction's, if the jurisdiction differs from that of `previous_header`.
    fn update_currency(&mut self, previous_header: &Form) {
        let jurisdiction = self.header.form.get_text(None, "jurisdiction");
        if jurisdiction != previous_header.get_text(None, "jurisdiction")
            && let Some(currency) = Jurisdiction::parse(jurisdiction).ok().and_then(get_home_currency)
        {
            let path = FieldPath::new(None, "currency");
            self.header.apply_input(Input::SetText(path, currency.to_owned()));
        }
    }

    /// Sets the base cover's start date to the issue date, if it equals the issue date of `previous_header`.
    fn update_base_start_date(&mut self, previous_header: &Form) {
        let previous_issue_date = previous_header.get_text(None, "issued_on");
        let coverage = &mut self.sections[Section::Coverage];
        let base_row = coverage.form.rows.iter().find(|row| {
            row.get_text("role") == ItemRole::Base.code() && row.get_text("starts_on") == previous_issue_date
        });
        if let Some(base_row) = base_row {
            let path = FieldPath::new(Some(base_row.id), "starts_on");
            let issue_date = self.header.form.get_text(None, "issued_on").to_owned();
            coverage.apply_input(Input::SetText(path, issue_date));
        }
    }
}

fn build_section_draft(section: Section, today: &str) -> Draft {
    match section {
        Section::Basic => build_draft(&[("owner.kind", "person"), ("owner_relation", "self")], None),
        Section::Beneficiaries => {
            let row_values = [("rank", "1"), ("kind", "person"), ("share", "100%")];
            build_draft(&[("designation", "named")], Some(&row_values))
        }
        Section::Coverage => {
            let row_values = [("role", "base"), ("starts_on", today)];
            build_draft(&[("frequency", "annual")], Some(&row_values))
        }
    }
}

/// Returns a draft with the form-level `values`, and with one row if `row_values` is given.
fn build_draft(values: &[(&str, &str)], row_values: Option<&[(&str, &str)]>) -> Draft {
    let mut form = Form::new(values);
    if let Some(row_values) = row_values {
        form.rows.push(Row::new(generate_uuid(), row_values));
    }
    Draft::new(Versioned { version: 0, data: form }, generate_uuid())
}

fn get_home_currency(jurisdiction: Jurisdiction) -> Option<&'static str> {
    match jurisdiction {
        Jurisdiction::China => Some("CNY"),
        Jurisdiction::UnitedStates => Some("USD"),
        Jurisdiction::Other => None,
    }
}
