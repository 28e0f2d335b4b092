//! The rows of the change requests and of their policies, in one database.

use std::time::{Duration, Instant};

use sqlx::PgConnection;
use tokio::time::sleep;

/// How long after a run an approved or due request may still wait. A killed server's attempt has to expire first.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(45);

/// One revision of a request.
#[derive(Debug)]
pub struct StoredRevision {
    pub marker: String,
    /// The state of the request if this is its latest revision, and otherwise `None`.
    pub state: Option<String>,
    /// The endorsement that the request names, if this is its latest revision.
    pub endorsement_number: Option<i32>,
    /// Whether a server returned this revision because it could not commit.
    pub has_failed: bool,
}

/// One endorsement of a policy on which requests are made.
#[derive(Debug)]
pub struct StoredCommit {
    pub marker: String,
    pub number: i32,
    pub author: String,
    pub approver: Option<String>,
    /// Whether it committed before its request was due.
    pub is_early: bool,
}

/// Waits until no request is approved or scheduled, or for [`COMMIT_TIMEOUT`].
pub async fn wait_for_commits(connection: &mut PgConnection) {
    let started_at = Instant::now();
    while started_at.elapsed() < COMMIT_TIMEOUT {
        let query =
            sqlx::query_scalar("select exists(select from change_requests where state in ('approved', 'scheduled'))");
        let has_waiting_request: bool = query.fetch_one(&mut *connection).await.unwrap();
        if !has_waiting_request {
            return;
        }
        sleep(Duration::from_millis(100)).await;
    }
}

/// Returns every revision of every request.
pub async fn load_revisions(connection: &mut PgConnection) -> Vec<StoredRevision> {
    let query = "
        select stored.summary->'differences'->0->>'after', latest.state, latest.endorsement_number, exists(
            select from change_request_events
            where request_id = stored.request_id and revision = stored.revision and kind = 'failed')
        from change_request_revisions stored
        left join change_requests latest on latest.id = stored.request_id and latest.revision = stored.revision";
    let rows: Vec<(String, Option<String>, Option<i32>, bool)> =
        sqlx::query_as(query).fetch_all(connection).await.unwrap();
    rows.into_iter()
        .map(|(marker, state, endorsement_number, has_failed)| StoredRevision {
            marker,
            state,
            endorsement_number,
            has_failed,
        })
        .collect()
}

/// Returns every endorsement of the policies on which requests are made.
pub async fn load_commits(connection: &mut PgConnection) -> Vec<StoredCommit> {
    let query = "
        select revisions.data->'items'->0->>'plan', number, record->>'by', record->>'approved_by', exists(
            select from change_requests
            where policy = endorsements.policy and endorsement_number = endorsements.number
                and due_at > endorsements.created_at)
        from endorsements join revisions using (policy, number)
        where policy like 'R%'";
    let rows: Vec<(String, i32, String, Option<String>, bool)> =
        sqlx::query_as(query).fetch_all(connection).await.unwrap();
    rows.into_iter()
        .map(|(marker, number, author, approver, is_early)| StoredCommit {
            marker,
            number,
            author,
            approver,
            is_early,
        })
        .collect()
}
