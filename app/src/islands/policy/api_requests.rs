//! Executes the editor's requests through the JSON API.

use std::collections::BTreeMap;

use domain::{
    api::{DraftRequest, DraftVersion, Grants, LockRequest, MaskedPolicy, PolicyDrafts, SaveResult},
    editor::{EditorRequest, EditorResponse, HeldRequest, LockIntent, PendingSave},
    form::Form,
    policy::Section,
};
use leptos::prelude::*;
use serde_json::Value;
use uuid::Uuid;

use super::controller::PolicyController;
use crate::browser::{
    api::{self, ApiResult, Request},
    clock::get_client_time_ms,
};

impl PolicyController {
    /// Returns the response to `request`. Fails if the server rejects it, on a network error, and if the response
    /// cannot be parsed.
    pub(super) async fn execute_request(self, request: EditorRequest) -> ApiResult<EditorResponse> {
        let request = match request {
            EditorRequest::Acquire { intent, is_queued } => {
                return self.acquire_locks(self.build_lock_request(intent, is_queued)).await;
            }
            EditorRequest::Read(section) => return self.fetch_section(section).await,
            EditorRequest::Save(save) => return self.send_save(save).await,
            EditorRequest::WithdrawSave(key) => return self.withdraw_save(key).await,
            EditorRequest::ListDrafts => return self.fetch_drafts().await,
            EditorRequest::SaveDraft(section, draft) => self.build_draft_request(section, &draft),
            EditorRequest::DiscardDraft(section, DraftVersion { writer_id, sequence }) => {
                let section = section.code();
                self.build_keepalive_delete(&format!("/drafts/{section}?writer={writer_id}&serial={sequence}"))
            }
            EditorRequest::CheckLock(_, lock_id) => api::build_get(self.build_path(&format!("/locks/{}", lock_id.0))),
            EditorRequest::Release(lock_id) => self.build_keepalive_delete(&format!("/locks/{}", lock_id.0)),
            EditorRequest::LeaveQueue(waiter_id) => self.build_keepalive_delete(&format!("/waiters/{}", waiter_id.0)),
        };
        request.fetch_text(self.context.language).await?;
        Ok(EditorResponse::Done)
    }

    /// Returns the request that stores `draft` on the server.
    pub(super) fn build_draft_request(self, section: Section, draft: &DraftRequest) -> Request {
        api::build_put(self.build_path(&format!("/drafts/{}", section.code())), draft)
    }

    fn build_keepalive_delete(self, path_suffix: &str) -> Request {
        api::build_delete(self.build_path(path_suffix)).with_keepalive()
    }

    fn build_lock_request(self, intent: LockIntent, is_queued: bool) -> LockRequest {
        LockRequest {
            sections: intent.sections,
            editor: Some(self.editor_id.get_value()),
            mode: intent.mode,
            take_over: intent.take_over,
            wait_ms: None,
            waiter: intent.waiter,
            is_queued,
        }
    }

    async fn acquire_locks(self, body: LockRequest) -> ApiResult<EditorResponse> {
        let language = self.context.language;
        let request = api::build_post(self.build_path("/locks"), &body);
        let grants: Grants = request.fetch_json(language).await?;
        let mut granted_sections = Vec::new();
        for grant in grants.locks {
            self.record_input_time(grant.section);
            let Some(form) = grant.section.parse_editable_form(grant.version, grant.data.as_json()) else {
                return Err(api::build_network_error(language));
            };
            granted_sections.push((grant.section, grant.id, form));
        }
        Ok(EditorResponse::Granted(granted_sections))
    }

    async fn fetch_section(self, section: Section) -> ApiResult<EditorResponse> {
        let language = self.context.language;
        let policy: Value = api::build_get(self.build_path("")).fetch_json(language).await?;
        let stored_section = &policy["sections"][section.code()];
        if let Some(version) = stored_section["version"].as_i64()
            && let Some(form) = section.parse_editable_form(version as i32, &stored_section["data"])
        {
            Ok(EditorResponse::Read(form))
        } else {
            Err(api::build_network_error(language))
        }
    }

    async fn fetch_drafts(self) -> ApiResult<EditorResponse> {
        let request = api::build_get(self.build_path("/drafts"));
        let response: PolicyDrafts = request.fetch_json(self.context.language).await?;
        Ok(EditorResponse::Drafts(response.drafts))
    }

    async fn send_save(self, save: PendingSave) -> ApiResult<EditorResponse> {
        let request = api::build_post(self.build_path("/endorsements"), &save.request)
            .with_idempotency_key(save.key)
            .with_keepalive();
        let body = request.fetch_text(self.context.language).await?;
        match HeldRequest::from_response(&body) {
            Some(request) => Ok(self.handle_held(request)),
            None => self.handle_saved(&body).await,
        }
    }

    async fn withdraw_save(self, idempotency_key: Uuid) -> ApiResult<EditorResponse> {
        let request = api::build_post(format!("/saves/{idempotency_key}/withdrawal"), &());
        let language = self.context.language;
        let body = request.fetch_text(language).await?;
        if let Some(request) = HeldRequest::from_response(&body) {
            return Ok(self.handle_held(request));
        }
        // Deserializing `SaveWithdrawal` would add all of `ChangeRequest` to the WebAssembly.
        let withdrawal: Value = serde_json::from_str(&body).map_err(|_| api::build_network_error(language))?;
        match withdrawal.get("saved") {
            Some(Value::Null) => Ok(EditorResponse::Done),
            Some(result) => self.handle_saved(&result.to_string()).await,
            None => Err(api::build_network_error(language)),
        }
    }

    /// Reloads the approval rules, since the page may have expected the save to commit.
    fn handle_held(self, request: HeldRequest) -> EditorResponse {
        self.reload_approval_rules();
        EditorResponse::Held(request)
    }

    /// Reloads the policy before the editor closes the form, so that the summary never shows the old data. Fails if
    /// `result_json` is not a `SaveResult`.
    async fn handle_saved(self, result_json: &str) -> ApiResult<EditorResponse> {
        let result: SaveResult =
            serde_json::from_str(result_json).map_err(|_| api::build_network_error(self.context.language))?;
        self.reload_policy().await;
        for section in result.versions.keys() {
            self.last_save_at_ms.write()[*section] = get_client_time_ms();
        }
        let stored_forms = self.load_stored_forms(&result).await.unwrap_or_default();
        Ok(EditorResponse::Saved(result, stored_forms))
    }

    /// Returns the sections of `result` as that save left them, or `None` if they cannot be loaded. It sends a request
    /// only if `policy` has other versions of them.
    async fn load_stored_forms(self, result: &SaveResult) -> Option<BTreeMap<Section, Form>> {
        let mut policy: MaskedPolicy = self.policy.get_untracked();
        let has_saved_versions = result
            .versions
            .iter()
            .all(|(section, version)| policy.sections.get_version(*section) == *version);
        if !has_saved_versions {
            let request = api::build_get(self.build_path(&format!("?endorsement={}", result.number?)));
            policy = request.fetch_json(self.context.language).await.ok()?;
        }
        let mut forms = BTreeMap::new();
        for section in result.versions.keys() {
            let data = serde_json::to_value(policy.sections.get_section(*section).data).ok()?;
            forms.insert(*section, section.get_schema().parse_editable_form(&data).ok()?);
        }
        Some(forms)
    }
}
