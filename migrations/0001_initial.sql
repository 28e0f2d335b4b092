-- One row. The id keeps this database's Redis keys apart from any other's.
create table deployment (
    id uuid primary key default gen_random_uuid(),
    is_demo boolean not null default false
);
insert into deployment default values;

create table users (
    id integer generated always as identity primary key,
    name text not null,
    full_name text not null,
    role text not null check (role in ('agent', 'supervisor', 'admin')),
    password_hash text not null,
    disabled boolean not null default false,
    created_at timestamptz not null default now()
);
create unique index users_by_name on users (lower(name));

create table tokens (
    hash bytea primary key,
    user_id integer not null references users,
    created_at timestamptz not null default now()
);

create table sign_ins (
    hash bytea primary key,
    user_id integer not null references users,
    data jsonb not null,
    created_at timestamptz not null default now(),
    active_at timestamptz not null default now()
);

create table sign_in_attempts (
    name_hash bytea primary key,
    attempts integer not null default 1,
    since timestamptz not null default now()
);

-- A policy is one row, so one row lock serialises its claims and saves. The free space in each
-- page lets an update stay on that page and touch no index.
create table policies (
    key text collate "C" primary key,
    number text not null,
    jurisdiction text not null,
    currency text not null,
    status text not null,
    issued_on date not null,
    endorsements integer not null default 0,
    -- The arrays are indexed by slot(section).
    versions integer[] not null default '{1,1,1}',
    fences bigint[] not null default '{0,0,0}',
    effective_on date[] not null,
    basic json not null,
    beneficiaries json not null,
    coverage json not null,
    created_by integer not null references users,
    created_at timestamptz not null default now()
) with (fillfactor = 60);

create function slot(section text) returns integer language sql immutable
return case section when 'basic' then 1 when 'beneficiaries' then 2 when 'coverage' then 3 end;

-- The tables that edits write have no foreign keys: users and policies are never deleted, and
-- each key would cost a lookup and a shared lock on a hot row.

-- Each policy's line in a list, as JSON.
create table listings (
    policy text collate "C" primary key,
    position bigint generated always as identity,
    status text collate "C" not null,
    line text not null
) with (fillfactor = 90);
create index listings_by_age on listings (status, position) include (policy);

-- A search is one range of this key for each status. `shared` is how many characters a term has in
-- common with the same policy's previous one, so that a range can list each policy once.
create table search_terms (
    status text collate "C" not null,
    term text collate "C" not null,
    policy text collate "C" not null,
    shared smallint not null,
    primary key (status, term, policy) include (shared)
);

create table recently_opened (
    user_id integer primary key,
    -- Keys, latest first.
    policies text[] not null
);

create table locks (
    id uuid primary key,
    policy text collate "C" not null,
    section text not null,
    mode text not null,
    user_id integer not null,
    editor uuid not null,
    -- The hash of the sign-in or token that took it.
    credential bytea,
    started_at timestamptz not null default now(),
    -- Null while open; then lapsed, saved, released, overtaken, revoked, signed_out or disabled.
    ending text,
    ended_at timestamptz,
    ended_by integer,
    reason text
);

-- A lock stands until it ends for any reason but a lapse. A section's claim is its standing edit lock.
create function stands(ending text) returns boolean language sql immutable
return ending is null or ending = 'lapsed';

create index standing_locks on locks (policy) where stands(ending);
create index standing_locks_by_user on locks (user_id) where stands(ending);

-- Orders the audit trail's records within one instant.
create sequence audit_order;

create table endorsements (
    policy text collate "C" not null,
    number integer not null,
    user_id integer not null,
    -- False for a change of status.
    is_save boolean not null default true,
    -- The endorsement as the API shows it, with identity numbers masked.
    record json not null,
    at timestamptz not null default now(),
    id bigint not null default nextval('audit_order'),
    primary key (policy, number)
);
create index endorsements_by_time on endorsements (at, id);
create index endorsements_by_user on endorsements (user_id, at, id);

-- Each state that a part of a policy (a section, or 'status') has had, under the number of the
-- endorsement that gave it. State 0, as issued, is written with the first change. Within a part,
-- numbers, versions and dates rise together.
create table revisions (
    policy text collate "C" not null,
    part text collate "C" not null,
    number integer not null,
    version integer not null,
    effective_on date not null,
    data json not null,
    primary key (policy, part, number)
);
create index revisions_by_date on revisions (policy, part, effective_on, number);

create table idempotency_keys (
    user_id integer not null,
    key text collate "C" not null,
    request_hash bytea not null,
    answer json not null,
    created_at timestamptz not null default now(),
    primary key (user_id, key)
);

create table drafts (
    user_id integer not null references users,
    policy text collate "C" not null references policies,
    section text not null,
    -- Who wrote this state of the draft, and which of theirs it is. A write must name the state it replaces.
    writer uuid not null,
    serial integer not null,
    -- JSON, as text: it is kept as it was typed, and never queried.
    typing text not null,
    kept_at timestamptz not null default now(),
    primary key (user_id, policy, section)
);

-- All that is audited but saves, whose record is their endorsement.
create table audit (
    at timestamptz not null default now(),
    id bigint not null default nextval('audit_order'),
    -- Null for the command line.
    user_id integer,
    kind text not null,
    policy text collate "C",
    detail json not null,
    primary key (at, id)
);
create index audit_by_user on audit (user_id, at, id);
create index audit_by_kind on audit (kind, at, id);
create index audit_by_policy on audit (policy, at, id) where policy is not null;

create function refuse_change() returns trigger language plpgsql as $$
begin
    raise exception '% on % is not allowed: the record is permanent', tg_op, tg_table_name
        using errcode = 'insufficient_privilege';
end
$$;
create trigger permanent before update or delete or truncate on endorsements execute function refuse_change();
create trigger permanent before update or delete or truncate on revisions execute function refuse_change();
create trigger permanent before update or delete or truncate on audit execute function refuse_change();
create trigger permanent before delete or truncate on policies execute function refuse_change();
-- Even for a connection that calls itself a replica.
alter table endorsements enable always trigger permanent;
alter table revisions enable always trigger permanent;
alter table audit enable always trigger permanent;
alter table policies enable always trigger permanent;
