-- The version for optimistic concurrency on an account. It increases when full_name, role or disabled changes.
alter table users add column version integer not null default 1;

-- When the identity provider last confirmed a single sign-on account; unused for other accounts. Existing rows
-- get the time of this migration, so their API tokens have a whole --oidc-token-timeout left.
alter table users add column provider_confirmed_at timestamptz not null default now();

create or replace view accounts as select * from users where id > 0;

-- `waits` includes `abandoned_waits`. `holds` excludes `reviews`.
alter table activity
    add column abandoned_waits bigint not null default 0,
    add column reviews bigint not null default 0,
    add column reviewed_ms bigint not null default 0;

-- The lock to which this lock's holder moved it with a take-over.
alter table locks add column successor uuid;
