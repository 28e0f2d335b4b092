-- A restore discards saves, but clients still hold the section versions and feed cursors of those saves.
-- A restored database therefore issues new ones from a floor, which is derived from the clock because the
-- clock is the only state that a restore does not roll back. Values in the backup keep their meaning.

alter table deployment
    -- Identifies the cluster, database and table that this row was last opened in. Null until it is first opened.
    add origin text,
    -- The least version that a changed section gets, and the version of a new policy's sections.
    add version_floor integer not null default 1,
    -- New feed positions are greater than this.
    add feed_floor bigint not null default 0;

-- The version that each section had when the policy was created.
alter table policies add first_version integer not null default 1;
