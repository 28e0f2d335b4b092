-- Reads of change requests, the decisions on them, and the claims of the worker that commits them.
--
-- Each decision is one call. It locks the row of the request's policy, as a save does, and then reads the request.

-- What the server reads of a request and its latest revision. Each user is {name, full_name}, or null.
create type request_row as (
    id uuid,
    number bigint,
    policy_number text,
    owner_name text,
    state text,
    revision integer,
    change_types text[],
    sections text[],
    effective_on date,
    -- These three are JSON. `summary` is null until the change is keyed.
    intake text,
    summary text,
    failure text,
    -- What the applicant asked for. Null once the change is keyed.
    description text,
    author text[],
    approver text[],
    assignee text[],
    due_on date,
    decision_reason text,
    endorsement_number integer,
    created_at timestamptz,
    updated_at timestamptz
);

-- Returns the request for each of `_ids` that has one, in their order. It reads every table by an index on its key.
create function read_requests(_ids uuid[]) returns request_row[] language plpgsql stable as $$
begin
    return array(
        select row(
            request.id, request.number, policy.number, policy.basic -> 'owner' ->> 'name', request.state,
            request.revision, request.change_types, request.sections, request.effective_on, request.intake::text,
            (select summary::text from change_request_revisions
             where request_id = request.id and revision = request.revision),
            request.failure::text,
            case when request.revision = 0 then
                (select reason from change_request_events where request_id = request.id and kind = 'received')
            end,
            (select array[name, full_name] from users where id = request.author_id),
            (select array[name, full_name] from users where id = request.approver_id),
            (select array[name, full_name] from users where id = request.assignee_id),
            request.due_on, request.decision_reason, request.endorsement_number, request.created_at,
            request.updated_at)::request_row
        from unnest(_ids) with ordinality listed (id, position)
        cross join lateral (select * from change_requests where id = listed.id limit 1) request
        cross join lateral (select number, basic from policies where key = request.policy limit 1) policy
        order by listed.position);
end
$$;

-- Returns the ids of the newest `_limit` requests whose numbers are below `_before`, and that match each filter that
-- is not null. `_assignee` is an account name.
--
-- Each combination of filters reads a range of its own index, and stops at `_limit`. The range is written on all of
-- the index's columns. With an equality, PostgreSQL may instead filter the index on `number`, which reads every
-- request if few match.
create function list_request_ids(_state text, _policy text, _assignee text, _before bigint, _limit integer)
returns uuid[] language plpgsql stable as $$
declare
    _assignee_id integer;
begin
    if _assignee is not null then
        select id into _assignee_id from users where lower(name) = lower(_assignee);
        if not found then
            return '{}';
        end if;
    end if;

    if _policy is not null then
        return array(
            select id from change_requests
            where policy >= _policy and (policy, number) < (_policy, _before)
                and (_state is null or state = _state) and (_assignee is null or assignee_id = _assignee_id)
            order by policy desc, number desc limit _limit);
    elsif _assignee is not null and _state is not null then
        return array(
            select id from change_requests
            where assignee_id = _assignee_id and state >= _state and (state, number) < (_state, _before)
            order by state desc, number desc limit _limit);
    elsif _assignee is not null then
        return array(
            select id from change_requests
            where assignee_id >= _assignee_id and (assignee_id, number) < (_assignee_id, _before)
            order by assignee_id desc, number desc limit _limit);
    elsif _state is not null then
        return array(
            select id from change_requests
            where state >= _state and (state, number) < (_state, _before)
            order by state desc, number desc limit _limit);
    end if;
    return array(select id from change_requests where number < _before order by number desc limit _limit);
end
$$;

-- Returns whether `_user_id` keyed any revision of the request `_request_id`.
create function is_request_author(_request_id uuid, _user_id integer) returns boolean language sql stable
return exists(select from change_request_revisions where request_id = _request_id and author_id = _user_id);

