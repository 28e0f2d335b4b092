-- The key of the HMAC that gives each masked identity number its revision.
alter table deployment
    add mask_secret bytea not null default uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());

-- The rest rewrites endorsements of storage format 1.
alter table endorsements disable trigger permanent;

-- 1. The mask of a number of 15 characters or more shows one of them, not four.
create temporary table long_number_masks as
select policy, array_agg(distinct right(number #>> '{}', 4)) as suffixes
from (
    select policy, data from revisions where part in ('basic', 'beneficiaries')
    union all
    select key, unnest(array[basic, beneficiaries]) from policies where key in (select policy from drafts)
) states, jsonb_path_query(data::jsonb, 'strict $.**.identity.number', silent => true) number
where length(number #>> '{}') >= 15
group by policy;

create function pg_temp.shorten_masks(_json text, _suffixes text[]) returns text language plpgsql as $$
declare
    suffix text;
begin
    foreach suffix in array _suffixes loop
        _json := replace(_json, '"•••••' || suffix || '"', '"•••••' || right(suffix, 1) || '"');
    end loop;
    return _json;
end
$$;

update endorsements set record = pg_temp.shorten_masks(record::text, suffixes)::json
from long_number_masks masks
where masks.policy = endorsements.policy and record::text like '%•%';

update drafts set typing = pg_temp.shorten_masks(typing, suffixes)
from long_number_masks masks
where masks.policy = drafts.policy and typing like '%•%';

-- 2. Each change of coverage gets `premium`, computed from the stored states as `PremiumChange::compute` does.
-- Where that changes `premium_difference`, the recorded value stays as `format_1_premium_difference`.
create function pg_temp.sum_premium(_coverage jsonb, _date date) returns numeric language sql immutable
return (
    select coalesce(sum((item ->> 'premium')::numeric), 0) from jsonb_array_elements(_coverage -> 'items') item
    where (item ->> 'starts_on')::date <= _date and coalesce((item ->> 'ends_on')::date >= _date, true));

create function pg_temp.count_installments(_frequency text) returns integer language sql immutable
return case _frequency when 'half_yearly' then 2 when 'quarterly' then 4 when 'monthly' then 12 else 1 end;

create function pg_temp.add_premium(_record jsonb, _before jsonb, _after jsonb) returns jsonb language plpgsql as $$
declare
    recorded_difference constant numeric := _record ->> 'premium_difference';
    decimal_places constant integer := scale((_after #>> '{items,0,premium}')::numeric);
    is_same_frequency constant boolean := _before -> 'frequency' = _after -> 'frequency';
    first_date constant date := greatest(
        (_record ->> 'effective_on')::date,
        (jsonb_path_query_first(_after, '$.items[*] ? (@.role == "base").starts_on') #>> '{}')::date);
    premium_date date;
    amount_before numeric;
    amount_after numeric;
    annualized_difference numeric;
    difference numeric;
begin
    select coalesce(min(candidate), first_date) into premium_date
    from (
        values (first_date), (first_date + 1)
        union
        select (item ->> 'starts_on')::date from jsonb_array_elements((_before -> 'items') || (_after -> 'items')) item
    ) candidates (candidate)
    where candidate >= first_date
        and (not is_same_frequency or pg_temp.sum_premium(_before, candidate) <> pg_temp.sum_premium(_after, candidate));

    amount_before := round(pg_temp.sum_premium(_before, premium_date), decimal_places);
    amount_after := round(pg_temp.sum_premium(_after, premium_date), decimal_places);
    annualized_difference := amount_after * pg_temp.count_installments(_after ->> 'frequency')
        - amount_before * pg_temp.count_installments(_before ->> 'frequency');
    difference := case when is_same_frequency then amount_after - amount_before else annualized_difference end;

    if difference <> recorded_difference then
        _record := _record || jsonb_build_object(
            'premium_difference', difference::text, 'format_1_premium_difference', recorded_difference::text);
    end if;
    return _record || jsonb_build_object('premium', jsonb_build_object(
        'on', premium_date,
        'before', jsonb_build_object('amount', amount_before::text, 'frequency', _before -> 'frequency'),
        'after', jsonb_build_object('amount', amount_after::text, 'frequency', _after -> 'frequency'),
        'annualized_difference', annualized_difference::text));
end
$$;

update endorsements set record = pg_temp.add_premium(record::jsonb, before::jsonb, after::jsonb)::json
from (
    select policy, number, data as after, lag(data) over (partition by policy order by number) as before
    from revisions where part = 'coverage'
) states
where (states.policy, states.number) = (endorsements.policy, endorsements.number) and before is not null;

drop table long_number_masks;
drop function pg_temp.shorten_masks, pg_temp.add_premium, pg_temp.count_installments, pg_temp.sum_premium;
alter table endorsements enable always trigger permanent;

-- A server of format 1 that is still running would bypass the new rules and store the old masks and premiums.
-- These make its writes fail: its records lack this key, and it copies new policies into the old column name.
alter table endorsements
    add constraint record_is_format_2 check (record::text like '%"consenting_insured":%') not valid;
alter table policies rename created_by to creator_id;
