-- Change requests: changes that are stored now, and go through the write path later.
--
-- Whatever changes a request's state first locks the row of its policy, as a save does.

alter table policies
    -- The earliest `due_at` of its scheduled requests.
    add column next_due_at timestamptz;

-- `approval_rules` is null until an admin sets them. A save commits only under the version that it was checked against.
alter table deployment
    add column approval_rules json,
    add column approval_rules_version integer not null default 0;

create table change_requests (
    -- Random, so that a page from before a restore can't name another request.
    id uuid primary key,
    -- What people call it.
    number bigint generated always as identity unique,
    policy text collate "C" not null,
    state text collate "C" not null check (state in (
        'received', 'pending_approval', 'returned', 'approved', 'scheduled', 'committed', 'rejected', 'withdrawn')),
    is_open boolean generated always as (state not in ('committed', 'rejected', 'withdrawn')) stored,
    -- The applicant, the channel, the verification and the dates of receipt, as JSON.
    intake json not null,
    created_by integer not null,

    -- The latest revision, or 0 until the change is keyed. The next six columns describe that revision.
    revision integer not null default 0,
    author_id integer,
    change_types text[] not null default '{}',
    sections text[] not null default '{}',
    -- The fields that it changes, as list_changed_fields() of the server spells them.
    fields text[] not null default '{}',
    -- Null if the change takes effect on the day that it commits.
    effective_on date,
    -- When `effective_on` begins in the policy's time zone. Null unless it was sent for a future date.
    due_at timestamptz,

    -- The second person who approved the latest revision.
    approver_id integer,
    -- The reason that was given for the latest return or rejection.
    decision_reason text,
    -- Why the latest revision could not commit, as JSON.
    failure json,
    endorsement_number integer,
    -- When a server next tries to commit it. Null unless it is approved or scheduled.
    attempt_at timestamptz,

    -- Who acts next. Null for a request that any approver may decide.
    assignee_id integer,
    due_on date,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    closed_at timestamptz,
    constraint approver_is_not_author check (approver_id <> author_id),
    check ((state = 'committed') = (endorsement_number is not null))
) with (fillfactor = 85);
create index change_requests_by_policy on change_requests (policy, number);
create index change_requests_by_state on change_requests (state, number);
create index change_requests_by_assignee on change_requests (assignee_id, number) where assignee_id is not null;
create index change_requests_by_assignee_and_state on change_requests (assignee_id, state, number)
where assignee_id is not null;
create index change_requests_by_attempt on change_requests (attempt_at) where attempt_at is not null;

create table change_request_revisions (
    request_id uuid not null,
    revision integer not null,
    author_id integer not null,
    -- The change set, with whole identity numbers. No response includes it.
    change_set json not null,
    -- Its differences, consents and warnings, with identity numbers masked.
    summary json not null,
    created_at timestamptz not null default now(),
    primary key (request_id, revision)
);

-- Each step of each request.
create table change_request_events (
    id bigint primary key default nextval('audit_order'),
    request_id uuid not null,
    policy text collate "C" not null,
    kind text not null,
    revision integer not null,
    -- Null for a step that a server took by itself.
    user_id integer,
    reason text,
    -- The cause of a `failed` step, as `change_requests.failure` has it.
    failure json,
    -- The request's intake after a `received`, `submitted`, `scheduled` or `committed` step.
    intake json,
    -- The new assignee of a `reassigned` step.
    assignee_id integer,
    created_at timestamptz not null default now()
);
create index change_request_events_by_request on change_request_events (request_id, id);
create index change_request_events_by_policy on change_request_events (policy, created_at, id);

create trigger append_only before delete or truncate on change_requests execute function reject_modification();
create trigger append_only before update or delete or truncate on change_request_revisions
execute function reject_modification();
create trigger append_only before update or delete or truncate on change_request_events
execute function reject_modification();
alter table change_requests enable always trigger append_only;
alter table change_request_revisions enable always trigger append_only;
alter table change_request_events enable always trigger append_only;

-- Raises the `activity_version` of `_policy`, which locks its row. Returns whether the policy exists.
create function record_policy_activity(_policy text) returns boolean language plpgsql as $$
begin
    update policies set activity_version = activity_version + 1 where key = _policy;
    return found;
end
$$;

-- Appends a step to the request `_request_id`, which the caller has just changed under its policy's row lock, and
-- brings that row's columns about requests up to date.
create function record_request_event(_request_id uuid, _kind text, _user_id integer, _reason text)
returns void language plpgsql as $$
declare
    _request constant change_requests := (select change_requests from change_requests where id = _request_id);
begin
    insert into change_request_events (
        request_id, policy, kind, revision, user_id, reason, failure, intake, assignee_id)
    values (
        _request_id, _request.policy, _kind, _request.revision, _user_id, _reason,
        case when _kind = 'failed' then _request.failure end,
        case when _kind in ('received', 'submitted', 'scheduled', 'committed') then _request.intake end,
        case when _kind = 'reassigned' then _request.assignee_id end);

    update policies set
        activity_version = activity_version + 1,
        (open_request_count, next_due_at) = (
            select count(*) filter (where is_open), min(due_at) filter (where state = 'scheduled')
            from change_requests where policy = _request.policy)
    where key = _request.policy;
end
$$;
