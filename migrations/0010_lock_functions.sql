-- Lock records: the part of the lock protocol that decides whose save may commit.
--
-- Each operation is one call, so a server that stalls never holds a row lock. A function locks the rows of
-- `policies` first, in the order of their keys, and then those of `locks`, in the order of policy, section and id.
-- It reads in a later statement than the one that locks, so that it sees what the previous holder committed.

-- A lock is valid until it ends for any reason but expiry. `end_reason` is null while the lock is open, and then
-- expired, saved, released, superseded, revoked, signed_out, disabled or restored.
create function is_lock_valid(end_reason text) returns boolean language sql immutable
return end_reason is null or end_reason = 'expired';

create index valid_locks_by_policy on locks (policy) where is_lock_valid(end_reason);
create index valid_locks_by_user on locks (user_id) where is_lock_valid(end_reason);

-- A lock whose lease Redis granted.
create type granted_lock as (
    policy text collate "C",
    section text,
    id uuid,
    mode text,
    fencing_token bigint,
    user_id integer,
    editor uuid,
    credential bytea
);

-- Records `_locks`: all of those on one policy, or none of them. The locks on one policy must be those of one
-- grant, and `_locks` must be sorted by policy and section. Returns a row for each lock whose policy exists:
--   has_ended          the lock was revoked, released or superseded before this call
--   min_fencing_token  the token to exceed, if a later grant was registered first or Redis lost its state
--   policy_row         the policy, read under its row lock
create function register_locks(_locks granted_lock[])
returns table (id uuid, has_ended boolean, min_fencing_token bigint, policy_row policy_row) language plpgsql as $$
#variable_conflict use_column
declare
    _lock granted_lock;
    _checked record;
    _stored_token bigint;
    -- The policies that exist, and those of them whose locks are not rejected.
    _locked_keys text[];
    _accepted_keys text[];
    -- The locks that are valid already.
    _resumed_ids uuid[] := '{}';
    -- The other valid locks on the sections of `_locks`.
    _other_ids uuid[] := '{}';
begin
    -- 1. Lock the policies.
    _locked_keys := array(
        select key from policies where key = any(array(select policy from unnest(_locks)))
        order by key for no key update);
    _accepted_keys := _locked_keys;

    -- 2. Check each lock. One that is valid already needs no greater token; any other must be new, and have one.
    -- A review needs one only to supersede an edit, since concurrent reviews are registered in any order.
    for _checked in
        select granted.id, granted.policy, granted.section, granted.mode, granted.fencing_token,
            (select policies from policies where key = granted.policy) as stored_policy,
            (select started_at from locks where id = granted.id) is not null as is_recorded,
            array(
                select id from locks
                where policy = granted.policy and section = granted.section and is_lock_valid(end_reason)
                order by id for no key update) as valid_ids
        from unnest(_locks) granted
        where granted.policy = any(_locked_keys)
    loop
        id := _checked.id;
        policy_row := to_policy_row(_checked.stored_policy);
        _stored_token := (_checked.stored_policy).fencing_tokens[get_section_index(_checked.section)];
        has_ended := false;
        min_fencing_token := null;
        if _checked.id = any(_checked.valid_ids) then
            _resumed_ids := array_append(_resumed_ids, _checked.id);
        else
            has_ended := _checked.is_recorded;
            if _checked.fencing_token <= _stored_token then
                if _checked.mode = 'edit'
                    or exists(select from locks where id = any(_checked.valid_ids) and mode = 'edit')
                then
                    min_fencing_token := _stored_token;
                end if;
            end if;
        end if;
        return next;

        if has_ended or min_fencing_token is not null then
            _accepted_keys := array_remove(_accepted_keys, _checked.policy);
        end if;
        _other_ids := _other_ids || array_remove(_checked.valid_ids, _checked.id);
    end loop;

    -- 3. Raise the fencing tokens.
    update policies set fencing_tokens = array(
        select greatest(
            fencing_tokens[section_index],
            (select fencing_token from unnest(_locks) where policy = key and section = section_name))
        from unnest(list_sections()) with ordinality sections (section_name, section_index)
        order by section_index)
    where key = any(_accepted_keys);

    -- 4. End the locks that conflict, and reopen those that resume. Only two reviews do not conflict.
    -- A new review also ends its user's expired ones, or abandoned reviews would accumulate on the section.
    foreach _lock in array _locks loop
        continue when _lock.policy <> all(_accepted_keys);
        if cardinality(_other_ids) > 0 then
            update locks set end_reason = 'superseded', ended_at = coalesce(ended_at, now()), ended_by = _lock.user_id
            where id = any(_other_ids) and policy = _lock.policy and section = _lock.section
                and ('edit' in (mode, _lock.mode)
                    or (user_id = _lock.user_id and end_reason = 'expired' and _lock.id <> all(_resumed_ids)));
        end if;
        if _lock.id = any(_resumed_ids) then
            update locks set end_reason = null, ended_at = null, ended_by = null, credential = _lock.credential
            where id = _lock.id;
        end if;
    end loop;

    -- 5. Insert the new locks.
    insert into locks (id, policy, section, mode, user_id, editor, credential)
    select id, policy, section, mode, user_id, editor, credential from unnest(_locks)
    where policy = any(_accepted_keys) and id <> all(_resumed_ids);
