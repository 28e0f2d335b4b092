-- The past states that backdated changes add, and the scan for policies whose base coverage has ended.

-- In `revisions`, a section's numbers and dates rise together, so a backdated endorsement's revision has the date of
-- the one before it. This table has the section's state with that endorsement on each earlier date on which the
-- section changed, from the endorsement's own date on.
--
-- The state on a date is the row of either table with the greatest (effective_on, number) up to that date.
create table dated_revisions (
    policy text collate "C" not null,
    part text collate "C" not null,
    number integer not null,
    effective_on date not null,
    data json not null,
    primary key (policy, part, effective_on, number)
);

create trigger append_only before update or delete or truncate on dated_revisions
execute function reject_modification();
alter table dated_revisions enable always trigger append_only;

-- Inserts `_revisions`, a JSON array of {part, effective_on, data}, for the endorsement `_number` of `_policy`.
create function insert_dated_revisions(_policy text, _number integer, _revisions json) returns void
language sql as $$
    insert into dated_revisions (policy, part, number, effective_on, data)
    select _policy, part, _number, effective_on, data
    from json_to_recordset(_revisions) revision (part text, effective_on date, data json)
$$;

-- The position of the scan, in one row that all servers share. An index on the end date would slow saves and imports.
create table ended_coverage_scan (
    is_only_row boolean primary key default true check (is_only_row),
    -- The last key that the current pass has read, and the number of policies up to it.
    last_key text collate "C" not null default '',
    policy_count integer not null default 0,
    next_batch_at timestamptz not null default '-infinity'
);
insert into ended_coverage_scan default values;

-- Returns the last day of the base item of `_coverage`, or null for lifetime coverage.
create function get_base_end_date(_coverage json) returns date language sql stable as $$
    select (item ->> 'ends_on')::date from json_array_elements(_coverage -> 'items') item
    where item ->> 'role' = 'base' limit 1
$$;

-- If a batch is due and no other server is reading one, reads the next `_batch_size` policies. Creates a task for each
-- that has one of `_statuses`, and whose base coverage ended before the element of `_todays` for its element of
-- `_jurisdictions`. Returns the numbers of the policies that got a task.
--
-- A pass is followed by a pause of 50 ms for each policy, from a minute to a day, which bounds the scan's average cost.
create function scan_ended_coverage(
    _jurisdictions text[], _todays date[], _statuses text[], _batch_size integer, _batch_interval interval
) returns setof text language plpgsql as $$
declare
    _scan ended_coverage_scan;
    _policy record;
    _read_count integer := 0;
begin
    select * into _scan from ended_coverage_scan where next_batch_at <= now() for update skip locked;
    if not found then
        return;
    end if;

    -- The rows are in key order, which is the order in which saves lock them.
    for _policy in
        select key, number, jurisdiction,
            case when status = any(_statuses) then get_base_end_date(coverage) end as ends_on
        from policies where key > _scan.last_key order by key limit _batch_size
    loop
        _read_count := _read_count + 1;
        _scan.last_key := _policy.key;
        if _policy.ends_on < _todays[array_position(_jurisdictions, _policy.jurisdiction)] then
            if create_system_task(
                _policy.key, 'coverage_ended', null, null, get_office_date(), to_char(_policy.ends_on, 'YYYY-MM-DD')
            ) then
                return next _policy.number;
            end if;
        end if;
    end loop;

    _scan.policy_count := _scan.policy_count + _read_count;
    if _read_count = _batch_size then
        update ended_coverage_scan set
            last_key = _scan.last_key, policy_count = _scan.policy_count,
            next_batch_at = clock_timestamp() + _batch_interval;
    else
        update ended_coverage_scan set
            last_key = '', policy_count = 0,
            next_batch_at = clock_timestamp() + least(
                greatest(_scan.policy_count * interval '50 ms', interval '1 minute'), interval '1 day');
    end if;
end
$$;
