-- The work queue: each user's work, the team's backlog, and reassignment.
--
-- Each index has only the open rows and every column that its queries read, so the closed requests cost nothing.

-- The time from which a request's age and turnaround are counted: `created_at`, or the start of the intake's
-- `received_on` if that is an earlier day in the office's time zone.
alter table change_requests add column received_at timestamptz not null default now();

create function set_request_received_at() returns trigger language plpgsql as $$
declare
    _time_zone constant text := (select time_zone from calendar);
    _received_on constant date := nullif(new.intake ->> 'received_on', '')::date;
begin
    new.received_at := case
        when _received_on < (new.created_at at time zone _time_zone)::date
            then _received_on::timestamp at time zone _time_zone
        else new.created_at
    end;
    return new;
end
$$;
create trigger set_request_received_at before insert or update of intake, created_at on change_requests for each row
execute function set_request_received_at();

create index change_requests_waiting_by_assignee on change_requests (assignee_id, state, due_on, received_at, id)
include (author_id, revision) where state in ('received', 'pending_approval', 'returned');
create index change_requests_waiting_by_due_date on change_requests (due_on, received_at, id)
include (assignee_id, state, author_id) where state in ('received', 'pending_approval', 'returned');
create index change_requests_waiting_by_age on change_requests (received_at, id)
include (assignee_id, state, due_on, author_id) where state in ('received', 'pending_approval', 'returned');
create index change_requests_sent_by_author on change_requests (author_id, number)
include (id) where state in ('pending_approval', 'approved', 'scheduled');
create index change_requests_by_completion on change_requests (closed_at) where state in ('committed', 'rejected');

create index open_tasks_by_assignee on notes (assignee_id, due_on, created_at, id)
where due_on is not null and completed_at is null;
create index open_tasks_by_due_date on notes (due_on, created_at, id)
include (assignee_id) where due_on is not null and completed_at is null;
create index open_tasks_by_age on notes (created_at, id)
include (assignee_id, due_on) where due_on is not null and completed_at is null;

-- The submitted requests that can't commit because their author is disabled. Each is listed as that author's work
-- until it is reassigned or the author is enabled again.
create view orphaned_requests as
select id, state, author_id, coalesce(due_on, effective_on, get_office_date()) as due_on, received_at
from change_requests
where state in ('pending_approval', 'approved', 'scheduled') and author_id in (select id from accounts where disabled);

-- The requests that wait for a person, and the open tasks. `kind` is the request's state, or 'task'.
--
-- The conditions are outside the union. Inside it, they would keep PostgreSQL from merging two ordered index scans.
create view backlog_items as
select id, kind, assignee_id, due_on, received_at
from (
    select id, state as kind, assignee_id, due_on, received_at, author_id,
        state in ('received', 'pending_approval', 'returned') as is_waiting
    from change_requests
    union all
    select id, 'task'::text collate "C", assignee_id, due_on, created_at, null::integer, completed_at is null
    from notes
    union all
    select id, state, author_id, due_on, received_at, null::integer, true
    from orphaned_requests) items
where is_waiting and due_on is not null
    -- The first branch has the pending rows of `orphaned_requests` too.
    and (kind = 'pending_approval' and author_id in (select id from accounts where disabled)) is not true;

-- Returns a value that differs whenever an item's stage, revision or assignee does.
create function format_work_stamp(_kind text, _revision integer, _assignee_id integer) returns text
language sql immutable
return _kind || '.' || _revision::text || '.' || coalesce(_assignee_id::text, '');

-- A request or a task. Each user is {name, full_name}, or null.
create type work_item_row as (
    id uuid,
    kind text,
    stamp text,
    policy_number text,
    owner_name text,
    request_id uuid,
    request_number bigint,
    change_types text[],
    -- What the applicant asked for, the reason for a return, or the text of a task.
    description text,
    -- `change_requests.failure`, as JSON.
    failure text,
    -- `notes.kind`, for a task.
    note_kind text,
    author text[],
    assignee text[],
    due_on date,
    effective_on date,
    created_at timestamptz,
    received_at timestamptz
);

