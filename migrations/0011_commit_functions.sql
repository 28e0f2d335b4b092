-- The commit of every change to an existing policy: a save, a reversal, or a change of status. A change that is held
-- for approval or scheduled passes the same checks, and is stored as a revision of a change request instead.
-- 0021_request_commits.sql has the functions that read and write requests.
--
-- commit_saves() takes the saves of many requests, since starting a statement and committing cost more than a row
-- does. It locks rows in the same order as register_locks().
--
-- A connection plans each statement once, perhaps while the tables are empty. So every statement here reads a table
-- by its primary key, and none joins a table to a list.

-- A change to store as the next revision of a change request. `change_requests` and `change_request_revisions`
-- describe most of the fields.
create type new_revision as (
    request_id uuid,
    -- If it is false, the request must exist, and be received or returned.
    is_new_request boolean,
    -- `pending_approval`, `scheduled`, or `committed` if the same save writes the change to the policy.
    state text,
    change_types text[],
    sections text[],
    fields text[],
    effective_on date,
    due_at timestamptz,
    -- These three are JSON.
    intake text,
    change_set text,
    summary text
);

-- The stored revision that a save commits, as the server read it.
create type stored_revision as (
    request_id uuid,
    revision integer,
    -- Whom the endorsement names as the approver.
    approver_id integer,
    effective_on date,
    -- What the rules at the save's `rules_version` require of the merged change.
    needs_approval boolean,
    needs_attachment boolean,
    -- The roles that may make this change.
    author_roles text[],
    -- The user whose save is waiting for this commit, and that save's locks, as in validated_save. The commit needs no
    -- lock of its own on their sections, and does not end them.
    saver_id integer,
    saver_lock_ids uuid[]
);

-- A change that the server validated against the policy as it was at `expected_endorsement_number`.
create type validated_save as (
    policy text collate "C",
    expected_endorsement_number integer,
    user_id integer,
    -- The sections that the request includes, changed or not.
    sections text[],
    -- For each section of list_sections(), the lock under which it is saved. It is null for a section that the
    -- request does not include, and for one that is saved on the version check alone while Redis is unavailable.
    lock_ids uuid[],
    -- For each section of list_sections(), its new JSON, or null if it is unchanged.
    section_data text[],
    -- Null if the status is unchanged.
    new_status text,
    -- The endorsement as JSON, and its date. Both are null if nothing changes, or if the change is held.
    record text,
    effective_on date,
    -- The JSON for insert_dated_revisions(). Null unless the change precedes a later one to the same section.
    dated_revisions text,
    -- These three are null if the request has no Idempotency-Key. `response` is JSON.
    idempotency_key text,
    request_hash bytea,
    response text,
    -- A JSON array of {writer, serial}: the versions of the user's drafts that the save includes. If it is null,
    -- the save deletes the user's drafts of `sections` whatever their versions.
    draft_versions text,
    -- The version of the approval rules by which the server decided whether to hold the change.
    rules_version integer,
    -- Both are null for a save that involves no change request, and at least one always is.
    new_revision new_revision,
    stored_revision stored_revision
);

-- If several reasons for a rejection apply, commit_saves() returns the first one of this list.
create type commit_outcome as enum (
    'committed',
    -- The user has a stored response or a withdrawal under `idempotency_key`.
    'duplicate_key',
    -- `lost_lock_id` is not the user's valid edit lock on its section.
    'lock_lost',
    'user_disabled',
    -- The policy is no longer at `expected_endorsement_number`.
    'version_conflict',
    -- The approval rules are no longer at `rules_version`.
    'rules_changed',
    -- The policy has no request with the id in `new_revision`.
    'request_not_found',
    -- That request is neither received nor returned.
    'request_not_revisable',
    -- That request is returned, and the user is neither its author nor its assignee.
    'request_not_assigned',
    -- `stored_revision` is not the latest revision of a request that is approved or due.
    'request_changed',
    -- It needs an approval, and no second person has given one.
    'approval_needed',
    'attachment_missing',
    -- Its author has none of `author_roles`.
    'author_forbidden',
    -- The scheduled request `request_id` is due, and must commit first.
    'due_request',
    -- The open request `request_id` changes one of the fields of `new_revision`.
    'request_overlap',
    -- `new_revision` would open a request on a policy that has the maximum number of open ones.
    'too_many_requests',
    -- The intake of `new_revision`, merged onto that of its request, has `signed_on` after `received_on`.
    'signed_after_receipt',
    -- Only from commit_save_with_implicit_locks(): the insured's other policies are not as the guard expects.
    'insured_changed',
    -- Only from commit_save_with_implicit_locks(): the token of an implicit lock must exceed `min_fencing_token`.
    'stale_fencing_token'
);

