-- Gives the schema its standard names, and drops the functions of storage format 1. The next migrations define
-- the current functions, one subject a file. A server of format 1 that is still running finds neither its tables
-- nor its functions, so its requests fail.

drop function save_in_turn, save, claim, revoke_lock, extend_feed, slot, slot_of;
drop type judged_save, stored_policy, granted_lock;
drop index standing_locks, standing_locks_by_user;
drop function stands;

-- Accounts

alter table sign_ins rename to sessions;
alter table sessions rename constraint sign_ins_pkey to sessions_pkey;
alter table sessions rename constraint sign_ins_user_id_fkey to sessions_user_id_fkey;
alter index sign_ins_by_user rename to sessions_by_user;

alter table sign_in_attempts rename attempts to attempt_count;
alter table sign_in_attempts rename since to window_started_at;

-- Policies and their history

alter table policies rename endorsements to latest_endorsement_number;
alter table policies rename fences to fencing_tokens;
alter table endorsements rename at to created_at;
alter table audit rename at to created_at;
alter table idempotency_keys rename answer to response;

-- The triggers stay in place, so the history is never unprotected.
alter function refuse_change rename to reject_modification;
alter trigger permanent on policies rename to append_only;
alter trigger permanent on endorsements rename to append_only;
alter trigger permanent on revisions rename to append_only;
alter trigger permanent on audit rename to append_only;

-- Locks and drafts

alter table locks rename ending to end_reason;
update locks set end_reason = 'expired' where end_reason = 'lapsed';
update locks set end_reason = 'superseded' where end_reason = 'overtaken';

alter table drafts rename writer to writer_id;
alter table drafts rename serial to sequence;
alter table drafts rename typing to content;
alter table drafts rename kept_at to updated_at;

-- Search

alter table listings rename to policy_summaries;
alter table policy_summaries rename line to summary_json;
alter table policy_summaries rename constraint listings_pkey to policy_summaries_pkey;
alter sequence listings_position_seq rename to policy_summaries_position_seq;
alter index listings_by_age rename to policy_summaries_by_position;
alter index listings_by_status rename to policy_summaries_by_status;

alter table search_terms rename shared to common_prefix_length;
alter table recently_opened rename policies to policy_keys;

-- The change feed. A position is a client's cursor, so its value does not change.

alter table unfed rename to feed_outbox;
alter table feed_outbox rename constraint unfed_pkey to feed_outbox_pkey;
alter table feed rename place to position;
alter function await_feed rename to enqueue_feed_entry;
alter trigger await_feed on endorsements rename to enqueue_feed_entry;

-- Transfers

alter table transfers rename heard_at to heartbeat_at;
alter table transfers rename done to processed_row_count;
alter table transfers rename total to total_row_count;

-- Activity

alter table activity rename at to bucket_start;
alter table activity rename saves to save_count;
alter table activity rename conflicts to conflict_count;
alter table activity rename waits to wait_count;
alter table activity rename waited_ms to wait_duration_ms;
alter table activity rename holds to hold_count;
alter table activity rename held_ms to hold_duration_ms;
alter table activity rename abandoned_waits to abandoned_wait_count;
alter table activity rename reviews to review_count;
alter table activity rename reviewed_ms to review_duration_ms;

alter table contests rename to section_contention;
alter table section_contention rename constraint contests_pkey to section_contention_pkey;
alter table section_contention rename at to bucket_start;
alter table section_contention rename conflicts to conflict_count;
alter table section_contention rename waits to wait_count;
