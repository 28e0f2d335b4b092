//! Change requests under faults. They have policies of their own, on which every change of coverage needs approval.

mod checker;
mod history;
mod stored;
mod worker;

use serde_json::json;

pub use self::{checker::check_requests, history::RequestHistory, worker::RequestWorker};
use crate::{
    support::load_example_policy,
    test_cluster::{DATABASE_NAME, TestCluster, execute_sql},
};

const POLICY_COUNT: usize = 4;

/// Makes each scheduled request due one second after it was sent, and effective on that day.
const SHORTEN_SCHEDULES_SQL: &str = "
    create function shorten_schedule() returns trigger language plpgsql as $$
    begin
        if new.due_at > now() + interval '1 hour' then
            new.due_at := now() + interval '1 second';
            new.effective_on := now() at time zone 'America/Los_Angeles';
        end if;
        if new.attempt_at > now() + interval '1 hour' then
            new.attempt_at := new.due_at;
        end if;
        return new;
    end $$;
    create trigger shorten_schedule before insert or update on change_requests
        for each row execute function shorten_schedule()";

/// Sets the approval rules, and creates the policies. The editors' policies are in CNY and under the threshold.
pub async fn prepare_requests(cluster: &TestCluster) {
    execute_sql(&mut cluster.open_connection(DATABASE_NAME).await, SHORTEN_SCHEDULES_SQL).await;
    let client = cluster.create_clients(0).remove(0);
    let rules = json!({
        "change_types": ["coverage_change"],
        "thresholds": [{ "currency": "CNY", "face_amount": "1000000" }],
    });
    let response = client.call_api("PUT", "/settings/approval-rules", rules.to_string());
    response.await.expect_status(200);
    for policy_index in 0..POLICY_COUNT {
        let mut policy = load_example_policy();
        policy["number"] = format_policy_number(policy_index).into();
        client.post("/policies", &policy).await.expect_status(201);
    }
}

fn format_policy_number(policy_index: usize) -> String {
    format!("R{policy_index}")
}
