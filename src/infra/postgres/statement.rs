//! A statement that can be executed more than once, and whether it writes.

use sqlx::{Execute, Postgres, SqlStr, postgres::PgArguments};

/// The SQL functions that commit changes to a policy.
const SAVE_FUNCTIONS: [&str; 2] = ["commit_saves", "commit_save_with_implicit_locks"];
/// The keywords of the statements that write, and the other SQL functions that do.
const WRITE_WORDS: &[&str] = &[
    "insert",
    "update",
    "delete",
    "complete_attachment_upload",
    "discard_attachment_uploads",
    "link_attachment",
    "withdraw_attachment",
    "record_verification",
    "add_note",
    "complete_task",
    "set_note_pin",
    "approve_request",
    "claim_due_requests",
    "decline_request",
    "fail_request",
    "hold_request",
    "receive_request",
    "withdraw_request",
    "mark_restored",
    "register_locks",
    "register_locks_with_take_over",
    "reassign_work",
    "reindex_policies",
    "revoke_current_lock",
    "scan_ended_coverage",
];

/// What a statement does. It decides only how the statement is admitted to a pool, never what it may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// A write that commits changes to policies.
    Save,
}

/// The text and the encoded arguments of a query.
#[derive(Clone)]
pub(super) struct OwnedStatement {
    sql: SqlStr,
    arguments: Option<PgArguments>,
}

impl OwnedStatement {
    /// Takes `query` apart. Fails if one of its arguments can't be encoded.
    pub fn from_query<'q>(mut query: impl Execute<'q, Postgres>) -> sqlx::Result<Self> {
        let arguments = query.take_arguments().map_err(sqlx::Error::Encode)?;
        Ok(Self {
            sql: query.sql(),
            arguments,
        })
    }

    /// Returns what the statement does, judged by its words.
    pub fn get_access(&self) -> Access {
        classify_sql(self.sql.as_str())
    }

    /// Returns the statement in a form that sqlx executes.
    pub fn into_query(self) -> (SqlStr, Option<PgArguments>) {
        (self.sql, self.arguments)
    }
}

/// `sql` must have its keywords in lower case, as all of this program's statements do.
fn classify_sql(sql: &str) -> Access {
    for word in sql.split(|character: char| !character.is_ascii_alphanumeric() && character != '_') {
        if SAVE_FUNCTIONS.contains(&word) {
            return Access::Save;
        }
        if WRITE_WORDS.contains(&word) {
            return Access::Write;
        }
    }
    Access::Read
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_a_statement_by_whole_words() {
        for (sql, expected) in [
            ("select updated_at, deleted_count from drafts", Access::Read),
            ("select find_current_lock($1)", Access::Read),
            ("update sessions set active_at = now()", Access::Write),
            (
                "with gone as (delete from drafts returning 1) select from gone",
                Access::Write,
            ),
            ("select id from register_locks($1)", Access::Write),
            ("select outcome from unnest(commit_saves($1, $2))", Access::Save),
        ] {
            assert_eq!(classify_sql(sql), expected, "{sql}");
        }
    }
}
