-- What the Insights page shows: counts for each five minutes, which every server adds to.
create table activity (
    at timestamptz primary key,
    saves bigint not null,
    conflicts bigint not null,
    waits bigint not null,
    waited_ms bigint not null,
    holds bigint not null,
    held_ms bigint not null
) with (fillfactor = 50);

create table contests (
    at timestamptz not null,
    policy text collate "C" not null,
    section text not null,
    conflicts bigint not null,
    waits bigint not null,
    primary key (at, policy, section)
);

create function slot_of(at timestamptz) returns timestamptz language sql immutable
return date_bin('5 minutes', at, '2000-01-01Z');
