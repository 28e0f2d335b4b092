//! The demo's approval rules, change requests, notes and attachment. The use cases create them, as they would for users.

use axum::body::Bytes;
use chrono::{Datelike, Days, Months, NaiveDate};
use domain::{
    api::{
        AttachmentKind, AttachmentOptions, ChangeRequest, Decision, NewNote, NotePin, ReceivedRequest, SaveRequest,
        SearchFilter,
    },
    i18n::Language,
    policy::{ApprovalRules, Channel, Intake, Policy, Section, Status, VerificationMethod},
};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{
    accounts::{ADMIN, AGENT, SECOND_AGENT, SUPERVISOR},
    build_save_request,
    signed_form::build_signed_form,
};
use crate::{actor::Actor, attachments::UploadedFile, changes::ChangeOutcome, http::AppState};

const LANGUAGE: Language = Language::English;

/// The services, and the accounts that do the sample work.
struct SampleTeam<'a> {
    state: &'a AppState,
    agent: Actor,
    second_agent: Actor,
    supervisor: Actor,
}

/// Sets the recommended approval rules, and adds work to five of the newest policies, or to as many as are suitable.
/// Does nothing if rules have ever been set. Fails if a use case does.
pub(super) async fn add_sample_work(state: &AppState) -> anyhow::Result<()> {
    if state.changes.get_approval_rules().await?.version.unwrap_or(0) > 0 {
        return Ok(());
    }
    let admin = ADMIN.load_actor(&state.database).await?;
    let rules = ApprovalRules::recommended();
    state.changes.set_approval_rules(&admin, rules).await?;

    let team = SampleTeam {
        state,
        agent: AGENT.load_actor(&state.database).await?,
        second_agent: SECOND_AGENT.load_actor(&state.database).await?,
        supervisor: SUPERVISOR.load_actor(&state.database).await?,
    };
    let policies = team.list_suitable_policies().await?;
    if let Some(policy) = policies.first() {
        team.submit_beneficiary_change(policy).await?;
    }
    if let Some(policy) = policies.get(1) {
        team.submit_increase(&team.agent, policy).await?;
    }
    if let Some(policy) = policies.get(2) {
        team.submit_and_return_increase(policy).await?;
    }
    if let Some(policy) = policies.get(3) {
        team.schedule_address_change(policy).await?;
    }
    if let Some(policy) = policies.get(4) {
        team.receive_letter(policy).await?;
    }
    Ok(())
}

