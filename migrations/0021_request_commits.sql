-- What commit_saves() checks and writes for a save that involves a change request. It holds the policy's row lock, as
-- does everything else that changes a request's state or withdraws an attachment.

-- Returns the open requests of `_policy`. Callers filter the array, because a query with a condition on `state` may
-- be planned on that column's index, and then reads every policy's requests in that state.
create function list_open_requests(_policy text) returns change_requests[] language plpgsql stable as $$
begin
    return array(select change_requests from change_requests where policy = _policy and closed_at is null);
end
$$;

-- Returns whether `_policy` has 50 open requests, which is MAX_OPEN_REQUESTS of the server. Every read of the policy
-- includes them all.
create function has_max_open_requests(_policy text) returns boolean language plpgsql stable as $$
begin
    return (select open_request_count >= 50 from policies where key = _policy);
end
$$;

-- Returns the intake `_stored` with each field that is not empty in `_keyed` replaced.
create function merge_intake(_stored json, _keyed json) returns json language sql immutable
return (_stored::jsonb || coalesce(
    (select jsonb_object_agg(key, value) from json_each_text(_keyed) where value <> ''), '{}'))::json;

-- Returns whether merging the intake of `_revision` onto that of its request puts `signed_on` after `received_on`. The
-- server has validated each intake alone, and this is the only rule of Intake::validate() that involves two fields.
create function is_signed_after_receipt(_revision new_revision) returns boolean language plpgsql stable as $$
declare
    _intake constant json := (
        select merge_intake(intake, _revision.intake::json) from change_requests where id = _revision.request_id);
begin
    return (nullif(_intake ->> 'signed_on', '')::date > nullif(_intake ->> 'received_on', '')::date) is true;
end
$$;

-- Returns whether the user of `_save` may add its `new_revision` to the existing request that it names.
create function check_revisable(_save validated_save) returns commit_outcome language plpgsql as $$
declare
    _request constant change_requests := (
        select change_requests from change_requests where id = (_save.new_revision).request_id);
begin
    return case
        when _request.policy is distinct from _save.policy then 'request_not_found'
        when _request.state = 'received' then 'committed'
        when _request.state <> 'returned' then 'request_not_revisable'
        when _save.user_id in (_request.author_id, _request.assignee_id) then 'committed'
        else 'request_not_assigned'::commit_outcome
    end;
end
$$;

-- The check of promise 8, and of committing once. Returns whether `_save` may commit its `stored_revision`.
create function check_stored_revision(_save validated_save) returns commit_outcome language plpgsql as $$
declare
    _stored constant stored_revision := _save.stored_revision;
    _request constant change_requests := (select change_requests from change_requests where id = _stored.request_id);
begin
    if is_request_due(_request) is not true
        or (_request.policy, _request.revision, _request.author_id, _request.approver_id, _request.effective_on)
            is distinct from (_save.policy, _stored.revision, _save.user_id, _stored.approver_id, _stored.effective_on)
    then
        return 'request_changed';
    end if;
    -- Each new revision clears `approver_id`, so it is the approver of exactly this one.
    if _stored.needs_approval and (_request.approver_id is null or is_request_author(_request.id, _request.approver_id))
    then
        return 'approval_needed';
    end if;
    if _stored.needs_attachment and not has_attachment(_request.id) then
        return 'attachment_missing';
    end if;
    if (select role from users where id = _save.user_id) <> all(_stored.author_roles) then
        return 'author_forbidden';
    end if;
    return 'committed';
end
$$;

-- Returns the first scheduled request that is due and must commit before `_save`, or null if there is none.
--
-- That is one that shares a section with it, or one that changes the status, which decides what may be saved. A stored
-- revision waits only for requests with earlier dates. If it changes the status, it waits for all of those.
create function find_due_request(_save validated_save) returns uuid language plpgsql as $$
declare
    _own constant change_requests := (
        select change_requests from change_requests where id = (_save.stored_revision).request_id);
begin
    return (
        select id from unnest(list_open_requests(_save.policy))
        where state = 'scheduled' and due_at <= now()
            and (sections && _save.sections or sections = '{}' or _own.sections = '{}')
            and (_own.id is null or (effective_on, number) < (coalesce(_own.effective_on, 'infinity'), _own.number))
        order by effective_on, number limit 1);
end
$$;

-- Returns the oldest open request that changes one of the fields of `_revision`, or null if there is none. A scheduled
-- request counts only against another that has a future date.
create function find_overlapping_request(_policy text, _revision new_revision) returns change_requests
language plpgsql as $$
begin
    return (
        select request from unnest(list_open_requests(_policy)) request
        where fields && _revision.fields
            and (state in ('pending_approval', 'approved') or (state = 'scheduled' and _revision.due_at is not null))
        order by number limit 1);
end
$$;