-- Returns whether `_user_id` may withdraw `_request` without the permission to decide requests.
create function is_request_owner(_request change_requests, _user_id integer) returns boolean language sql immutable
return coalesce(
    _request.author_id = _user_id
        or (_request.state in ('received', 'returned') and _request.assignee_id = _user_id)
        or (_request.state = 'received' and _request.created_by = _user_id),
    false);

-- Locks the policy of the request `_request_id`. Returns the request as the previous holder of that lock left it,
-- or null if there is none.
create function lock_request(_request_id uuid) returns change_requests language plpgsql as $$
begin
    perform from policies where key = (select policy from change_requests where id = _request_id) for no key update;
    return (select change_requests from change_requests where id = _request_id);
end
$$;

-- If several reasons for a refusal apply, a decision returns the first one of this list.
create type decision_outcome as enum (
    'accepted',
    'not_found',
    'user_disabled',
    'role_required',
    -- The user keyed a revision of the request.
    'own_request',
    -- The request is another user's, and the user may not decide requests.
    'not_owner',
    -- The request is in a state that does not allow the decision.
    'wrong_state',
    'stale_revision',
    'attachment_missing'
);

-- Returns whether `_user_id` may approve, return or reject `_revision` of `_request`, which is locked.
-- `_deciding_roles` are the roles that may decide requests.
create function check_decision(_request change_requests, _revision integer, _user_id integer, _deciding_roles text[])
returns decision_outcome language plpgsql as $$
declare
    _user constant users := (select users from users where id = _user_id);
begin
    return case
        when _request.id is null then 'not_found'
        when _user.disabled is not false then 'user_disabled'
        when _user.role <> all(_deciding_roles) then 'role_required'
        when is_request_author(_request.id, _user_id) then 'own_request'
        when _request.state <> 'pending_approval' then 'wrong_state'
        when _request.revision <> _revision then 'stale_revision'
        else 'accepted'::decision_outcome
    end;
end
$$;

-- Makes the locked request `_request_id` a returned one, with either an approver's `_reason` or a `_failure`. It is
-- assigned to its author, or to nobody if the author is disabled or is the command line.
create function mark_request_returned(_request_id uuid, _reason text, _failure json) returns void
language plpgsql as $$
begin
    update change_requests set
        state = 'returned', approver_id = null, decision_reason = _reason, failure = _failure, attempt_at = null,
        assignee_id = (select id from accounts where id = author_id and not disabled),
        due_on = add_working_days(get_office_date(), 5), updated_at = now()
    where id = _request_id;
end
$$;

-- Gives the locked request `_request_id` the final state `_state`, and records that step.
create function close_request(_request_id uuid, _state text, _user_id integer, _reason text) returns void
language plpgsql as $$
begin
    update change_requests set
        state = _state, decision_reason = _reason, failure = null, attempt_at = null, assignee_id = null,
        due_on = null, updated_at = now(), closed_at = now()
    where id = _request_id;
    perform record_request_event(_request_id, _state, _user_id, _reason);
end
$$;

-- Approves `_revision` of a request. It becomes `scheduled` if its date has not begun. Otherwise it becomes
-- `approved`, and no worker claims it for `_claim_duration`, in which the caller tries to commit it. If the caller
-- has found a `_failure` of that revision, the request is returned instead.
create function approve_request(
    _request_id uuid, _revision integer, _user_id integer, _deciding_roles text[], _needs_attachment boolean,
    _failure json, _claim_duration interval
) returns decision_outcome language plpgsql as $$
declare
    _request constant change_requests := lock_request(_request_id);
    _outcome constant decision_outcome := check_decision(_request, _revision, _user_id, _deciding_roles);