create type commit_result as (
    outcome commit_outcome,
    lost_lock_id uuid,
    min_fencing_token bigint,
    request_id uuid,
    request_number bigint
);

-- Returns the result that has only `_outcome`.
create function to_commit_result(_outcome commit_outcome) returns commit_result language sql immutable
return row(_outcome, null, null, null, null)::commit_result;

-- The fencing check. Returns each of `_lock_ids` that is not a valid edit lock of `_user_id` on its section of
-- `_policy`. `_lock_ids` is as in validated_save.
create function list_lost_locks(_policy text, _user_id integer, _lock_ids uuid[])
returns table (lock_id uuid, section_index bigint) language sql stable as $$
    select named.lock_id, named.section_index
    from unnest(_lock_ids) with ordinality named (lock_id, section_index)
    where named.lock_id is not null and (
        select is_lock_valid(end_reason) and mode = 'edit' and user_id = _user_id
            and policy = _policy and section = (list_sections())[named.section_index]
        from locks where id = named.lock_id) is not true
$$;

-- Locks the policies of `_saves`, and then the locks that they name. Returns the policy of each save, in their
-- order. It fails unless `_saves` is sorted by policy, with one save for each.
create function lock_rows_for_saves(_saves validated_save[]) returns policies[] language plpgsql as $$
declare
    _save validated_save;
    _policy_keys text[] := '{}';
    _lock_ids uuid[] := '{}';
    _policies policies[];
begin
    foreach _save in array _saves loop
        if _save.policy collate "C" <= any(_policy_keys) then
            raise exception '_saves is not strictly sorted by policy at %', _save.policy;
        end if;
        _policy_keys := array_append(_policy_keys, _save.policy);
        _lock_ids := _lock_ids || array_remove(_save.lock_ids, null);
    end loop;

    _policies := array(
        select (select policies from policies where key = save.policy for no key update) from unnest(_saves) save);
    perform from locks where id = any(_lock_ids) and policy = any(_policy_keys)
    order by policy, section, id for no key update;
    return _policies;
end
$$;

-- Returns a result for each of `_saves`, in their order. `_policies` is what lock_rows_for_saves() returned. It
-- writes nothing; the outcome `committed` means that the save's key, locks, user and version are valid.
create function check_saves(_saves validated_save[], _policies policies[]) returns commit_result[]
language plpgsql as $$
begin
    return array(
        select row(
            case
                when (select created_at from idempotency_keys
                      where user_id = save.user_id and key = save.idempotency_key) is not null
                    then 'duplicate_key'
                when lost.lock_id is not null
                    then 'lock_lost'
                when (select disabled from users where id = save.user_id) is not false
                    then 'user_disabled'
                -- The version check.
                when (_policies[save.ordinality]).latest_endorsement_number
                        is distinct from save.expected_endorsement_number
                    then 'version_conflict'
                else 'committed'::commit_outcome
            end,
            lost.lock_id,
            null, null, null)::commit_result
        from unnest(_saves) with ordinality save
        left join lateral (
            select lock_id from list_lost_locks(save.policy, save.user_id, save.lock_ids)
            order by section_index limit 1) lost on true
        order by save.ordinality);
