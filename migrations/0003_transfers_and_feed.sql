-- An import or an export that a page or a token started.
create table transfers (
    id uuid primary key default gen_random_uuid(),
    user_id integer not null references users,
    -- The least role that may see it.
    role text not null,
    name text not null,
    state text not null default 'running',
    done bigint not null default 0,
    total bigint not null default 0,
    failure text,
    -- JSON, as text: an import's survey, mapping and outcome.
    import text,
    created_at timestamptz not null default now(),
    heard_at timestamptz not null default now()
);
create index transfers_by_user on transfers (user_id);

create table transfer_files (
    transfer uuid not null references transfers on delete cascade,
    name text not null,
    part integer not null,
    bytes bytea not null,
    id bigint generated always as identity primary key,
    unique (transfer, name, part)
);
alter table transfer_files alter bytes set storage external;

-- Each endorsement waits here from its own commit until a reader of the feed gives it a place.
create table unfed (
    id bigint primary key,
    policy text collate "C" not null,
    number integer not null
);

create table feed (
    place bigint primary key,
    policy text collate "C" not null,
    number integer not null
);

create function await_feed() returns trigger language plpgsql as $$
begin
    insert into unfed select id, policy, number from added;
    return null;
end
$$;
create trigger await_feed after insert on endorsements referencing new table as added execute function await_feed();

-- Gives places to the `_most` oldest committed endorsements that have none, and returns the last place.
-- Callers take turns until they commit, so places become visible in their order.
create function extend_feed(_most integer) returns bigint language plpgsql as $$
declare
    last bigint;
begin
    perform from deployment for no key update;
    select coalesce(max(place), 0) into last from feed;
    with taken as (
        delete from unfed where id = any(array(select id from unfed order by id limit _most)) returning *
    )
    insert into feed select last + row_number() over (order by id), policy, number from taken;
    return (select coalesce(max(place), 0) from feed);
end
$$;