begin
    if _outcome <> 'accepted' then
        return _outcome;
    end if;
    if _failure is null and _needs_attachment and not has_attachment(_request_id) then
        return 'attachment_missing';
    end if;

    update change_requests set
        state = case when due_at > now() then 'scheduled' else 'approved' end,
        attempt_at = case when due_at > now() then due_at else now() + _claim_duration end,
        approver_id = _user_id, assignee_id = null, due_on = null, updated_at = now()
    where id = _request_id;
    perform record_request_event(_request_id, 'approved', _user_id, null);

    if _failure is not null then
        perform mark_request_returned(_request_id, null, _failure);
        perform record_request_event(_request_id, 'failed', null, null);
    end if;
    return 'accepted';
end
$$;

-- Returns or rejects `_revision` of a request. `_state` is `returned` or `rejected`.
create function decline_request(
    _request_id uuid, _revision integer, _user_id integer, _deciding_roles text[], _state text, _reason text
) returns decision_outcome language plpgsql as $$
declare
    _request constant change_requests := lock_request(_request_id);
    _outcome constant decision_outcome := check_decision(_request, _revision, _user_id, _deciding_roles);
begin
    if _outcome <> 'accepted' then
        return _outcome;
    end if;

    if _state = 'returned' then
        perform mark_request_returned(_request_id, _reason, null);
        perform record_request_event(_request_id, 'returned', _user_id, _reason);
    else
        perform close_request(_request_id, 'rejected', _user_id, _reason);
    end if;
    return 'accepted';
end
$$;

-- Withdraws an open request, as its owner or as a user with one of `_deciding_roles`.
create function withdraw_request(_request_id uuid, _user_id integer, _deciding_roles text[])
returns decision_outcome language plpgsql as $$
declare
    _request constant change_requests := lock_request(_request_id);
    _user constant users := (select users from users where id = _user_id);
    _outcome constant decision_outcome := case
        when _request.id is null then 'not_found'
        when _user.disabled is not false then 'user_disabled'
        when _request.is_open and _user.role <> all(_deciding_roles) and not is_request_owner(_request, _user_id)
            then 'not_owner'
        when not _request.is_open then 'wrong_state'
        else 'accepted'::decision_outcome
    end;
begin
    if _outcome = 'accepted' then
        perform close_request(_request_id, 'withdrawn', _user_id, null);
    end if;
    return _outcome;
end
$$;

-- Returns `_revision` of a request to its author, because its commit failed with `_failure`. With `_creates_task`,
-- that is a task too. It does nothing unless that revision is still waiting to commit.
create function fail_request(_request_id uuid, _revision integer, _failure json, _creates_task boolean)
returns void language plpgsql as $$
declare
    _request constant change_requests := lock_request(_request_id);
begin
    if _request.revision <> _revision or _request.state not in ('approved', 'scheduled') then
        return;
    end if;
    perform mark_request_returned(_request_id, null, _failure);
    perform record_request_event(_request_id, 'failed', null, null);
    if _creates_task then
        perform create_system_task(
            _request.policy, 'request_failed', _request_id,
            (select assignee_id from change_requests where id = _request_id), get_office_date(),
            format('request_failed %s %s', _request_id, _revision));
    end if;
end
$$;

-- Sends `_revision` of a scheduled request for approval, because a rule now holds it. It does nothing unless that
-- revision is still waiting to commit.
create function hold_request(_request_id uuid, _revision integer) returns void language plpgsql as $$
declare
    _request constant change_requests := lock_request(_request_id);
begin
    if _request.revision <> _revision or _request.state not in ('approved', 'scheduled') then
        return;
    end if;
    update change_requests set
        state = 'pending_approval', approver_id = null, attempt_at = null, assignee_id = null,
        due_on = add_working_days(get_office_date(), 5), updated_at = now()
    where id = _request_id;
    perform record_request_event(_request_id, 'submitted', null, null);
end
$$;

create type receipt_outcome as enum (
    'received',
    -- The user has a stored response or a withdrawal under the idempotency key.
    'duplicate_key',
    'user_disabled',
    'no_such_assignee',
    'assignee_disabled',
    'too_many_requests'
);

