-- The office's calendar, from which due dates are counted.

-- One row.
create table calendar (
    -- A name in pg_timezone_names.
    time_zone text not null default 'UTC',
    -- ISO numbers: Monday is 1. With none, add_working_days() would never return.
    working_weekdays integer[] not null default '{1,2,3,4,5}' check (working_weekdays && '{1,2,3,4,5,6,7}'),
    holidays date[] not null default '{}',
    -- Days that are worked although their weekday is not.
    extra_working_days date[] not null default '{}',
    version integer not null default 1
);
insert into calendar default values;

-- Returns today's date in the office's time zone.
create function get_office_date() returns date language plpgsql stable as $$
begin
    return (select (now() at time zone time_zone)::date from calendar);
end
$$;

-- Returns the `_count`th working day after `_from`, which itself is never counted. Returns `_from` if `_count` is 0.
create function add_working_days(_from date, _count integer) returns date language plpgsql stable strict as $$
declare
    _calendar constant calendar := (select calendar from calendar);
    _day date := _from;
    _remaining_count integer := _count;
begin
    while _remaining_count > 0 loop
        _day := _day + 1;
        if _day = any(_calendar.extra_working_days) or (
            extract(isodow from _day)::integer = any(_calendar.working_weekdays) and _day <> all(_calendar.holidays)
        ) then
            _remaining_count := _remaining_count - 1;
        end if;
    end loop;
    return _day;
end
$$;
