-- Notes on policies. A note with a due date is a task.
--
-- Whatever changes a note first locks the row of its policy.

create table notes (
    id uuid primary key,
    -- Orders the notes of one instant.
    position bigint not null default nextval('audit_order'),
    policy text collate "C" not null,
    request_id uuid,
    -- Null for a task that a server created.
    author_id integer,
    kind text not null default 'note' check (kind in ('note', 'request_failed', 'request_rejected', 'coverage_ended')),
    -- Empty for a server's task, whose `kind` is worded in the reader's language.
    text text not null default '',
    is_pinned boolean not null default false,
    -- Null for a task that any supervisor may take.
    assignee_id integer,
    due_on date,
    completed_at timestamptz,
    -- Null for a task that completed by itself.
    completed_by integer,
    created_at timestamptz not null default now(),
    -- The author's Idempotency-Key, or what makes a server's task unique.
    dedup_key text collate "C",
    -- The hash of the request that was sent with the Idempotency-Key.
    request_hash bytea,
    check ((kind = 'note') = (author_id is not null)),
    check (due_on is not null or (assignee_id is null and completed_at is null)),
    check (completed_by is null or completed_at is not null)
);
create index notes_by_policy on notes (policy, created_at, position);
create index notes_by_request on notes (request_id, created_at, position) where request_id is not null;
create index pinned_notes_by_policy on notes (policy) where is_pinned;
create index open_tasks_by_policy on notes (policy, due_on) where due_on is not null and completed_at is null;
create unique index notes_by_idempotency_key on notes (author_id, dedup_key)
where author_id is not null and dedup_key is not null;
create unique index system_tasks_by_key on notes (policy, kind, dedup_key) where author_id is null;

-- Only a note's pin, and the assignee, the due date and the completion of an open task, may change.
create function reject_note_rewrite() returns trigger language plpgsql as $$
declare
    _mutable_columns text[] := array['is_pinned'];
begin
    if old.due_on is not null and new.due_on is not null and old.completed_at is null then
        _mutable_columns := _mutable_columns || array['assignee_id', 'due_on', 'completed_at', 'completed_by'];
    end if;
    if to_jsonb(new) - _mutable_columns <> to_jsonb(old) - _mutable_columns then
        raise exception 'only % of note % may change: the record is permanent', _mutable_columns, old.id
            using errcode = 'insufficient_privilege';
    end if;
    return new;
end
$$;

create trigger append_only before delete or truncate on notes execute function reject_modification();
create trigger permanent_content before update on notes for each row execute function reject_note_rewrite();
alter table notes enable always trigger append_only;
alter table notes enable always trigger permanent_content;

-- Returns the id of the enabled account whose name is `_name`, or else of the only one whose full name it is.
create function find_assignee(_name text) returns integer language sql stable as $$
    select case
        when exists(select from accounts where lower(name) = lower(_name))
        then (select id from accounts where lower(name) = lower(_name) and not disabled)
        else (select min(id) from accounts where lower(full_name) = lower(_name) and not disabled having count(*) = 1)
    end
$$;

-- Adds a note, which is a task if `_due_on` is not null. `_assignee` defaults to the author, whose date is `_today`.
-- `outcome` is 'added', 'key_reused', 'no_such_policy', 'no_such_request', 'user_disabled', 'due_date_past',
-- 'no_such_assignee' or 'assignee_disabled'. If the author has sent `_request_hash` with `_key` before, `note_id` is
-- that note, and nothing is added.
create function add_note(
    _id uuid, _policy text, _request_id uuid, _author_id integer, _text text, _due_on date, _assignee text,
    _today date, _key text, _request_hash bytea, out outcome text, out note_id uuid)
language plpgsql as $$
declare
    _assignee_id constant integer := case
        when _assignee is not null then find_assignee(_assignee)
        when _due_on is not null then _author_id
    end;
begin
    perform from policies where key = _policy for no key update;
    if not found then
        outcome := 'no_such_policy';
        return;
    end if;

    -- A retry succeeds even if its due date has passed, or its assignee has been disabled, since the first attempt.
    select case when request_hash = _request_hash then 'added' else 'key_reused' end, id into outcome, note_id
    from notes where author_id = _author_id and dedup_key = _key;
    if found then
        return;
    end if;

    outcome := case
        when (select disabled from users where id = _author_id) then 'user_disabled'
        when _request_id is not null
            and not exists(select from change_requests where id = _request_id and policy = _policy)
            then 'no_such_request'
        -- A script reports no time zone, so its date may be ahead of the office's.
        when _due_on < least(_today, get_office_date()) then 'due_date_past'
        when _assignee is null or _assignee_id is not null then null
        when exists(select from accounts where lower(name) = lower(_assignee)) then 'assignee_disabled'
        else 'no_such_assignee'
    end;
    if outcome is not null then
        return;
    end if;

    insert into notes (id, policy, request_id, author_id, text, assignee_id, due_on, dedup_key, request_hash)
    values (_id, _policy, _request_id, _author_id, _text, _assignee_id, _due_on, _key, _request_hash)
    on conflict do nothing;
    if not found then
        -- A concurrent request has used the key on another policy.
        outcome := 'key_reused';
        return;
    end if;
    perform record_policy_activity(_policy);
    outcome := 'added';
    note_id := _id;