-- Returns the request or the task for each of `_ids`, in their order.
create function read_work_items(_ids uuid[]) returns work_item_row[] language plpgsql stable as $$
begin
    -- Most groups are empty, and starting this query costs as much as reading several rows.
    if cardinality(_ids) = 0 then
        return '{}';
    end if;
    return array(
        select row(
            listed.id, item.kind, format_work_stamp(item.kind, item.revision, item.assignee_id),
            policy.number, policy.basic #>> '{owner,name}', item.request_id, item.request_number,
            item.change_types, item.description, item.failure, item.note_kind,
            (select array[name, full_name] from users where id = item.author_id),
            (select array[name, full_name] from users where id = item.assignee_id),
            item.due_on, item.effective_on, item.created_at, item.received_at)::work_item_row
        from unnest(_ids) with ordinality listed (id, position)
        cross join lateral (
            select state as kind, revision, policy, id as request_id, number as request_number, change_types,
                case state
                    when 'returned' then decision_reason
                    when 'received' then
                        (select reason from change_request_events where request_id = request.id and kind = 'received')
                end as description,
                failure::text, null as note_kind, coalesce(author_id, created_by) as author_id,
                coalesce(orphaned.listed_assignee_id, assignee_id) as assignee_id,
                coalesce(orphaned.listed_due_on, due_on) as due_on, effective_on, created_at, received_at
            from change_requests request
            left join lateral (
                select author_id as listed_assignee_id, due_on as listed_due_on
                from orphaned_requests where id = listed.id limit 1) orphaned on true
            where id = listed.id
            union all
            select 'task', 0, policy, request_id, (select number from change_requests where id = note.request_id),
                '{}', text, null, kind, author_id, assignee_id, due_on, null, created_at, created_at
            from notes note where id = listed.id
            limit 1) item
        cross join lateral (select number, basic from policies where key = item.policy limit 1) policy
        order by listed.position);
end
$$;

-- Whose work is listed, and the permissions that decide which unassigned items it includes.
create type worker as (user_id integer, can_decide boolean, can_manage boolean);

-- Returns the first `_limit` requests in `_state` that are assigned to `_user_id`, by due date.
create function list_assigned_request_ids(_user_id integer, _state text, _limit integer) returns uuid[]
language plpgsql stable as $$
begin
    return array(
        select id from change_requests
        where state in ('received', 'pending_approval', 'returned') and assignee_id = _user_id and state = _state
        order by due_on, received_at limit _limit);
end
$$;

-- Returns the first `_limit` pending requests that `_worker` may decide, by due date. Those that are assigned to
-- another user are left out.
create function list_approval_ids(_worker worker, _limit integer) returns uuid[] language plpgsql stable as $$
begin
    if not _worker.can_decide then
        return '{}';
    end if;
    return array(
        select id from (
            (select id, due_on, received_at from change_requests
             where assignee_id = _worker.user_id and state = 'pending_approval' and author_id <> _worker.user_id
                 and (revision = 1 or not is_request_author(id, _worker.user_id))
             order by due_on, received_at limit _limit)
            union all
            -- PostgreSQL uses the index's order after `is null` only if that column is in `order by` too.
            (select id, due_on, received_at from change_requests
             where assignee_id is null and state = 'pending_approval' and author_id <> _worker.user_id
                 and (revision = 1 or not is_request_author(id, _worker.user_id))
             order by assignee_id, due_on, received_at limit _limit)) approvals
        order by due_on, received_at limit _limit);
end
$$;

-- Returns the first `_limit` open tasks of `_worker` that are due from `_first_day` to `_last_day`, by due date.
create function list_task_ids(_worker worker, _first_day date, _last_day date, _limit integer) returns uuid[]
language plpgsql stable as $$
begin
    return array(
        select id from (
            (select id, due_on, created_at from notes
             where assignee_id = _worker.user_id and due_on between _first_day and _last_day and completed_at is null
             order by due_on, created_at limit _limit)
            union all
            (select id, due_on, created_at from notes
             where _worker.can_manage
                 and assignee_id is null and due_on between _first_day and _last_day and completed_at is null
             order by assignee_id, due_on, created_at limit _limit)) tasks
        order by due_on, created_at limit _limit);
end
$$;

-- Returns each group of the work of `_worker`, with the ids of its first `_limit` items.
create function list_work_groups(_worker worker, _limit integer) returns table (group_name text, ids uuid[])
language plpgsql stable rows 6 as $$
declare
    _today constant date := get_office_date();
begin
    return query values
        ('returned', list_assigned_request_ids(_worker.user_id, 'returned', _limit)),
        ('received', list_assigned_request_ids(_worker.user_id, 'received', _limit)),
        ('approvals', list_approval_ids(_worker, _limit)),
        ('tasks_due', list_task_ids(_worker, '-infinity', _today, _limit)),
        ('tasks_later', list_task_ids(_worker, _today + 1, 'infinity', _limit)),
        ('in_progress', array(
            select id from change_requests
            where author_id = _worker.user_id and state in ('pending_approval', 'approved', 'scheduled')
            order by number desc limit _limit));