-- Logs a request on `_policy` that is to be keyed later, by the account `_assignee` or else by `_user_id`. The last
-- three arguments are null if the call has no Idempotency-Key.
create function receive_request(
    _request_id uuid, _policy text, _user_id integer, _assignee text, _intake json, _received_on date,
    _description text, _idempotency_key text, _request_hash bytea, _response json
) returns receipt_outcome language plpgsql as $$
declare
    _assignee_id integer := _user_id;
    _is_assignee_disabled boolean;
begin
    -- 1. Lock the policy, and check the key, the users and the limit on open requests.
    perform from policies where key = _policy for no key update;
    if exists(select from idempotency_keys where user_id = _user_id and key = _idempotency_key) then
        return 'duplicate_key';
    end if;
    if (select disabled from users where id = _user_id) is not false then
        return 'user_disabled';
    end if;
    if _assignee is not null then
        select id, disabled into _assignee_id, _is_assignee_disabled from accounts where lower(name) = lower(_assignee);
        if not found then
            return 'no_such_assignee';
        elsif _is_assignee_disabled then
            return 'assignee_disabled';
        end if;
    end if;

    if has_max_open_requests(_policy) then
        return 'too_many_requests';
    end if;

    -- 2. Store the key. This waits for a transaction that is storing the same key on another policy.
    if _idempotency_key is not null then
        insert into idempotency_keys (user_id, key, request_hash, response)
        values (_user_id, _idempotency_key, _request_hash, _response)
        on conflict (user_id, key) do nothing;
        if not found then
            return 'duplicate_key';
        end if;
    end if;

    -- 3. Store the request.
    insert into change_requests (id, policy, state, intake, created_by, assignee_id, due_on)
    values (
        _request_id, _policy, 'received', _intake, _user_id, _assignee_id,
        add_working_days(coalesce(_received_on, get_office_date()), 2));
    perform record_request_event(_request_id, 'received', _user_id, _description);
    return 'received';
end
$$;

-- A request that is approved, or is scheduled for a date that has begun.
create type due_request_row as (
    id uuid,
    policy_number text,
    revision integer,
    sections text[],
    author_id integer,
    -- {name, full_name}
    author text[]
);

create function is_request_due(_request change_requests) returns boolean language sql stable
return _request.state = 'approved' or (_request.state = 'scheduled' and _request.due_at <= now());

create function to_due_request_row(_request change_requests) returns due_request_row language sql stable
return row(
    _request.id, (select number from policies where key = _request.policy), _request.revision, _request.sections,
    _request.author_id, (select array[name, full_name] from users where id = _request.author_id)
)::due_request_row;

-- Claims up to `_limit` requests whose `attempt_at` has passed, for `_claim_duration`. Returns every due request of
-- their policies, claimed by this call or not, so that the caller can commit each policy's in the order of their dates.
--
-- A claim only spares other servers the same work. The commit itself checks that a request commits once.
create function claim_due_requests(_limit integer, _claim_duration interval)
returns table (request due_request_row, is_claimed boolean) language plpgsql as $$
declare
    _claimed_ids uuid[];
    _policy_keys text[];
begin
    with claimed as (
        update change_requests set attempt_at = now() + _claim_duration
        where id = any(array(
            select id from change_requests where attempt_at <= now()
            order by attempt_at limit _limit for no key update skip locked))
        returning id, policy
    )
    select array_agg(id), array_agg(distinct policy) into _claimed_ids, _policy_keys from claimed;

    -- The first step reads only the index on `policy`. Stale statistics could otherwise make each call read every due
    -- request by its state.
    return query
        with policy_requests as materialized (
            select stored from change_requests stored where stored.policy = any(_policy_keys))
        select to_due_request_row(stored), (stored).id = any(_claimed_ids)
        from policy_requests
        where is_request_due(stored)
        order by (stored).policy, (stored).effective_on nulls last, (stored).number;
end
$$;