impl SampleTeam<'_> {
    /// Returns the policies of the list's first page that are in force, insure their owner, and name two beneficiaries.
    async fn list_suitable_policies(&self) -> anyhow::Result<Vec<Policy>> {
        let filter = SearchFilter::default();
        let first_page = self.state.search.search_policies(&self.agent, &filter).await?;
        let keys: Vec<String> = first_page
            .policies
            .iter()
            .map(|policy| policy.number.to_key())
            .collect();
        let mut policies = self.state.policies.load_unmasked_policies(&keys).await?;
        policies.retain(|policy| {
            policy.status == Status::InForce
                && policy.sections.basic.data.insured.is_none()
                && policy.sections.beneficiaries.data.entries.len() == 2
        });
        Ok(policies)
    }

    /// Leaves a pending request with a signed form and a note, and a pinned note on its policy.
    async fn submit_beneficiary_change(&self, policy: &Policy) -> anyhow::Result<()> {
        let mut data = json!(policy.sections.beneficiaries.data);
        for index in 0..2 {
            data["entries"][index]["rank"] = 1.into();
            data["entries"][index]["share"] = "50".into();
        }
        let save = SaveRequest {
            reason: Some("Equal shares for spouse and child".to_owned()),
            intake: self.build_intake(policy, Channel::Mail, VerificationMethod::Signature),
            ..build_save_request(policy, Section::Beneficiaries, data)
        };
        let author = &self.second_agent;
        let request = self.submit_change(author, policy, save).await?;

        let options = AttachmentOptions {
            name: "beneficiary-change-form.pdf".to_owned(),
            kind: AttachmentKind::SignedForm.code().to_owned(),
            request: Some(request.id),
        };
        let content = Bytes::from(build_signed_form(&policy.number));
        let file = UploadedFile {
            declared_size: Some(content.len()),
            frames: stream::iter([Ok(content)]).boxed(),
        };
        let attachments = &self.state.attachments;
        attachments
            .upload_attachment(author, &policy.number, &options, file)
            .await?;

        let notes = &self.state.notes;
        let request_note = NewNote {
            request: Some(request.id),
            ..build_note("The signature matches the one on the application.")
        };
        notes
            .add_note(author, &policy.number, request_note, None, LANGUAGE)
            .await?;
        let policy_note = build_note("Works night shifts. Call after 2 p.m.");
        let note = notes
            .add_note(author, &policy.number, policy_note, None, LANGUAGE)
            .await?;
        notes.set_pin(note.id, NotePin { is_pinned: true }, LANGUAGE).await?;
        Ok(())
    }

    async fn submit_increase(&self, author: &Actor, policy: &Policy) -> anyhow::Result<ChangeRequest> {
        let mut data = json!(policy.sections.coverage.data);
        data["items"][0]["sum_insured"] = "1500000".into();
        data["items"][0]["premium"] = "27500".into();
        let save = SaveRequest {
            reason: Some("More coverage for a new mortgage".to_owned()),
            intake: self.build_intake(policy, Channel::InPerson, VerificationMethod::Document),
            ..build_save_request(policy, Section::Coverage, data)
        };
        self.submit_change(author, policy, save).await
    }

    /// Leaves a returned request, and a task for its author.
    async fn submit_and_return_increase(&self, policy: &Policy) -> anyhow::Result<()> {
        let request = self.submit_increase(&self.agent, policy).await?;
        let decision = Decision {
            revision: request.revision,
            reason: "Please attach the signed application and the health declaration.".to_owned(),
        };
        let changes = &self.state.changes;
        changes
            .return_request(&self.supervisor, request.id, &decision, LANGUAGE)
            .await?;

        let task = NewNote {
            due_on: Some((self.get_today(policy) + Days::new(1)).to_string()),
            request: Some(request.id),
            ..build_note("Call the owner back about the health declaration.")
        };
        let notes = &self.state.notes;
        notes
            .add_note(&self.agent, &policy.number, task, None, LANGUAGE)
            .await?;
        Ok(())
    }

    /// Schedules a contact change, which needs no approval, for the first of next month.
    async fn schedule_address_change(&self, policy: &Policy) -> anyhow::Result<()> {
        let today = self.get_today(policy);
        let first_of_next_month = today - Days::new(today.day0().into()) + Months::new(1);
        let mut data = json!(policy.sections.basic.data);
        data["owner"]["address"] = "48 Harbor View Road, Apartment 12".into();
        let save = SaveRequest {
            reason: Some("Moving next month".to_owned()),
            effective_on: Some(first_of_next_month.to_string()),
            schedule: true,
            intake: self.build_intake(policy, Channel::Phone, VerificationMethod::IdentityDigits),
            ..build_save_request(policy, Section::Basic, data)
        };
        self.submit_change(&self.agent, policy, save).await?;
        Ok(())
    }

    /// Leaves a request that one agent has logged, and the other is to key.
    async fn receive_letter(&self, policy: &Policy) -> anyhow::Result<()> {
        let received = ReceivedRequest {
            intake: self.build_intake(policy, Channel::Mail, VerificationMethod::Signature),
            description: "Pay the premium monthly instead of annually.".to_owned(),
            assignee: Some(AGENT.name.to_owned()),
        };
        let changes = &self.state.changes;
        changes
            .receive_request(&self.second_agent, &policy.number, &received, None, LANGUAGE)
            .await?;
        Ok(())
    }

    async fn submit_change(&self, author: &Actor, policy: &Policy, save: SaveRequest) -> anyhow::Result<ChangeRequest> {
        match self
            .state
            .changes
            .save_change(author, &policy.number, save, None)
            .await?
        {
            ChangeOutcome::Held(request) => Ok(*request),
            ChangeOutcome::Committed(_) => anyhow::bail!("the change to {} was not held", policy.number),
        }
    }

    fn build_intake(&self, policy: &Policy, channel: Channel, verification: VerificationMethod) -> Intake {
        let today = self.get_today(policy);
        let is_signed = verification == VerificationMethod::Signature;
        Intake {
            applicant: policy.sections.basic.data.owner.name.clone(),
            channel: channel.code().to_owned(),
            verification: verification.code().to_owned(),
            signed_on: is_signed
                .then(|| today - Days::new(3))
                .map_or_default(|date| date.to_string()),
            received_on: today.to_string(),
        }
    }

    fn get_today(&self, policy: &Policy) -> NaiveDate {
        policy.jurisdiction.get_today(self.state.clock.now())
    }
}

fn build_note(text: &str) -> NewNote {
    NewNote {
        text: text.to_owned(),
        ..NewNote::default()
    }
}