end
$$;

-- Inserts the revision and the audit record for the change of status that `_save` makes to `_policy`.
create function record_status_change(_save validated_save, _policy policies) returns void language plpgsql as $$
begin
    -- Revision 0, the status as issued, is written with the first change.
    insert into revisions (policy, part, number, version, effective_on, data)
    values (_policy.key, 'status', 0, 0, least(_policy.issued_on, _save.effective_on), to_json(_policy.status))
    on conflict (policy, part, number) do nothing;

    insert into revisions (policy, part, number, version, effective_on, data)
    values (
        _policy.key, 'status', _policy.latest_endorsement_number + 1, 0, _save.effective_on,
        to_json(_save.new_status));

    insert into audit (user_id, kind, policy, detail)
    values (_save.user_id, 'status_change', _policy.key, _save.record::json);
end
$$;

-- Writes `_save` to the row of `_policy`. Returns the revisions of the changed sections, for the caller to insert.
create function update_policy(_save validated_save, _policy policies, _version_floor integer) returns revisions[]
language plpgsql as $$
declare
    _number constant integer := _policy.latest_endorsement_number + 1;
    _versions integer[] := _policy.versions;
    _effective_on date[] := _policy.effective_on;
    _revisions revisions[] := '{}';
begin
    for _index in 1..cardinality(list_sections()) loop
        continue when _save.section_data[_index] is null;

        -- Revision 0, the section as issued, is written with the first change.
        if _versions[_index] = _policy.first_version then
            _revisions := array_append(_revisions, row(
                _policy.key, (list_sections())[_index], 0, _policy.first_version,
                least(_policy.issued_on, _save.effective_on), (get_section_data(_policy))[_index]::json)::revisions);
        end if;

        _versions[_index] := get_next_version(_versions[_index], _version_floor);
        -- A backdated change leaves the section's date as it is. Any other replaces it, even with an earlier one,
        -- so that a date from a wrong clock does not persist.
        _effective_on[_index] := case
            when _save.dated_revisions is null then _save.effective_on
            else greatest(_effective_on[_index], _save.effective_on)
        end;
        _revisions := array_append(_revisions, row(
            _policy.key, (list_sections())[_index], _number, _versions[_index],
            _effective_on[_index], _save.section_data[_index]::json)::revisions);
    end loop;

    if _save.dated_revisions is not null then
        perform insert_dated_revisions(_policy.key, _number, _save.dated_revisions::json);
    end if;

    update policies set
        latest_endorsement_number = _number,
        status = coalesce(_save.new_status, status),
        versions = _versions,
        effective_on = _effective_on,
        basic = coalesce(_save.section_data[get_section_index('basic')]::json, basic),
        beneficiaries = coalesce(_save.section_data[get_section_index('beneficiaries')]::json, beneficiaries),
        coverage = coalesce(_save.section_data[get_section_index('coverage')]::json, coverage)
    where key = _policy.key;
    return _revisions;
end
$$;

-- Commits each of `_saves` that passes its checks, with the element of `_index_updates` for its policy if there is
-- one. Returns a result for each save, in their order. `_saves` is as lock_rows_for_saves() requires.
create function commit_saves(_saves validated_save[], _index_updates index_update[]) returns commit_result[]
language plpgsql as $$
declare
    _policies policies[];
    _results commit_result[];
    _version_floor integer;
    _rules_version integer;
    _save validated_save;
    _request_id uuid;
    _index_update index_update;
    _accepted_saves validated_save[] := '{}';
    _accepted_keys text[] := '{}';
    _accepted_index_updates index_update[] := '{}';
    _ended_lock_ids uuid[] := '{}';
    _revisions revisions[] := '{}';