-- Returns whether the policy's requests let `_save` commit. It writes nothing.
create function check_requests(_save validated_save) returns commit_result language plpgsql as $$
declare
    _new constant new_revision := _save.new_revision;
    _stored constant stored_revision := _save.stored_revision;
    _result commit_result := to_commit_result('committed');
    _overlapping change_requests;
begin
    -- 1. Check the save's own request.
    if not _new.is_new_request then
        _result.outcome := check_revisable(_save);
    elsif _stored.request_id is not null then
        _result.outcome := check_stored_revision(_save);
    end if;
    if _result.outcome <> 'committed' then
        _result.request_id := coalesce(_new.request_id, _stored.request_id);
        return _result;
    end if;

    -- 2. A due change may pass the lock of a waiting saver only while that lock is valid.
    if _stored.saver_id is not null then
        select lock_id into _result.lost_lock_id
        from list_lost_locks(_save.policy, _stored.saver_id, _stored.saver_lock_ids) order by section_index limit 1;
        if found then
            _result.outcome := 'lock_lost';
            return _result;
        end if;
    end if;

    -- 3. Check the other requests. A change that commits at once may overlap them, since they are merged onto it.
    _result.request_id := find_due_request(_save);
    if _result.request_id is not null then
        _result.outcome := 'due_request';
    elsif _new.state <> 'committed' then
        _overlapping := find_overlapping_request(_save.policy, _new);
        if _overlapping.id is not null then
            _result.outcome := 'request_overlap';
            _result.request_id := _overlapping.id;
            _result.request_number := _overlapping.number;
        end if;
    end if;

    -- 4. Check what the new revision would store.
    if _result.outcome = 'committed' then
        if _new.is_new_request and _new.state <> 'committed' and has_max_open_requests(_save.policy) then
            _result.outcome := 'too_many_requests';
        elsif not _new.is_new_request and is_signed_after_receipt(_new) then
            _result.outcome := 'signed_after_receipt';
        end if;
    end if;
    return _result;
end
$$;

-- Stores the `new_revision` of `_save`, and creates its request if that is new. It leaves the request's state as it is.
create function insert_request_revision(_save validated_save) returns void language plpgsql as $$
declare
    _new constant new_revision := _save.new_revision;
    _revision integer;
begin
    if _new.is_new_request then
        insert into change_requests (id, policy, state, intake, created_by)
        values (_new.request_id, _save.policy, 'received', _new.intake::json, _save.user_id);
    end if;

    update change_requests set
        revision = revision + 1, author_id = _save.user_id, change_types = _new.change_types, sections = _new.sections,
        fields = _new.fields, effective_on = _new.effective_on, due_at = _new.due_at,
        approver_id = null, decision_reason = null, failure = null,
        intake = merge_intake(intake, _new.intake::json)
    where id = _new.request_id
    returning revision into _revision;

    insert into change_request_revisions (request_id, revision, author_id, change_set, summary)
    values (_new.request_id, _revision, _save.user_id, _new.change_set::json, _new.summary::json);
end
$$;

-- Writes the accepted `_save` to its request `_request_id`, and records that step.
create function update_request(_request_id uuid, _save validated_save) returns void language plpgsql as $$
declare
    _has_new_revision constant boolean := (_save.new_revision).request_id is not null;
    _state constant text := coalesce((_save.new_revision).state, 'committed');
begin
    if _has_new_revision then
        perform insert_request_revision(_save);
    end if;

    update change_requests set
        state = _state,
        endorsement_number = case when _save.record is not null then _save.expected_endorsement_number + 1 end,
        attempt_at = case when _state = 'scheduled' then due_at end,
        assignee_id = null,
        due_on = case when _state = 'pending_approval' then add_working_days(get_office_date(), 5) end,
        updated_at = now(),
        closed_at = case when _state = 'committed' then now() end
    where id = _request_id;

    -- A stored revision is committed by a server, and not by a user.
    perform record_request_event(
        _request_id, case when _state = 'pending_approval' then 'submitted' else _state end,
        case when _has_new_revision then _save.user_id end, null);
end
$$;

-- Returns whether a revision by `_user_id` of an open request on `_policy` includes the draft of `_section` that
-- `_writer_id` wrote as `_sequence`. Such a draft was delayed, and has arrived after its save.
create function is_draft_submitted(_policy text, _user_id integer, _section text, _writer_id uuid, _sequence integer)
returns boolean language plpgsql stable as $$
begin
    return exists(
        select from unnest(list_open_requests(_policy)) request, json_to_recordset((
            select change_set -> 'drafts' from change_request_revisions
            where request_id = request.id and revision = request.revision)) included (writer uuid, serial integer)
        where request.author_id = _user_id and _section = any(request.sections)
            and included.writer = _writer_id and included.serial >= _sequence);
end
$$;
