//! Deletion of the uploads that their server could not discard, because it was killed or PostgreSQL was down.

use crate::infra::postgres::Database;

/// Deletes each upload that started over an hour ago, which is twice an upload's deadline. Fails if PostgreSQL does.
pub async fn discard_abandoned_uploads(database: &Database) -> sqlx::Result<()> {
    let deletion = sqlx::query!(
        "select from discard_attachment_uploads(
             array(select id from attachment_uploads where started_at < now() - interval '1 hour'))"
    );
    deletion.execute(database).await?;
    Ok(())
}