begin
    -- 1. Lock the rows, and check each save.
    _policies := lock_rows_for_saves(_saves);
    _results := check_saves(_saves, _policies);
    select version_floor, approval_rules_version into _version_floor, _rules_version from deployment;

    -- 2. Check each remaining save against the rules and the policy's requests. If it is accepted, delete the drafts
    -- that it includes, and update its policy and its request.
    for _index in 1..cardinality(_saves) loop
        continue when (_results[_index]).outcome <> 'committed';
        _save := _saves[_index];
        _request_id := coalesce((_save.new_revision).request_id, (_save.stored_revision).request_id);
        if _save.rules_version is distinct from _rules_version then
            _results[_index] := to_commit_result('rules_changed');
            continue;
        end if;
        if _request_id is not null or (_policies[_index]).next_due_at <= now() then
            _results[_index] := check_requests(_save);
            continue when (_results[_index]).outcome <> 'committed';
        end if;

        _accepted_saves := array_append(_accepted_saves, _save);
        _accepted_keys := array_append(_accepted_keys, _save.policy);
        _ended_lock_ids := _ended_lock_ids || array_remove(_save.lock_ids, null);

        delete from drafts
        where user_id = _save.user_id and policy = _save.policy and section = any(_save.sections)
            and (_save.draft_versions is null or exists(
                select from json_to_recordset(_save.draft_versions::json) included (writer uuid, serial integer)
                where included.writer = writer_id and included.serial >= sequence));

        if _save.new_status is not null then
            perform record_status_change(_save, _policies[_index]);
        end if;
        if _save.record is not null then
            _revisions := _revisions || update_policy(_save, _policies[_index], _version_floor);
        end if;
        if _request_id is not null then
            perform update_request(_request_id, _save);
        end if;
    end loop;

    -- 3. End the locks.
    update locks set end_reason = 'saved', ended_at = now() where id = any(_ended_lock_ids);

    -- 4. Store the responses. If another transaction is storing one of the keys, this waits for it, and then fails
    -- with a violation of idempotency_keys_pkey, which the server reads as `duplicate_key`.
    insert into idempotency_keys (user_id, key, request_hash, response)
    select user_id, idempotency_key, request_hash, response::json from unnest(_accepted_saves)
    where idempotency_key is not null;

    -- 5. Append to the history.
    insert into revisions select * from unnest(_revisions);
    insert into endorsements (policy, number, user_id, is_save, record)
    select policy, expected_endorsement_number + 1, user_id, new_status is null, record::json
    from unnest(_accepted_saves) where record is not null;

    -- 6. Update the search index.
    foreach _index_update in array _index_updates loop
        if _index_update.policy = any(_accepted_keys) then
            _accepted_index_updates := array_append(_accepted_index_updates, _index_update);
        end if;
    end loop;
    if cardinality(_accepted_index_updates) > 0 then
        perform apply_index_updates(_accepted_index_updates);
    end if;
    return _results;
end
$$;

-- Checks `_guard`, registers `_implicit_locks` and commits `_save`, or does none of it. `_implicit_locks` were
-- granted for this save alone; the array is empty if the request names all of its locks.
create function commit_save_with_implicit_locks(
    _save validated_save, _index_updates index_update[], _implicit_locks granted_lock[], _guard insured_guard
) returns commit_result language plpgsql as $$
declare
    _result commit_result;
begin
    if not lock_insured(_guard) then
        _result.outcome := 'insured_changed';
        return _result;
    end if;

    -- The exception block is a subtransaction. It rolls the registration back if the save is rejected, so that a
    -- failed save supersedes no lock.
    begin
        select max(min_fencing_token) into _result.min_fencing_token from register_locks(_implicit_locks);
        if _result.min_fencing_token is not null then
            _result.outcome := 'stale_fencing_token';
            return _result;
        end if;

        _result := (commit_saves(array[_save], _index_updates))[1];
        if _result.outcome <> 'committed' then
            raise sqlstate 'PD001';
        end if;
        return _result;
    exception when sqlstate 'PD001' then
        return _result;
    end;
end
$$;