end
$$;

-- Adds a task of `_kind` with no author, unless `_policy` has ever had one of that kind with `_dedup_key`. Returns
-- whether it added one.
create function create_system_task(
    _policy text, _kind text, _request_id uuid, _assignee_id integer, _due_on date, _dedup_key text)
returns boolean language plpgsql as $$
begin
    -- A scan asks again for each task that it has created, and that must lock nothing.
    if exists(
        select from notes where author_id is null and policy = _policy and kind = _kind and dedup_key = _dedup_key)
    then
        return false;
    end if;
    perform from policies where key = _policy for no key update;
    insert into notes (id, policy, request_id, kind, assignee_id, due_on, dedup_key)
    values (gen_random_uuid(), _policy, _request_id, _kind, _assignee_id, _due_on, _dedup_key)
    on conflict do nothing;
    if not found then
        return false;
    end if;
    return record_policy_activity(_policy);
end
$$;

-- Locks the row of the policy of the note `_id`, and returns the note as it is then. Its `id` is null if there is none.
create function lock_note(_id uuid) returns notes language plpgsql as $$
begin
    perform from policies where key = (select policy from notes where id = _id) for no key update;
    return (select notes from notes where id = _id);
end
$$;

-- Pins or unpins the note `_id`. Returns 'updated', 'no_such_note', or 'too_many_pins' if its policy already has
-- `_max_pin_count` other pinned notes.
create function set_note_pin(_id uuid, _is_pinned boolean, _max_pin_count integer)
returns text language plpgsql as $$
declare
    _note constant notes := lock_note(_id);
begin
    if _note.id is null then
        return 'no_such_note';
    end if;
    if _note.is_pinned = _is_pinned then
        return 'updated';
    end if;
    if _is_pinned and (select count(*) from notes where policy = _note.policy and is_pinned) >= _max_pin_count then
        return 'too_many_pins';
    end if;
    update notes set is_pinned = _is_pinned where id = _id;
    perform record_policy_activity(_note.policy);
    return 'updated';
end
$$;

-- Completes the task `_id` as `_user_id`, unless it is complete already. Returns 'updated', 'no_such_note',
-- 'not_a_task', or 'supervisor_required' if it has no assignee and `_is_supervisor` is false.
create function complete_task(_id uuid, _user_id integer, _is_supervisor boolean) returns text language plpgsql as $$
declare
    _note constant notes := lock_note(_id);
begin
    if _note.id is null then
        return 'no_such_note';
    end if;
    if _note.due_on is null then
        return 'not_a_task';
    end if;
    if _note.completed_at is not null then
        return 'updated';
    end if;
    if _note.assignee_id is null and not _is_supervisor then
        return 'supervisor_required';
    end if;
    update notes set completed_at = now(), completed_by = _user_id where id = _id;
    perform record_policy_activity(_note.policy);
    return 'updated';
end
$$;

-- The task of a failed request has the request's assignee, and completes when the request is no longer returned.
create function update_failed_request_tasks() returns trigger language plpgsql as $$
begin
    update notes set
        assignee_id = case when new.state = 'returned' then new.assignee_id else assignee_id end,
        completed_at = case when new.state <> 'returned' then now() end
    where request_id = new.id and kind = 'request_failed' and completed_at is null;
    return null;
end
$$;
create trigger update_failed_request_tasks after update of state, assignee_id on change_requests for each row
when (old.state = 'returned' and (new.state <> 'returned' or new.assignee_id is distinct from old.assignee_id))
execute function update_failed_request_tasks();

-- A rejection creates a task to notify the applicant. It is the author's, or unassigned if the author is disabled.
create function create_rejection_task() returns trigger language plpgsql as $$
begin
    perform create_system_task(
        new.policy, 'request_rejected', new.id, (select id from accounts where id = new.author_id and not disabled),
        get_office_date(), new.id::text);
    return null;
end
$$;
create trigger create_rejection_task after update of state on change_requests for each row
when (new.state = 'rejected' and old.state <> 'rejected') execute function create_rejection_task();

-- The task about ended coverage completes when the policy goes out of force.
create function complete_ended_coverage_tasks() returns trigger language plpgsql as $$
begin
    update notes set completed_at = now()
    where policy = new.key and kind = 'coverage_ended' and due_on is not null and completed_at is null;
    return null;
end
$$;
create trigger complete_ended_coverage_tasks after update of status on policies for each row
when (new.status <> old.status and new.status not in ('in_force', 'paid_up', 'grace'))
execute function complete_ended_coverage_tasks();
