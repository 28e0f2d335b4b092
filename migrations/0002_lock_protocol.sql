-- The steps that decide whose save lands. Each is one call, so a server that stalls never
-- holds a policy's row lock.
--
-- claim() and save() take the work of many callers, since starting a statement costs more than a row does.
-- Each policy may be the subject of one caller only. Rows are locked in the order of policy, section and
-- id, so callers must list them in that order. No table is joined to a list: a plan made while the table
-- was small would scan it.

-- A lock that Redis granted.
create type granted_lock as (
    policy text collate "C", section text, id uuid, mode text, fence bigint,
    user_id integer, editor uuid, credential bytea
);

-- What the server reads of a policy's row.
create type stored_policy as (
    key text, number text, jurisdiction text, currency text, status text, issued_on date, endorsements integer,
    versions integer[], effective_on date[], basic text, beneficiaries text, coverage text
);

-- Makes locks the claims on their sections: all of a policy's, or none. A lock on no policy has no row.
--   has_ended  it was revoked, released or overtaken first
--   floor      the fence to beat, if a later grant got here first or Redis went back in time
--   stored     its policy, read under the same row lock
create function claim(_locks granted_lock[])
returns table (id uuid, has_ended boolean, floor bigint, stored stored_policy) language plpgsql as $$
#variable_conflict use_column
begin
    -- A statement of its own, so that the next sees the locks of whoever had the policy before.
    perform (select 1 from policies where key = policy for no key update) from unnest(_locks);
    return query
    with looked as materialized (
        select wanted.*, its.*, array(
            select id from locks where policy = wanted.policy and section = wanted.section and stands(ending)
            order by id for no key update) as standing
        from unnest(_locks) wanted, lateral (
            select fences[slot(section)] as last_fence, (key, number, jurisdiction, currency, status, issued_on,
                endorsements, versions, effective_on, basic, beneficiaries, coverage)::stored_policy as stored
            from policies where key = policy limit 1) its
    ), judged as (
        select *, id <> all(standing) and (select true from locks where id = looked.id) is not null as has_ended,
            case when id <> all(standing) and fence <= last_fence then last_fence end as floor
        from looked
    ), claimed as (
        select policy, section, id, mode, fence, user_id, editor, credential, standing from judged
        where policy <> all(array(select policy from judged where has_ended or floor is not null))
    ), fenced as (
        update policies set fences = (
            select array[
                greatest(fences[1], max(fence) filter (where slot(section) = 1)),
                greatest(fences[2], max(fence) filter (where slot(section) = 2)),
                greatest(fences[3], max(fence) filter (where slot(section) = 3))]
            from claimed where policy = key)
        where key = any(array(select policy from claimed))
    ), resumed_or_overtaken as (
        update locks old set (ending, ended_at, ended_by, credential) = (
            select case when id <> old.id then 'overtaken' end,
                case when id <> old.id then coalesce(old.ended_at, now()) end,
                case when id <> old.id then user_id end,
                case when id <> old.id then old.credential else credential end
            from claimed where old.id = any(standing))
        where id = any(array(select unnest(standing) from claimed))
            and (select id = old.id or 'edit' in (mode, old.mode) from claimed where old.id = any(standing))
    ), begun as (
        insert into locks (id, policy, section, mode, user_id, editor, credential)
        select id, policy, section, mode, user_id, editor, credential from claimed where id <> all(standing)
    )
    select id, has_ended, floor, stored from judged;
end
$$;

-- A save that the server judged against endorsement `seen` of its policy. Texts are JSON.
create type judged_save as (
    policy text collate "C", seen integer, user_id integer,
    -- The lock under which each section is saved. It is null only while Redis is down.
    sections text[], locks uuid[],
    -- A null section is unchanged, and a null record means that nothing changed at all.
    basic text, beneficiaries text, coverage text, record text, effective_on date,
    line text, stale_terms text[], terms text[], shared smallint[],
    idempotency_key text, request_hash bytea, answer text,
    -- The save ends its user's drafts of these sections; with stamps, only those that the caller has seen.
    stamps text
);

-- Writes each save whose policy has not moved, whose locks are claims, and whose user may still save.
-- Returns the keys of their policies.
create function save(_saves judged_save[]) returns text[] language plpgsql as $$
declare
    saved text[];