end
$$;

-- Runs register_locks() for the locks of one editor on one policy. Then it links each valid lock in `_take_over` to
-- the same user's new lock on that section. The new lock inherits `started_at`, unless the old one had expired or
-- has another mode.
create function register_locks_with_take_over(_locks granted_lock[], _take_over uuid[])
returns table (id uuid, has_ended boolean, min_fencing_token bigint, policy_row policy_row) language plpgsql as $$
#variable_conflict use_column
declare
    _policy constant text := (_locks[1]).policy;
    _predecessors locks[];
    _predecessor locks;
    _new_ids uuid[];
    _successor uuid;
begin
    perform from policies where key = _policy for no key update;
    _predecessors := array(
        select locks from locks
        where id = any(_take_over) and policy = _policy and user_id = (_locks[1]).user_id
            and is_lock_valid(end_reason));
    -- Only a lock that has no row yet can be a successor, so the links form no cycle.
    _new_ids := array(
        select granted.id from unnest(_locks) granted
        where (select started_at from locks where id = granted.id) is null);

    return query select * from register_locks(_locks);

    foreach _predecessor in array _predecessors loop
        -- There is no such row if register_locks() rejected the locks.
        select id into _successor from locks where id = any(_new_ids) and section = _predecessor.section;
        continue when not found;
        update locks set successor = _successor where id = _predecessor.id;
        update locks set started_at = least(started_at, _predecessor.started_at)
        where id = _successor and mode = _predecessor.mode and _predecessor.end_reason is null;
    end loop;
end
$$;

-- Returns the last lock in the chain of take-overs that starts at `_lock`, or `_lock` if it has no successor.
create function find_current_lock(_lock uuid) returns uuid language plpgsql stable as $$
declare
    _successor uuid;
begin
    loop
        select successor into _successor from locks where id = _lock;
        exit when _successor is null;
        _lock := _successor;
    end loop;
    return _lock;
end
$$;

-- Revokes find_current_lock(_lock) as the user `_revoker_id`, and audits that. The last four arguments describe
-- `_lock` as Redis has it, in case it is not registered yet; they are null if Redis has no such lease. Returns:
--   holder_id   null if the policy has no such lock
--   was_valid   whether this call revoked it
--   revoked_by  the user whose forced release ended it, in this call or an earlier one
create function revoke_current_lock(
    _policy text, _lock uuid, _revoker_id integer, _reason text,
    _holder_id integer, _section text, _mode text, _editor uuid,
    out current_lock uuid, out holder_id integer, out was_valid boolean, out revoked_by integer
) language plpgsql as $$
declare
    _policy_exists boolean;
begin
    -- 1. Lock the policy, so that no take-over commits after the chain is followed.
    perform from policies where key = _policy for no key update;
    _policy_exists := found;
    current_lock := find_current_lock(_lock);

    -- 2. Record a lock whose registration is in transit, so that register_locks() finds that it has ended.
    if _policy_exists and _holder_id is not null then
        insert into locks (id, policy, section, mode, user_id, editor)
        values (current_lock, _policy, _section, _mode, _holder_id, _editor)
        on conflict (id) do nothing;
    end if;

    -- 3. Revoke it, and audit that.
    with revoked as (
        update locks set end_reason = 'revoked', ended_at = now(), ended_by = _revoker_id, reason = _reason
        where id = current_lock and policy = _policy and is_lock_valid(end_reason)
        returning section, user_id
    )
    insert into audit (user_id, kind, policy, detail)
    select _revoker_id, 'forced_release', _policy,
        json_build_object('lock', current_lock, 'section', section, 'holder', users.name, 'reason', _reason)
    from revoked join users on users.id = user_id;
    was_valid := found;

    holder_id := (select user_id from locks where id = current_lock and policy = _policy);
    revoked_by := (select ended_by from locks where id = current_lock and end_reason = 'revoked');
end
$$;