end
$$;

-- Returns how many items wait for `_worker` on `_today`, up to `_limit`.
create function count_work(_worker worker, _today date, _limit integer) returns integer language plpgsql stable as $$
begin
    return least(
        _limit,
        cardinality(list_assigned_request_ids(_worker.user_id, 'returned', _limit))
            + cardinality(list_assigned_request_ids(_worker.user_id, 'received', _limit))
            + cardinality(list_approval_ids(_worker, _limit))
            + cardinality(list_task_ids(_worker, '-infinity', _today, _limit)));
end
$$;

-- Gives the request or the task `_id` to `_assignee`, whose fields are null for nobody, unless `_stamp` is given and
-- stale. A row of `orphaned_requests` is also returned, so that `_assignee` can revise it. The caller has locked its
-- policy. Returns the code of the outcome.
create function reassign_item(
    _id uuid, _stamp text, _assignee accounts, _user_id integer, _deciding_roles text[], _status_roles text[]
) returns text language plpgsql as $$
declare
    _request constant change_requests := (select change_requests from change_requests where id = _id);
    _task constant notes := (select notes from notes where id = _id and due_on is not null);
    _kind constant text := coalesce(_request.state, 'task');
    _disabled_author_id constant integer := (select author_id from orphaned_requests where id = _id);
    _new_kind constant text := case when _disabled_author_id is null then _kind else 'returned' end;
    _previous_id constant integer := coalesce(_disabled_author_id, _request.assignee_id, _task.assignee_id);
    _outcome constant text := case
        when _request.id is null and _task.id is null then 'not_found'
        when _new_kind not in ('received', 'pending_approval', 'returned', 'task') or _task.completed_at is not null
            then 'closed'
        when _previous_id is not distinct from _assignee.id then 'unchanged'
        when _stamp <> format_work_stamp(_kind, coalesce(_request.revision, 0), _previous_id) then 'changed'
        when _new_kind in ('received', 'returned') and _assignee.id is null then 'assignee_required'
        when _new_kind = 'pending_approval' and is_request_author(_id, _assignee.id) then 'own_request'
        when _new_kind = 'pending_approval' and _assignee.role <> all(_deciding_roles) then 'role_required'
        when _new_kind = 'returned' and 'status_change' = any(_request.change_types)
            and _assignee.role <> all(_status_roles) then 'role_required'
        else 'reassigned'
    end;
begin
    if _outcome <> 'reassigned' then
        return _outcome;
    end if;

    if _disabled_author_id is not null then
        perform mark_request_returned(_id, null, null);
        perform record_request_event(_id, 'returned', _user_id, null);
    end if;
    if _kind = 'task' then
        update notes set assignee_id = _assignee.id where id = _id;
        perform record_policy_activity(_task.policy);
    else
        update change_requests set assignee_id = _assignee.id, updated_at = now() where id = _id;
        perform record_request_event(_id, 'reassigned', _user_id, null);
    end if;
    insert into audit (user_id, kind, policy, detail)
    values (
        _user_id, 'reassignment', coalesce(_request.policy, _task.policy),
        json_build_object(
            'request', _request.number, 'task', _task.id,
            'previous_assignee', (select name from users where id = _previous_id), 'assignee', _assignee.name));
    return _outcome;
end
$$;

-- Reassigns each of `_ids` to the account `_assignee_name`, or to nobody if that is null. Returns a row for each, in
-- their order, or no row if no enabled account has that name.
create function reassign_work(
    _ids uuid[], _stamps text[], _assignee_name text, _user_id integer, _deciding_roles text[], _status_roles text[]
) returns table (outcome text, policy_number text) language plpgsql as $$
declare
    _policy_keys constant text[] := array(
        select coalesce(
            (select policy from change_requests where id = listed.id), (select policy from notes where id = listed.id))
        from unnest(_ids) with ordinality listed (id, position) order by position);
    _assignee accounts;
begin
    -- A batch of saves locks its policies in the same order.
    perform from policies where key = any(_policy_keys) order by key for no key update;

    select * into _assignee from accounts where id = find_assignee(_assignee_name);
    if _assignee_name is not null and not found then
        return;
    end if;

    for _index in 1..cardinality(_ids) loop
        outcome := reassign_item(_ids[_index], _stamps[_index], _assignee, _user_id, _deciding_roles, _status_roles);
        policy_number := (select number from policies where key = _policy_keys[_index]);
        return next;
    end loop;
end
$$;
