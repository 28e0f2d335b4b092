-- Sections, policy rows, the search index, and the guard for rules across policies.

-- Returns the names of the sections. Every array that has an element for each section is in this order, in a row
-- of `policies` and in a function's argument. A server does not start unless its own list is the same.
--
-- Each section also has a column in `policies`. Only get_section_data() and update_policy() name those columns.
create function list_sections() returns text[] language sql immutable
return array['basic', 'beneficiaries', 'coverage'];

-- Returns the index of `_section` in list_sections(). It fails for an unknown name, because a null index would
-- turn a comparison of fencing tokens or versions into null.
create function get_section_index(_section text) returns integer language plpgsql immutable strict as $$
declare
    _index constant integer := array_position(list_sections(), _section);
begin
    if _index is null then
        raise exception 'section % is not in list_sections()', _section using errcode = 'invalid_parameter_value';
    end if;
    return _index;
end
$$;

-- Returns the JSON of each section of `_policy`.
create function get_section_data(_policy policies) returns text[] language sql stable
return array[_policy.basic::text, _policy.beneficiaries::text, _policy.coverage::text];

alter table policies
    -- Increases with each change to the policy's requests, notes or attachments, so that open pages notice it.
    add column activity_version integer not null default 0,
    -- The number of its requests that are not committed, rejected or withdrawn.
    add column open_request_count integer not null default 0;

-- What the server reads of a row of `policies`. Each array has an element for each section.
create type policy_row as (
    key text,
    number text,
    jurisdiction text,
    currency text,
    status text,
    issued_on date,
    latest_endorsement_number integer,
    versions integer[],
    effective_on date[],
    section_data text[],
    activity_version integer,
    open_request_count integer
);

create function to_policy_row(_policy policies) returns policy_row language sql stable
return row(
    _policy.key, _policy.number, _policy.jurisdiction, _policy.currency, _policy.status, _policy.issued_on,
    _policy.latest_endorsement_number, _policy.versions, _policy.effective_on, get_section_data(_policy),
    _policy.activity_version, _policy.open_request_count
)::policy_row;

-- Returns the version that follows `_version`. `_version_floor` is above 1 only in a restored database.
create function get_next_version(_version integer, _version_floor integer) returns integer language sql immutable
return greatest(_version + 1, _version_floor);

-- The trigger function of the append-only tables.
create or replace function reject_modification() returns trigger language plpgsql as $$
begin
    raise exception '% on % is not allowed: the record is permanent', tg_op, tg_table_name
        using errcode = 'insufficient_privilege';
end
$$;

-- A change to one policy's rows in `policy_summaries` and `search_terms`.
create type index_update as (
    policy text collate "C",
    status text,
    -- Null if the summary is unchanged.
    summary_json text,
    deleted_entries text[],
    inserted_entries text[],
    -- One for each of `inserted_entries`.
    common_prefix_lengths smallint[]
);

-- Writes `_updates`, which has at most one element for each policy. The caller holds their row locks.
create function apply_index_updates(_updates index_update[]) returns void language plpgsql as $$
declare
    _update index_update;
    _summary_keys text[] := '{}';
    _deleted_entries text[] := '{}';
    _inserted_entries text[] := '{}';
    _common_prefix_lengths smallint[] := '{}';
begin
    foreach _update in array _updates loop
        if _update.summary_json is not null then
            _summary_keys := array_append(_summary_keys, _update.policy);
        end if;
        _deleted_entries := _deleted_entries || _update.deleted_entries;
        _inserted_entries := _inserted_entries || _update.inserted_entries;
        _common_prefix_lengths := _common_prefix_lengths || _update.common_prefix_lengths;
    end loop;

    if cardinality(_summary_keys) > 0 then
        update policy_summaries stored
        set (status, summary_json) = (select status, summary_json from unnest(_updates) where policy = stored.policy)
        where policy = any(_summary_keys);
    end if;

    -- Deletions come first: an entry may be inserted again with another common_prefix_length.
    if cardinality(_deleted_entries) > 0 then
        delete from search_terms where entry = any(_deleted_entries);
    end if;

    if cardinality(_inserted_entries) > 0 then
        insert into search_terms as stored (entry, common_prefix_length)
        select * from unnest(_inserted_entries, _common_prefix_lengths)
        on conflict (entry) do update set common_prefix_length = excluded.common_prefix_length
        where stored.common_prefix_length <> excluded.common_prefix_length;
    end if;
end
$$;

-- Applies each of `_updates` whose policy is still at the endorsement in `_expected_endorsement_numbers` with the
-- same index. Returns the keys of the other policies. `_updates` must be sorted by policy.
create function reindex_policies(_updates index_update[], _expected_endorsement_numbers integer[])
returns setof text language plpgsql as $$
declare
    _update index_update;
begin
    for _index in 1..cardinality(_updates) loop
        _update := _updates[_index];
        perform from policies
        where key = _update.policy and latest_endorsement_number = _expected_endorsement_numbers[_index]
        for no key update;
        if not found then
            return next _update.policy;
            continue;
        end if;

        if not exists(select from policy_summaries where policy = _update.policy) then
            insert into policy_summaries (policy, status, summary_json)
            values (_update.policy, _update.status, _update.summary_json);
        end if;
        if exists(select from policy_summaries
                  where policy = _update.policy and (status, summary_json) = (_update.status, _update.summary_json))
        then
            _update.summary_json := null;
        end if;
        perform apply_index_updates(array[_update]);
    end loop;
end
$$;

-- Returns the keys of the policies with a search entry that begins with one of `_prefixes`, at most `_limit` for
-- each. A prefix is "<status> <term> ", and "!" is the character after its last space.
create function find_policy_keys(_prefixes text[], _limit bigint) returns setof text language plpgsql as $$
begin
    return query
    select distinct substr(entry, length(prefix) + 1) collate "default"
    from unnest(_prefixes) prefix, lateral (
        select entry from search_terms
        where entry >= prefix and entry < left(prefix, -1) || '!'
        order by entry limit _limit) entries;
end
$$;

-- One request of a batched read. If `entry_prefixes` is null, it selects the policy `key`. Otherwise it selects the
-- other policies that find_policy_keys() returns for `entry_prefixes` and `prefix_limit`.
create type policy_lookup as (
    key text collate "C",
    entry_prefixes text[],
    prefix_limit bigint
);

-- What a change to `policy` assumed about the other policies of its insured.
create type insured_guard as (
    policy text,
    -- The search entries of the insured's identity number. With none, nothing was assumed.
    entry_prefixes text[],
    -- "<key> <latest endorsement number>" for each of the other policies.
    expected_states text[]
);

-- Locks the insured until the transaction ends, and returns whether their other policies are as `_guard` expects.
-- Call it before locking any policy's row.
create function lock_insured(_guard insured_guard) returns boolean language plpgsql as $$
declare
    _actual_states text[];
begin
    if cardinality(_guard.entry_prefixes) = 0 then
        return true;
    end if;
    perform pg_advisory_xact_lock(hashtextextended(_guard.entry_prefixes[1], 0));

    -- A separate statement, so that its snapshot includes the commit of the previous holder of the advisory lock.
    _actual_states := array(
        select found_key || ' ' || (select latest_endorsement_number from policies where key = found_key)
        from find_policy_keys(_guard.entry_prefixes, null) found_key
        where found_key <> _guard.policy);
    return _actual_states @> _guard.expected_states and _actual_states <@ _guard.expected_states;
end
$$;