begin
    with landing as materialized (
        select policy, seen, user_id, sections, locks, record::json, effective_on,
            array[basic::json, beneficiaries::json, coverage::json] as changed, stored.*,
            line, stale_terms, terms, shared, idempotency_key, request_hash, answer::json, stamps::json
        from unnest(_saves) save, lateral (
            select versions, issued_on, case when 1 = any(versions) then array[basic, beneficiaries, coverage] end as first
            from policies where key = policy and endorsements = seen limit 1 for no key update) stored
        -- Naming `versions` has the policy locked before its locks are.
        where not (select disabled from users where id = user_id) and cardinality(array_remove(locks, null)) = (
            select count(*) filter (where stands(ending) and mode = 'edit' and holder = user_id and id = named)
            from (select id, ending, mode, user_id as holder, save.locks[array_position(sections, section)] as named
                  from locks where id = any(save.locks) and policy = save.policy and versions is not null
                  order by section for no key update) held)
    ), ended as (
        update locks set ending = 'saved', ended_at = now() where id = any(array(select unnest(locks) from landing))
    ), undrafted as (
        delete from drafts where ctid = any(array(
            select unnest(array(
                select ctid from drafts
                where user_id = landing.user_id and policy = landing.policy and section = any(sections) and (
                    stamps is null or exists (
                        select from json_to_recordset(stamps) seen (writer uuid, serial integer)
                        where seen.writer = drafts.writer and seen.serial >= drafts.serial))))
            from landing))
    ), rewritten as (
        update policies old set (endorsements, versions, effective_on, basic, beneficiaries, coverage) = (
            select seen + 1,
                array[versions[1] + num_nonnulls(changed[1]), versions[2] + num_nonnulls(changed[2]),
                    versions[3] + num_nonnulls(changed[3])],
                array[case when changed[1] is null then old.effective_on[1] else effective_on end,
                    case when changed[2] is null then old.effective_on[2] else effective_on end,
                    case when changed[3] is null then old.effective_on[3] else effective_on end],
                coalesce(changed[1], old.basic), coalesce(changed[2], old.beneficiaries), coalesce(changed[3], old.coverage)
            from landing where policy = old.key)
        where key = any(array(select policy from landing where record is not null))
    ), revised as (
        insert into revisions
        select policy, part, state.* from landing, unnest(sections) part, lateral (values
            (0, 1, least(issued_on, effective_on), first[slot(part)]),
            (seen + 1, versions[slot(part)] + 1, effective_on, changed[slot(part)])) state (number)
        where changed[slot(part)] is not null and (number > 0 or versions[slot(part)] = 1)
    ), endorsed as (
        insert into endorsements (policy, number, user_id, record)
        select policy, seen + 1, user_id, record from landing where record is not null
    ), relisted as (
        update listings set line = (select line from landing where policy = listings.policy)
        where policy = any(array(select policy from landing where line is not null))
    ), unfiled as (
        delete from search_terms where entry = any(array(select unnest(stale_terms) from landing)) returning 1
    ), filed as (
        -- Counting the deletions has them done first: an entry may come back with another `shared`.
        insert into search_terms select unnest(terms), unnest(shared) from landing where (select count(*) from unfiled) >= 0
    ), keyed as (
        insert into idempotency_keys (user_id, key, request_hash, answer)
        select user_id, idempotency_key, request_hash, answer from landing where idempotency_key is not null
    )
    select array(select policy from landing) into saved;
    return saved;
end
$$;

-- Claims the locks that were granted for one save alone, and saves; or does neither. `floor` is as for claim().
create function save_in_turn(_save judged_save, _turn granted_lock[], out is_saved boolean, out floor bigint)
language plpgsql as $$
begin
    select max(claim.floor) into floor from claim(_turn);
    is_saved := cardinality(save(array[_save])) = 1;
    if not is_saved then
        raise no_data_found;
    end if;
exception when no_data_found then
    -- The claim is undone.
    null;
end
$$;

-- Revokes a lock and audits it. `holder` is null if the policy has no such lock. The
-- last four arguments describe the lock as Redis has it, in case its claim hasn't arrived yet.
create function revoke_lock(
    _policy text, _lock uuid, _by integer, _reason text,
    _holder integer, _section text, _mode text, _editor uuid,
    out holder integer, out was_standing boolean
) language plpgsql as $$
begin
    perform from policies where key = _policy for no key update;
    if found and _holder is not null then
        insert into locks (id, policy, section, mode, user_id, editor)
        values (_lock, _policy, _section, _mode, _holder, _editor) on conflict (id) do nothing;
    end if;

    with revoked as (
        update locks set ending = 'revoked', ended_at = now(), ended_by = _by, reason = _reason
        where id = _lock and policy = _policy and stands(ending) returning section, user_id
    )
    insert into audit (user_id, kind, policy, detail)
    select _by, 'forced_release', _policy,
        json_build_object('lock', _lock, 'section', section, 'holder', users.name, 'reason', _reason)
    from revoked join users on users.id = user_id;
    was_standing := found;
    holder := (select user_id from locks where id = _lock and policy = _policy);
end
$$;
