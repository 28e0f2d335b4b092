

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE TYPE public.granted_lock AS (
	policy text COLLATE pg_catalog."C",
	section text,
	id uuid,
	mode text,
	fence bigint,
	user_id integer,
	editor uuid,
	credential bytea
);

CREATE TYPE public.judged_save AS (
	policy text COLLATE pg_catalog."C",
	seen integer,
	user_id integer,
	sections text[],
	locks uuid[],
	basic text,
	beneficiaries text,
	coverage text,
	record text,
	effective_on date,
	line text,
	stale_terms text[],
	terms text[],
	shared smallint[],
	idempotency_key text,
	request_hash bytea,
	answer text,
	stamps text
);

CREATE TYPE public.stored_policy AS (
	key text,
	number text,
	jurisdiction text,
	currency text,
	status text,
	issued_on date,
	endorsements integer,
	versions integer[],
	effective_on date[],
	basic text,
	beneficiaries text,
	coverage text
);

CREATE FUNCTION public.await_feed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    insert into unfed select id, policy, number from added;
    return null;
end
$$;

CREATE FUNCTION public.claim(_locks public.granted_lock[]) RETURNS TABLE(id uuid, has_ended boolean, floor bigint, stored public.stored_policy)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION public.extend_feed(_most integer) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    raise exception '% on % is not allowed: the record is permanent', tg_op, tg_table_name
        using errcode = 'insufficient_privilege';
end
$$;

CREATE FUNCTION public.revoke_lock(_policy text, _lock uuid, _by integer, _reason text, _holder integer, _section text, _mode text, _editor uuid, OUT holder integer, OUT was_standing boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION public.save(_saves public.judged_save[]) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION public.save_in_turn(_save public.judged_save, _turn public.granted_lock[], OUT is_saved boolean, OUT floor bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION public.slot(section text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN CASE section WHEN 'basic'::text THEN 1 WHEN 'beneficiaries'::text THEN 2 WHEN 'coverage'::text THEN 3 ELSE NULL::integer END;

CREATE FUNCTION public.slot_of(at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    RETURN date_bin('00:05:00'::interval, at, '2000-01-01 00:00:00+00'::timestamp with time zone);

CREATE FUNCTION public.stands(ending text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN ((ending IS NULL) OR (ending = 'lapsed'::text));

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE public.users (
    id integer NOT NULL,
    name text NOT NULL,
    full_name text NOT NULL,
    role text NOT NULL,
    password_hash text,
    issuer text,
    subject text,
    language text,
    disabled boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT users_role_check CHECK ((role = ANY (ARRAY['agent'::text, 'supervisor'::text, 'admin'::text])))
);

CREATE VIEW public.accounts AS
 SELECT users.id,
    users.name,
    users.full_name,
    users.role,
    users.password_hash,
    users.issuer,
    users.subject,
    users.language,
    users.disabled,
    users.created_at
   FROM public.users
  WHERE (users.id > 0);

CREATE TABLE public.activity (
    at timestamp with time zone NOT NULL,
    saves bigint NOT NULL,
    conflicts bigint NOT NULL,
    waits bigint NOT NULL,
    waited_ms bigint NOT NULL,
    holds bigint NOT NULL,
    held_ms bigint NOT NULL
)
WITH (fillfactor='50');

CREATE SEQUENCE public.audit_order
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.audit (
    at timestamp with time zone DEFAULT now() NOT NULL,
    id bigint DEFAULT nextval('public.audit_order'::regclass) NOT NULL,
    user_id integer NOT NULL,
    kind text NOT NULL,
    policy text COLLATE pg_catalog."C",
    detail json NOT NULL
);

CREATE TABLE public.contests (
    at timestamp with time zone NOT NULL,
    policy text NOT NULL COLLATE pg_catalog."C",
    section text NOT NULL,
    conflicts bigint NOT NULL,
    waits bigint NOT NULL
);

CREATE TABLE public.deployment (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    is_demo boolean DEFAULT false NOT NULL
);

CREATE TABLE public.drafts (
    user_id integer NOT NULL,
    policy text NOT NULL COLLATE pg_catalog."C",
    section text NOT NULL,
    writer uuid NOT NULL,
    serial integer NOT NULL,
    typing text NOT NULL,
    kept_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.endorsements (
    policy text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    user_id integer NOT NULL,
    is_save boolean DEFAULT true NOT NULL,
    record json NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    id bigint DEFAULT nextval('public.audit_order'::regclass) NOT NULL
);

CREATE TABLE public.feed (
    place bigint NOT NULL,
    policy text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL
);

CREATE TABLE public.idempotency_keys (
    user_id integer NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    request_hash bytea NOT NULL,
    answer json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.listings (
    policy text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    line text NOT NULL
)
WITH (fillfactor='90');

ALTER TABLE public.listings ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.listings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.locks (
    id uuid NOT NULL,
    policy text NOT NULL COLLATE pg_catalog."C",
    section text NOT NULL,
    mode text NOT NULL,
    user_id integer NOT NULL,
    editor uuid NOT NULL,
    credential bytea,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    ending text,
    ended_at timestamp with time zone,
    ended_by integer,
    reason text
);

CREATE TABLE public.policies (
    key text NOT NULL COLLATE pg_catalog."C",
    number text NOT NULL,
    jurisdiction text NOT NULL,
    currency text NOT NULL,
    status text NOT NULL,
    issued_on date NOT NULL,
    endorsements integer DEFAULT 0 NOT NULL,
    versions integer[] DEFAULT '{1,1,1}'::integer[] NOT NULL,
    fences bigint[] DEFAULT '{0,0,0}'::bigint[] NOT NULL,
    effective_on date[] NOT NULL,
    basic json NOT NULL,
    beneficiaries json NOT NULL,
    coverage json NOT NULL,
    created_by integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='75');

CREATE TABLE public.recently_opened (
    user_id integer NOT NULL,
    policies text[] NOT NULL
);

CREATE TABLE public.revisions (
    policy text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    version integer NOT NULL,
    effective_on date NOT NULL,
    data json NOT NULL
);

CREATE TABLE public.search_terms (
    entry text NOT NULL COLLATE pg_catalog."C",
    shared smallint NOT NULL
);

CREATE TABLE public.sign_in_attempts (
    name_hash bytea NOT NULL,
    attempts integer DEFAULT 1 NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.sign_ins (
    hash bytea NOT NULL,
    user_id integer NOT NULL,
    data jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    active_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.tokens (
    hash bytea NOT NULL,
    id integer NOT NULL,
    label text NOT NULL,
    user_id integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.transfer_files (
    transfer uuid NOT NULL,
    name text NOT NULL,
    part integer NOT NULL,
    bytes bytea NOT NULL,
    id bigint NOT NULL
);
ALTER TABLE ONLY public.transfer_files ALTER COLUMN bytes SET STORAGE EXTERNAL;

ALTER TABLE public.transfer_files ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.transfer_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.transfers (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    user_id integer NOT NULL,
    role text NOT NULL,
    name text NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    done bigint DEFAULT 0 NOT NULL,
    total bigint DEFAULT 0 NOT NULL,
    failure text,
    import text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    heard_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.unfed (
    id bigint NOT NULL,
    policy text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL
);

ALTER TABLE public.users ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO public._sqlx_migrations VALUES
	(1, 'initial', '2027-01-09 13:48:37.541431+00', true, '\x2e0562a7234f542d6fb9a49444d407c00b8f85177107218bbbd24a539db1125665a6783947695efc480d5f18a7a0f178', 409395601),
	(2, 'lock protocol', '2027-01-09 13:48:37.962031+00', true, '\x96ab91c482602aba1b160610889a553d22803116c209cd0eae38d2ffd87c98a0e7faf7cfaa47edeae7f9786cfa7cc615', 20690380),
	(3, 'transfers and feed', '2027-01-09 13:48:37.990826+00', true, '\x91292f604964f7a1d193859316c8d500ab65fedf37136f52bca01f8e28d76a22a9666d3571009022eb45793312f2a9d3', 88120070),
	(4, 'activity', '2027-01-09 13:48:38.082779+00', true, '\x30d972341bb4f0285f60ae59e373f87a5b93ddc219a380f9057d21f6621de78c89f1d92db4536011e3304cc02235b164', 38207572);

INSERT INTO public.activity VALUES
	('2127-01-09 13:45:00+00', 10, 1, 1, 78, 9, 2819);

INSERT INTO public.audit VALUES
	('2027-01-09 13:48:38.301818+00', 1, 0, 'account_change', NULL, '{"account":"chen","event":"added","role":"admin"}'),
	('2027-01-09 13:48:38.534417+00', 2, 0, 'account_change', NULL, '{"account":"chen","event":"token_issued","role":"admin"}'),
	('2027-01-09 13:48:39.383093+00', 3, 1, 'account_change', NULL, '{"account":"sam","event":"added","role":"agent"}'),
	('2027-01-09 13:48:39.428645+00', 4, 1, 'account_change', NULL, '{"account":"sam","event":"token_issued","role":"agent"}'),
	('2027-01-09 13:48:39.69087+00', 5, 1, 'account_change', NULL, '{"account":"lina","event":"added","role":"agent"}'),
	('2027-01-09 13:48:39.704256+00', 6, 1, 'account_change', NULL, '{"account":"lina","event":"token_issued","role":"agent"}'),
	('2027-01-09 13:48:39.893599+00', 7, 1, 'account_change', NULL, '{"account":"ada","event":"added","role":"agent"}'),
	('2027-01-09 13:48:39.923542+00', 8, 1, 'account_change', NULL, '{"account":"ada","event":"token_issued","role":"agent"}'),
	('2027-01-09 13:48:40.090926+00', 9, 1, 'account_change', NULL, '{"account":"disabled","event":"added","role":"agent"}'),
	('2027-01-09 13:48:40.107413+00', 10, 1, 'account_change', NULL, '{"account":"disabled","event":"token_issued","role":"agent"}'),
	('2027-01-09 13:48:40.325975+00', 11, 1, 'account_change', NULL, '{"account":"ada","event":"role_changed","role":"supervisor"}'),
	('2027-01-09 13:48:40.325975+00', 12, 1, 'account_change', NULL, '{"account":"ada","event":"renamed","role":"supervisor"}'),
	('2027-01-09 13:48:40.325975+00', 13, 1, 'account_change', NULL, '{"account":"ada","event":"password_changed","role":"supervisor"}'),
	('2027-01-09 13:48:40.446393+00', 14, 1, 'account_change', NULL, '{"account":"disabled","event":"disabled","role":"agent"}'),
	('2027-01-09 13:48:40.521045+00', 15, 1, 'account_change', NULL, '{"account":"disabled","event":"enabled","role":"agent"}'),
	('2027-01-09 13:48:40.594496+00', 16, 1, 'account_change', NULL, '{"account":"disabled","event":"disabled","role":"agent"}'),
	('2027-01-09 13:48:40.699254+00', 17, 1, 'account_change', NULL, '{"account":"sam","event":"token_issued","role":"agent"}'),
	('2027-01-09 13:48:40.778396+00', 18, 1, 'account_change', NULL, '{"account":"sam","event":"token_revoked","role":"agent"}'),
	('2027-01-09 13:48:41.080923+00', 19, 2, 'sign_in', NULL, '{"outcome":"refused"}'),
	('2027-01-09 13:48:41.612558+00', 20, 4, 'sign_in', NULL, '{"outcome":"signed_in"}'),
	('2027-01-09 13:48:41.942966+00', 21, 2, 'sign_in', NULL, '{"outcome":"signed_in"}'),
	('2027-01-09 13:48:41.976343+00', 22, 2, 'sign_in', NULL, '{"outcome":"signed_out"}'),
	('2027-01-09 13:48:42.074414+00', 23, 2, 'new_policy', 'US-2022-000042', '{}'),
	('2027-01-09 13:48:42.110425+00', 24, 2, 'new_policy', 'CN-2021-000007', '{}'),
	('2027-01-09 13:48:42.132496+00', 25, 2, 'new_policy', 'CN-2023-000118', '{}'),
	('2027-01-09 13:48:42.166391+00', 26, 2, 'new_policy', '00004217', '{}'),
	('2027-01-09 13:48:43.084644+00', 35, 4, 'status_change', 'CN-2023-000118', '{"number":1,"sections":[],"differences":[],"by":"ada","by_name":"Ada Kim","at":"2027-01-09T13:48:43.080618684Z","effective_on":"2027-01-09","reason":"保费逾期","insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":null,"status":{"before":"in_force","after":"grace"},"reverses":null}'),
	('2027-01-09 13:48:45.196354+00', 38, 1, 'import', NULL, '{"file":"legacy.csv","update":false}'),
	('2027-01-09 13:48:47.28848+00', 39, 1, 'export', NULL, '{"subject":"policies","identities_revealed":false}'),
	('2027-01-09 13:48:47.463845+00', 40, 3, 'reveal', 'US-2022-000042', '{"field":"insured.identity.number","row":null,"whose":"林海涛"}'),
	('2027-01-09 13:48:47.618898+00', 41, 1, 'forced_release', 'US-2022-000042', '{"lock" : "01a2fab5-7c17-7213-a99c-d38befc59e7a", "section" : "coverage", "holder" : "lina", "reason" : "Out of office"}'),
	('2027-01-09 13:48:54.839525+00', 42, 2, 'sign_in', NULL, '{"outcome":"signed_in"}'),
	('2027-01-09 13:49:06.892726+00', 43, 1, 'forced_release', 'CN-2021-000007', '{"lock" : "01a2fab5-bf35-759d-a066-3d16327f3998", "section" : "beneficiaries", "holder" : "sam", "reason" : "客户在柜台"}'),
	('2027-01-09 13:49:11.974549+00', 45, 0, 'export', NULL, '{"subject":"policies","identities_revealed":false}'),
	('2027-01-09 13:49:12.692948+00', 46, 0, 'export', NULL, '{"subject":"policies","identities_revealed":true}'),
	('2027-01-09 13:49:13.356784+00', 47, 0, 'export', NULL, '{"subject":"policies","identities_revealed":false}'),
	('2027-01-09 13:49:13.971157+00', 48, 0, 'export', NULL, '{"subject":"policies","identities_revealed":true}'),
	('2027-01-09 13:49:16.306381+00', 49, 0, 'export', NULL, '{"subject":"policies","identities_revealed":false}'),
	('2027-01-09 13:49:16.719788+00', 50, 0, 'export', NULL, '{"subject":"policies","identities_revealed":true}'),
	('2027-01-09 13:49:16.970385+00', 51, 0, 'export', NULL, '{"subject":"policies","identities_revealed":false}'),
	('2027-01-09 13:49:17.292925+00', 52, 0, 'export', NULL, '{"subject":"policies","identities_revealed":true}');

INSERT INTO public.contests VALUES
	('2127-01-09 13:45:00+00', 'US-2022-000042', 'coverage', 1, 1);

INSERT INTO public.deployment VALUES
	('82491b85-710f-41a7-b3d4-a8573dd0e1c6', false);

INSERT INTO public.drafts VALUES
	(3, 'US-2022-000042', 'beneficiaries', 'a46a7458-2c53-4727-a00f-5ac84133d722', 7, '{"base_version":2,"data":{"designation":"named","entries":[{"id":"f0505f81-572f-4974-9842-dcf53c5c4c68","irrevocable":true,"kind":"person","name":"Nora Lindqvist","rank":1,"relation":"spouse","share":"4o"},{"id":"709ca5b1-1f24-44f4-9b89-3fb942d91388","identity":{"kind":"passport","number":"•••••7206"},"kind":"person","name":"Theo Lin","per_stirpes":true,"rank":1,"relation":"child","share":"1/2"},{"id":"0d9e0cd3-dcab-46ac-b584-a388553bc571","kind":"person","name":"Ingrid Lin","per_stirpes":true,"rank":1,"relation":"child","share":"1/2"}]},"particulars":{"reason":"Customer called","effective_on":"2026-1","insured_consent":true,"beneficiary_consents":["f0505f81-572f-4974-9842-dcf53c5c4c68"],"seen":1},"theirs":[{"section":"beneficiaries","change":"changed","row":"Nora Lindqvist","field":"share","before":"3/5","after":"1/2"},{"section":"beneficiaries","change":"changed","row":"Theo Lin","field":"share","before":"2/5","after":"1/2"}],"clashes":[{"Field":{"spot":{"row":"f0505f81-572f-4974-9842-dcf53c5c4c68","field":"share"},"base":"60","theirs":"50"}},{"TheyRemoved":"0d9e0cd3-dcab-46ac-b584-a388553bc571"},{"IRemoved":{"id":"0a97babc-aff7-465a-800e-5a639a5abaea","values":{"kind":"trust","name":"Lindqvist Family Trust","rank":"2","relation":"other","share":"100"}}}]}', '2127-01-09 13:48:43.972028+00'),
	(3, 'CN-2023-000118', 'basic', '6938c7b3-80ca-493f-8387-57d9655a79ba', 0, '{"base_version":1,"data":{"insured":{"identity":{"kind":"resident_id","number":"•••••0465"},"kind":"person","name":"王小雪"},"owner":{"address":"示例市长宁路 18 号","born_on":"1980-03-15","identity":{"kind":"resident_id","number":"•••••0014"},"kind":"person","name":"王建国","phone":"139","sex":"male"},"owner_relation":"parent"},"particulars":{"reason":"","effective_on":"","insured_consent":false,"beneficiary_consents":[],"seen":null},"theirs":[],"clashes":[]}', '2127-01-09 13:48:44.022405+00'),
	(3, 'US-2022-000042', 'coverage', 'c2c776dd-ea9a-4de8-ac19-06c1cce91c08', 0, '{"base_version":1,"data":{"frequency":"annual","items":[{"ends_on":"2092-05-08","id":"0a7287d7-480a-4d84-81c6-a8a6c37d63fb","kind":"term_life","plan":"Term 25","premium":"640.00","role":"base","starts_on":"2022-05-09","sum_insured":"250000.00"}]},"particulars":{"reason":"","effective_on":"","insured_consent":false,"beneficiary_consents":[],"seen":null},"theirs":[],"clashes":[]}', '2127-01-09 13:48:44.060521+00'),
	(2, 'CN-2021-000007', 'beneficiaries', 'ab5857bd-bfe2-43a0-86ff-8e0f65bfbe39', 3, '{"base_version":3,"data":{"designation":"named","entries":[{"born_on":"2019-06-01","guardian":"王建国","id":"fc7a3d44-daf5-424f-8887-9f3c823cc712","identity":{"kind":"resident_id","number":"•••••0121"},"irrevocable":true,"kind":"person","name":"王小雨","rank":1,"relation":"child","share":"60"},{"id":"5326777d-c034-4e9e-96a9-213862c24eb3","identity":{"kind":"resident_id","number":"•••••0370"},"kind":"person","name":"李德福","rank":1,"relation":"parent","share":"40"},{"id":"434a18e2-8e85-4e7d-90a5-a0362df1c924","identity":{"kind":"resident_id","number":"•••••0014"},"kind":"person","name":"王建国","rank":2,"relation":"spouse","share":"100%"}]},"particulars":{"reason":"","effective_on":"","insured_consent":false,"beneficiary_consents":[],"seen":1},"theirs":[{"section":"beneficiaries","change":"changed","row":"王小雨","field":"share","before":"2/3","after":"75%"},{"section":"beneficiaries","change":"changed","row":"李德福","field":"share","before":"1/3","after":"25%"}],"clashes":[{"Field":{"spot":{"row":"fc7a3d44-daf5-424f-8887-9f3c823cc712","field":"share"},"base":"2/3","theirs":"75%"}},{"Field":{"spot":{"row":"5326777d-c034-4e9e-96a9-213862c24eb3","field":"share"},"base":"1/3","theirs":"25%"}}]}', '2127-01-09 13:49:09.238392+00');

INSERT INTO public.endorsements VALUES
	('US-2022-000042', 1, 2, true, '{"number":1,"sections":["beneficiaries"],"differences":[{"section":"beneficiaries","change":"changed","row":"Nora Lindqvist","field":"share","before":"3/5","after":"1/2"},{"section":"beneficiaries","change":"changed","row":"Theo Lin","field":"share","before":"2/5","after":"1/2"}],"by":"sam","by_name":"Sam Okafor","at":"2027-01-09T13:48:42.290252722Z","effective_on":"2023-02-01","reason":"Equal shares","insured_consent":true,"beneficiary_consents":["f0505f81-572f-4974-9842-dcf53c5c4c68"],"consenting_names":["Nora Lindqvist"],"premium_difference":"0.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:42.308889+00', 27),
	('US-2022-000042', 2, 3, true, '{"number":2,"sections":["coverage"],"differences":[{"section":"coverage","change":"changed","row":"Term 20","field":"premium","before":"640.00","after":"720.00"}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:48:42.423517345Z","effective_on":"2024-05-09","reason":null,"insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"80.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:42.42469+00', 28),
	('US-2022-000042', 3, 3, true, '{"number":3,"sections":["coverage"],"differences":[{"section":"coverage","change":"changed","row":null,"field":"frequency","before":"annual","after":"monthly"},{"section":"coverage","change":"changed","row":"Term 20","field":"premium","before":"720.00","after":"110.00"}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:48:42.584149787Z","effective_on":"2025-05-09","reason":null,"insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"-610.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:42.585323+00', 29),
	('US-2022-000042', 4, 2, true, '{"number":4,"sections":["basic"],"differences":[{"section":"basic","change":"changed","row":null,"field":"owner.phone","before":"+15035550142","after":"+15035550199"}],"by":"sam","by_name":"Sam Okafor","at":"2027-01-09T13:48:42.756054209Z","effective_on":"2027-01-09","reason":null,"insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:42.765739+00', 30),
	('US-2022-000042', 5, 4, true, '{"number":5,"sections":["basic"],"differences":[{"section":"basic","change":"changed","row":null,"field":"owner.phone","before":"+15035550199","after":"+15035550142"}],"by":"ada","by_name":"Ada Kim","at":"2027-01-09T13:48:42.827118770Z","effective_on":"2027-01-09","reason":"Wrong customer","insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":"lock","status":null,"reverses":4}', '2027-01-09 13:48:42.831864+00', 31),
	('CN-2021-000007', 1, 3, true, '{"number":1,"sections":["beneficiaries"],"differences":[{"section":"beneficiaries","change":"changed","row":"李德福","field":"identity.number","before":"•••••0231","after":"•••••0370"},{"section":"beneficiaries","change":"added","row":"王建国","field":"","before":"","after":"","fields":{"identity.kind":"resident_id","identity.number":"•••••0014","kind":"person","name":"王建国","rank":"2","relation":"spouse","share":"1/1"}}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:48:42.930087Z","effective_on":"2022-01-10","reason":"更正证件号码","insured_consent":true,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:42.950461+00', 32),
	('CN-2021-000007', 2, 3, true, '{"number":2,"sections":["coverage"],"differences":[{"section":"coverage","change":"added","row":"住院医疗","field":"","before":"","after":"","fields":{"deductible":"10000.00","kind":"medical","plan":"住院医疗","premium":"365.50","role":"rider","starts_on":"2024-03-01","sum_insured":"1000000.00","waiting_days":"30"}}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:48:42.997093349Z","effective_on":"2024-03-01","reason":null,"insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"365.50","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:43.000795+00', 33),
	('CN-2021-000007', 3, 3, true, '{"number":3,"sections":["coverage"],"differences":[{"section":"coverage","change":"changed","row":null,"field":"frequency","before":"half_yearly","after":"annual"}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:48:43.044160124Z","effective_on":"2025-03-01","reason":"改为年交","insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:48:43.045937+00', 34),
	('CN-2023-000118', 1, 4, false, '{"number":1,"sections":[],"differences":[],"by":"ada","by_name":"Ada Kim","at":"2027-01-09T13:48:43.080618684Z","effective_on":"2027-01-09","reason":"保费逾期","insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":null,"status":{"before":"in_force","after":"grace"},"reverses":null}', '2027-01-09 13:48:43.084644+00', 36),
	('00004217', 1, 2, true, '{"number":1,"sections":["basic"],"differences":[{"section":"basic","change":"changed","row":null,"field":"owner.email","before":"","after":"office@example.com"}],"by":"sam","by_name":"Sam Okafor","at":"2027-01-09T13:48:43.646904058Z","effective_on":"2027-01-09","reason":null,"insured_consent":false,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0","protection":"version_check","status":null,"reverses":null}', '2027-01-09 13:48:43.659055+00', 37),
	('CN-2021-000007', 4, 3, true, '{"number":4,"sections":["beneficiaries"],"differences":[{"section":"beneficiaries","change":"changed","row":"王小雨","field":"share","before":"2/3","after":"3/4"},{"section":"beneficiaries","change":"changed","row":"李德福","field":"share","before":"1/3","after":"1/4"}],"by":"lina","by_name":"李娜","at":"2027-01-09T13:49:07.067550615Z","effective_on":"2027-01-09","reason":null,"insured_consent":true,"beneficiary_consents":[],"consenting_names":[],"premium_difference":"0.00","protection":"lock","status":null,"reverses":null}', '2027-01-09 13:49:07.106427+00', 44);

INSERT INTO public.feed VALUES
	(1, 'US-2022-000042', 1),
	(2, 'US-2022-000042', 2),
	(3, 'US-2022-000042', 3),
	(4, 'US-2022-000042', 4),
	(5, 'US-2022-000042', 5);

INSERT INTO public.idempotency_keys VALUES
	(2, 'every-field', '\x11a0b8aa2e4d0c9a143f378b8a914199e8dfccb7f1fa83f3b495ca0c67cd3512', '{"number":1,"versions":{"beneficiaries":2}}', '2127-01-09 13:48:42.308889+00'),
	(2, 'no-lock', '\x2f7dae66f96b7e2834d85d2bc55896c1e30f7ef7818ee3d0fe78a5cc93fce9e6', '{"number":4,"versions":{"basic":2}}', '2127-01-09 13:48:42.765739+00');

INSERT INTO public.listings OVERRIDING SYSTEM VALUE VALUES
	('CN-2021-000007', 2, 'in_force', '{"number":"CN-2021-000007","owner":"王建国","insured":"李秀英","phone":"+8613800138000","plan":"安康终身","status":"in_force","issued_on":"2021-03-01","locks":[]}'),
	('00004217', 4, 'paid_up', '{"number":"00004217","owner":"=Kestrel & Co, Ltd","insured":"Renée O''Brien","phone":null,"plan":"007","status":"paid_up","issued_on":"2015-07-01","locks":[]}'),
	('US-2022-000042', 1, 'in_force', '{"number":"US-2022-000042","owner":"Nora Lindqvist","insured":"林海涛","phone":"+15035550142","plan":"Term 20","status":"in_force","issued_on":"2022-05-09","locks":[]}'),
	('CN-2023-000118', 3, 'grace', '{"number":"CN-2023-000118","owner":"王建国","insured":"王小雪","phone":"+8613800138000","plan":"成长两全","status":"grace","issued_on":"2023-09-01","locks":[]}'),
	('L-1001', 5, 'in_force', '{"number":"L-1001","owner":"Omar Haddad","insured":"Omar Haddad","phone":null,"plan":"Term 30","status":"in_force","issued_on":"2019-04-03","locks":[]}'),
	('L-1002', 6, 'claim_pending', '{"number":"L-1002","owner":"Grace Whitfield","insured":"Grace Whitfield","phone":null,"plan":"Term 10","status":"claim_pending","issued_on":"2020-06-05","locks":[]}');

INSERT INTO public.locks VALUES
	('01a2fab5-674b-717e-9a7f-e28bf68679a9', 'US-2022-000042', 'beneficiaries', 'edit', 2, '9fafae95-a28b-4c06-8648-daa8342d787c', '\xb26e710d9ace793015c952e628ad15e71cb30c2f98721f1665634be226f8a616', '2027-01-09 13:48:42.251096+00', 'saved', '2127-01-09 13:48:42.308889+00', NULL, NULL),
	('01a2fab5-680d-7358-99ce-13b1271b9e4d', 'US-2022-000042', 'coverage', 'edit', 3, '933dbc6d-9f41-4e80-b82e-cede26d9bce4', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:42.386393+00', 'saved', '2127-01-09 13:48:42.42469+00', NULL, NULL),
	('01a2fab5-68a7-75f1-b2b7-01a62e02c575', 'US-2022-000042', 'coverage', 'edit', 3, 'f3ff741f-bab3-4f2e-8e06-2363e4915668', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:42.558831+00', 'saved', '2127-01-09 13:48:42.585323+00', NULL, NULL),
	('01a2fab5-6979-7546-b5ec-9c785b3992ee', 'US-2022-000042', 'basic', 'edit', 2, '2f7dae66-f96b-7e28-34d8-5d2bc55896c1', NULL, '2027-01-09 13:48:42.765739+00', 'saved', '2127-01-09 13:48:42.765739+00', NULL, NULL),
	('01a2fab5-69c7-70fb-b226-8b28ee4779e8', 'US-2022-000042', 'basic', 'edit', 4, 'ea282f7b-02e3-41b6-8167-8f942bb336d4', NULL, '2027-01-09 13:48:42.831864+00', 'saved', '2127-01-09 13:48:42.831864+00', NULL, NULL),
	('01a2fab5-6a09-7163-8cf3-c223299ea6cc', 'CN-2021-000007', 'beneficiaries', 'edit', 3, '96c1e1de-bf2a-4ce0-9289-b416c5ac33ca', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:42.894381+00', 'saved', '2127-01-09 13:48:42.950461+00', NULL, NULL),
	('01a2fab5-6a5b-7178-bec1-4ef0a0a935d7', 'CN-2021-000007', 'coverage', 'edit', 3, '01064830-6427-4f98-ab9e-890a28f5d8a8', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:42.978987+00', 'saved', '2127-01-09 13:48:43.000795+00', NULL, NULL),
	('01a2fab5-6a8f-73a3-9c07-7d88ea601253', 'CN-2021-000007', 'coverage', 'edit', 3, '8f038b5c-d9b6-4ab4-923d-9b81cd033968', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:43.027554+00', 'saved', '2127-01-09 13:48:43.045937+00', NULL, NULL),
	('01a2fab5-7c17-7213-a99c-d38befc59e7a', 'US-2022-000042', 'coverage', 'edit', 3, '8d5f18f5-35d1-46e9-af1f-87e8e870f532', '\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', '2027-01-09 13:48:47.534395+00', 'revoked', '2127-01-09 13:48:47.618898+00', 1, 'Out of office'),
	('01a2fab5-7c97-7168-a2aa-4e95c720c822', 'US-2022-000042', 'coverage', 'edit', 2, '9d3251b9-25cd-4b46-9777-ddf302fc4445', '\xb26e710d9ace793015c952e628ad15e71cb30c2f98721f1665634be226f8a616', '2027-01-09 13:48:47.654406+00', 'released', '2127-01-09 13:48:47.686401+00', NULL, NULL),
	('01a2fab5-7ce3-7486-9a5c-efa93fc544f7', 'CN-2021-000007', 'basic', 'edit', 2, '3f6d8411-2605-4fe6-a067-83f7bf591bc9', '\xb26e710d9ace793015c952e628ad15e71cb30c2f98721f1665634be226f8a616', '2027-01-09 13:48:47.730678+00', NULL, NULL, NULL, NULL),
	('01a2fab5-bf35-759d-a066-3d16327f3998', 'CN-2021-000007', 'beneficiaries', 'edit', 2, '3491519c-88f0-4f50-bf2c-cda1fed6373d', '\x76bb6287ae64038d482a1fc50cdb50d7d76c3c07d4b339baed38aa0e9cb01b46', '2027-01-09 13:49:04.715864+00', 'revoked', '2127-01-09 13:49:06.892726+00', 1, '客户在柜台'),
	('01a2fab5-c863-74fb-83db-f8d7d571e582', 'CN-2021-000007', 'beneficiaries', 'edit', 3, '795e2055-ac60-4630-b313-15171908f7d8', NULL, '2027-01-09 13:49:07.106427+00', 'saved', '2127-01-09 13:49:07.106427+00', NULL, NULL),
	('01a2fab5-ce4b-709c-ab01-9b239b61e305', 'CN-2021-000007', 'beneficiaries', 'edit', 2, '3491519c-88f0-4f50-bf2c-cda1fed6373d', '\x76bb6287ae64038d482a1fc50cdb50d7d76c3c07d4b339baed38aa0e9cb01b46', '2027-01-09 13:49:08.589035+00', NULL, NULL, NULL, NULL);

INSERT INTO public.policies VALUES
	('CN-2023-000118', 'CN-2023-000118', 'CN', 'CNY', 'grace', '2023-09-01', 1, '{1,1,1}', '{0,0,0}', '{2023-09-01,2023-09-01,2023-09-01}', '{"owner":{"kind":"person","name":"王建国","sex":"male","born_on":"1980-03-15","identity":{"kind":"resident_id","number":"990100198003150014"},"phone":"+8613800138000","address":"示例市长宁路 18 号"},"insured":{"kind":"person","name":"王小雪","identity":{"kind":"resident_id","number":"990100201509020465"}},"owner_relation":"parent"}', '{"designation":"legal_heirs","entries":[]}', '{"frequency":"quarterly","items":[{"id":"98a1e669-619f-4169-871c-3945cc525c9a","role":"base","kind":"endowment","plan":"成长两全","sum_insured":"200000.00","premium":"900.00","starts_on":"2023-09-01"}]}', 2, '2027-01-09 13:48:42.132496+00'),
	('US-2022-000042', 'US-2022-000042', 'US', 'USD', 'in_force', '2022-05-09', 5, '{3,2,3}', '{1799502522823,1799502522197,1799502527639}', '{2027-01-09,2023-02-01,2025-05-09}', '{"owner":{"kind":"person","name":"Nora Lindqvist","sex":"female","born_on":"1984-11-02","identity":{"kind":"passport","number":"K73920481"},"phone":"+15035550142","email":"nora@example.com","address":"12 Juniper Lane, Portland OR"},"insured":{"kind":"person","name":"林海涛","sex":"male","born_on":"1982-02-17","identity":{"kind":"ssn","number":"012345678"},"occupation":"Teacher"},"owner_relation":"spouse"}', '{"designation":"named","entries":[{"id":"f0505f81-572f-4974-9842-dcf53c5c4c68","rank":1,"kind":"person","name":"Nora Lindqvist","relation":"spouse","share":"1/2","irrevocable":true,"per_stirpes":false},{"id":"709ca5b1-1f24-44f4-9b89-3fb942d91388","rank":1,"kind":"person","name":"Theo Lin","relation":"child","share":"1/2","identity":{"kind":"passport","number":"M58817206"},"irrevocable":false,"per_stirpes":true},{"id":"0a97babc-aff7-465a-800e-5a639a5abaea","rank":2,"kind":"trust","name":"Lindqvist Family Trust","relation":"other","share":"1/1","irrevocable":false,"per_stirpes":false}]}', '{"frequency":"monthly","items":[{"id":"0a7287d7-480a-4d84-81c6-a8a6c37d63fb","role":"base","kind":"term_life","plan":"Term 20","sum_insured":"250000.00","premium":"110.00","starts_on":"2022-05-09","ends_on":"2092-05-08"}]}', 2, '2027-01-09 13:48:42.074414+00'),
	('00004217', '00004217', 'other', 'JPY', 'paid_up', '2015-07-01', 1, '{2,1,1}', '{0,0,0}', '{2027-01-09,2015-07-01,2015-07-01}', '{"owner":{"kind":"organisation","name":"=Kestrel & Co, Ltd","identity":{"kind":"other","number":"00731908"},"email":"office@example.com"},"insured":{"kind":"person","name":"Renée O''Brien","sex":"female","born_on":"1971-12-30"},"owner_relation":"employer"}', '{"designation":"estate","entries":[]}', '{"frequency":"single","items":[{"id":"657babb7-a6ae-430c-a9ed-de0ff4745b92","role":"base","kind":"annuity","plan":"007","sum_insured":"30000000","premium":"1250000","starts_on":"2015-07-01"}]}', 2, '2027-01-09 13:48:42.166391+00'),
	('L-1001', 'L-1001', 'US', 'USD', 'in_force', '2019-04-03', 0, '{1,1,1}', '{0,0,0}', '{2019-04-03,2019-04-03,2019-04-03}', '{"owner":{"kind":"person","name":"Omar Haddad","identity":{"kind":"ssn","number":"219099999"}},"owner_relation":"self"}', '{"designation":"named","entries":[{"id":"3f6fb208-55b3-47b7-bc3a-1aacf3278126","rank":1,"kind":"person","name":"Mina Haddad","relation":"spouse","share":"1/1","irrevocable":false,"per_stirpes":false}]}', '{"frequency":"annual","items":[{"id":"b661697d-e983-441b-9090-00459df91ab8","role":"base","kind":"term_life","plan":"Term 30","sum_insured":"100000.00","premium":"250.00","starts_on":"2019-04-03"}]}', 1, '2027-01-09 13:48:46.239568+00'),
	('L-1002', 'L-1002', 'US', 'USD', 'claim_pending', '2020-06-05', 0, '{1,1,1}', '{0,0,0}', '{2020-06-05,2020-06-05,2020-06-05}', '{"owner":{"kind":"person","name":"Grace Whitfield"},"owner_relation":"self"}', '{"designation":"named","entries":[{"id":"ae7e830b-8102-4221-9a59-2d6c547a8a72","rank":1,"kind":"person","name":"Paul Whitfield","relation":"child","share":"9/10","irrevocable":false,"per_stirpes":false}]}', '{"frequency":"annual","items":[{"id":"08db9d2e-4e04-4b91-becf-5a581f56bfb6","role":"base","kind":"term_life","plan":"Term 10","sum_insured":"75000.00","premium":"180.50","starts_on":"2020-06-05"}]}', 1, '2027-01-09 13:48:46.239568+00'),
	('CN-2021-000007', 'CN-2021-000007', 'CN', 'CNY', 'in_force', '2021-03-01', 4, '{1,3,3}', '{1799502527729,1799502548559,1799502523023}', '{2021-03-01,2027-01-09,2025-03-01}', '{"owner":{"kind":"person","name":"王建国","sex":"male","born_on":"1980-03-15","identity":{"kind":"resident_id","number":"990100198003150014"},"phone":"+8613800138000","address":"示例市长宁路 18 号"},"insured":{"kind":"person","name":"李秀英","identity":{"kind":"resident_id","number":"99010019820721004X"}},"owner_relation":"spouse"}', '{"designation":"named","entries":[{"id":"fc7a3d44-daf5-424f-8887-9f3c823cc712","rank":1,"kind":"person","name":"王小雨","relation":"child","share":"3/4","born_on":"2019-06-01","identity":{"kind":"resident_id","number":"990100201906010121"},"irrevocable":true,"per_stirpes":false,"guardian":"王建国"},{"id":"5326777d-c034-4e9e-96a9-213862c24eb3","rank":1,"kind":"person","name":"李德福","relation":"parent","share":"1/4","identity":{"kind":"resident_id","number":"990100195511080370"},"irrevocable":false,"per_stirpes":false},{"id":"434a18e2-8e85-4e7d-90a5-a0362df1c924","rank":2,"kind":"person","name":"王建国","relation":"spouse","share":"1/1","identity":{"kind":"resident_id","number":"990100198003150014"},"irrevocable":false,"per_stirpes":false}]}', '{"frequency":"annual","items":[{"id":"eac08d39-6f3f-4d9e-9719-1f729ef305a9","role":"base","kind":"whole_life","plan":"安康终身","sum_insured":"500000.00","premium":"4200.00","starts_on":"2021-03-01"},{"id":"71974adb-b478-4f8f-8a69-c64c1f03ab45","role":"rider","kind":"medical","plan":"住院医疗","sum_insured":"1000000.00","premium":"365.50","starts_on":"2024-03-01","waiting_days":30,"deductible":"10000.00"}]}', 2, '2027-01-09 13:48:42.110425+00');

INSERT INTO public.recently_opened VALUES
	(2, '{CN-2021-000007,00004217}');

INSERT INTO public.revisions VALUES
	('US-2022-000042', 'beneficiaries', 0, 1, '2022-05-09', '{"designation":"named","entries":[{"id":"f0505f81-572f-4974-9842-dcf53c5c4c68","rank":1,"kind":"person","name":"Nora Lindqvist","relation":"spouse","share":"3/5","irrevocable":true,"per_stirpes":false},{"id":"709ca5b1-1f24-44f4-9b89-3fb942d91388","rank":1,"kind":"person","name":"Theo Lin","relation":"child","share":"2/5","identity":{"kind":"passport","number":"M58817206"},"irrevocable":false,"per_stirpes":true},{"id":"0a97babc-aff7-465a-800e-5a639a5abaea","rank":2,"kind":"trust","name":"Lindqvist Family Trust","relation":"other","share":"1/1","irrevocable":false,"per_stirpes":false}]}'),
	('US-2022-000042', 'beneficiaries', 1, 2, '2023-02-01', '{"designation":"named","entries":[{"id":"f0505f81-572f-4974-9842-dcf53c5c4c68","rank":1,"kind":"person","name":"Nora Lindqvist","relation":"spouse","share":"1/2","irrevocable":true,"per_stirpes":false},{"id":"709ca5b1-1f24-44f4-9b89-3fb942d91388","rank":1,"kind":"person","name":"Theo Lin","relation":"child","share":"1/2","identity":{"kind":"passport","number":"M58817206"},"irrevocable":false,"per_stirpes":true},{"id":"0a97babc-aff7-465a-800e-5a639a5abaea","rank":2,"kind":"trust","name":"Lindqvist Family Trust","relation":"other","share":"1/1","irrevocable":false,"per_stirpes":false}]}'),
	('US-2022-000042', 'coverage', 0, 1, '2022-05-09', '{"frequency":"annual","items":[{"id":"0a7287d7-480a-4d84-81c6-a8a6c37d63fb","role":"base","kind":"term_life","plan":"Term 20","sum_insured":"250000.00","premium":"640.00","starts_on":"2022-05-09","ends_on":"2092-05-08"}]}'),
	('US-2022-000042', 'coverage', 2, 2, '2024-05-09', '{"frequency":"annual","items":[{"id":"0a7287d7-480a-4d84-81c6-a8a6c37d63fb","role":"base","kind":"term_life","plan":"Term 20","sum_insured":"250000.00","premium":"720.00","starts_on":"2022-05-09","ends_on":"2092-05-08"}]}'),
	('US-2022-000042', 'coverage', 3, 3, '2025-05-09', '{"frequency":"monthly","items":[{"id":"0a7287d7-480a-4d84-81c6-a8a6c37d63fb","role":"base","kind":"term_life","plan":"Term 20","sum_insured":"250000.00","premium":"110.00","starts_on":"2022-05-09","ends_on":"2092-05-08"}]}'),
	('US-2022-000042', 'basic', 0, 1, '2022-05-09', '{"owner":{"kind":"person","name":"Nora Lindqvist","sex":"female","born_on":"1984-11-02","identity":{"kind":"passport","number":"K73920481"},"phone":"+15035550142","email":"nora@example.com","address":"12 Juniper Lane, Portland OR"},"insured":{"kind":"person","name":"林海涛","sex":"male","born_on":"1982-02-17","identity":{"kind":"ssn","number":"012345678"},"occupation":"Teacher"},"owner_relation":"spouse"}'),
	('US-2022-000042', 'basic', 4, 2, '2027-01-09', '{"owner":{"kind":"person","name":"Nora Lindqvist","sex":"female","born_on":"1984-11-02","identity":{"kind":"passport","number":"K73920481"},"phone":"+15035550199","email":"nora@example.com","address":"12 Juniper Lane, Portland OR"},"insured":{"kind":"person","name":"林海涛","sex":"male","born_on":"1982-02-17","identity":{"kind":"ssn","number":"012345678"},"occupation":"Teacher"},"owner_relation":"spouse"}'),
	('US-2022-000042', 'basic', 5, 3, '2027-01-09', '{"owner":{"kind":"person","name":"Nora Lindqvist","sex":"female","born_on":"1984-11-02","identity":{"kind":"passport","number":"K73920481"},"phone":"+15035550142","email":"nora@example.com","address":"12 Juniper Lane, Portland OR"},"insured":{"kind":"person","name":"林海涛","sex":"male","born_on":"1982-02-17","identity":{"kind":"ssn","number":"012345678"},"occupation":"Teacher"},"owner_relation":"spouse"}'),
	('CN-2021-000007', 'beneficiaries', 0, 1, '2021-03-01', '{"designation":"named","entries":[{"id":"fc7a3d44-daf5-424f-8887-9f3c823cc712","rank":1,"kind":"person","name":"王小雨","relation":"child","share":"2/3","born_on":"2019-06-01","identity":{"kind":"resident_id","number":"990100201906010121"},"irrevocable":true,"per_stirpes":false,"guardian":"王建国"},{"id":"5326777d-c034-4e9e-96a9-213862c24eb3","rank":1,"kind":"person","name":"李德福","relation":"parent","share":"1/3","identity":{"kind":"resident_id","number":"990100195511080231"},"irrevocable":false,"per_stirpes":false}]}'),
	('CN-2021-000007', 'beneficiaries', 1, 2, '2022-01-10', '{"designation":"named","entries":[{"id":"fc7a3d44-daf5-424f-8887-9f3c823cc712","rank":1,"kind":"person","name":"王小雨","relation":"child","share":"2/3","born_on":"2019-06-01","identity":{"kind":"resident_id","number":"990100201906010121"},"irrevocable":true,"per_stirpes":false,"guardian":"王建国"},{"id":"5326777d-c034-4e9e-96a9-213862c24eb3","rank":1,"kind":"person","name":"李德福","relation":"parent","share":"1/3","identity":{"kind":"resident_id","number":"990100195511080370"},"irrevocable":false,"per_stirpes":false},{"id":"434a18e2-8e85-4e7d-90a5-a0362df1c924","rank":2,"kind":"person","name":"王建国","relation":"spouse","share":"1/1","identity":{"kind":"resident_id","number":"990100198003150014"},"irrevocable":false,"per_stirpes":false}]}'),
	('CN-2021-000007', 'coverage', 0, 1, '2021-03-01', '{"frequency":"half_yearly","items":[{"id":"eac08d39-6f3f-4d9e-9719-1f729ef305a9","role":"base","kind":"whole_life","plan":"安康终身","sum_insured":"500000.00","premium":"4200.00","starts_on":"2021-03-01"}]}'),
	('CN-2021-000007', 'coverage', 2, 2, '2024-03-01', '{"frequency":"half_yearly","items":[{"id":"eac08d39-6f3f-4d9e-9719-1f729ef305a9","role":"base","kind":"whole_life","plan":"安康终身","sum_insured":"500000.00","premium":"4200.00","starts_on":"2021-03-01"},{"id":"71974adb-b478-4f8f-8a69-c64c1f03ab45","role":"rider","kind":"medical","plan":"住院医疗","sum_insured":"1000000.00","premium":"365.50","starts_on":"2024-03-01","waiting_days":30,"deductible":"10000.00"}]}'),
	('CN-2021-000007', 'coverage', 3, 3, '2025-03-01', '{"frequency":"annual","items":[{"id":"eac08d39-6f3f-4d9e-9719-1f729ef305a9","role":"base","kind":"whole_life","plan":"安康终身","sum_insured":"500000.00","premium":"4200.00","starts_on":"2021-03-01"},{"id":"71974adb-b478-4f8f-8a69-c64c1f03ab45","role":"rider","kind":"medical","plan":"住院医疗","sum_insured":"1000000.00","premium":"365.50","starts_on":"2024-03-01","waiting_days":30,"deductible":"10000.00"}]}'),
	('CN-2023-000118', 'status', 0, 0, '2023-09-01', '"in_force"'),
	('CN-2023-000118', 'status', 1, 0, '2027-01-09', '"grace"'),
	('00004217', 'basic', 0, 1, '2015-07-01', '{"owner":{"kind":"organisation","name":"=Kestrel & Co, Ltd","identity":{"kind":"other","number":"00731908"}},"insured":{"kind":"person","name":"Renée O''Brien","sex":"female","born_on":"1971-12-30"},"owner_relation":"employer"}'),
	('00004217', 'basic', 1, 2, '2027-01-09', '{"owner":{"kind":"organisation","name":"=Kestrel & Co, Ltd","identity":{"kind":"other","number":"00731908"},"email":"office@example.com"},"insured":{"kind":"person","name":"Renée O''Brien","sex":"female","born_on":"1971-12-30"},"owner_relation":"employer"}'),
	('CN-2021-000007', 'beneficiaries', 4, 3, '2027-01-09', '{"designation":"named","entries":[{"id":"fc7a3d44-daf5-424f-8887-9f3c823cc712","rank":1,"kind":"person","name":"王小雨","relation":"child","share":"3/4","born_on":"2019-06-01","identity":{"kind":"resident_id","number":"990100201906010121"},"irrevocable":true,"per_stirpes":false,"guardian":"王建国"},{"id":"5326777d-c034-4e9e-96a9-213862c24eb3","rank":1,"kind":"person","name":"李德福","relation":"parent","share":"1/4","identity":{"kind":"resident_id","number":"990100195511080370"},"irrevocable":false,"per_stirpes":false},{"id":"434a18e2-8e85-4e7d-90a5-a0362df1c924","rank":2,"kind":"person","name":"王建国","relation":"spouse","share":"1/1","identity":{"kind":"resident_id","number":"990100198003150014"},"irrevocable":false,"per_stirpes":false}]}');

INSERT INTO public.search_terms VALUES
	('in_force #36f50957f5e0b6ee3ef4 US-2022-000042', 0),
	('in_force #8f7171793907c32acbf9 US-2022-000042', 1),
	('in_force 000042 US-2022-000042', 0),
	('in_force haitaolin US-2022-000042', 0),
	('in_force lht US-2022-000042', 0),
	('in_force lindqvistnora US-2022-000042', 1),
	('in_force linhaitao US-2022-000042', 3),
	('in_force noralindqvist US-2022-000042', 0),
	('in_force taolinhai US-2022-000042', 0),
	('in_force us2022000042 US-2022-000042', 0),
	('in_force 林海涛 US-2022-000042', 0),
	('in_force 海涛林 US-2022-000042', 0),
	('in_force 涛林海 US-2022-000042', 0),
	('in_force #3cf43ee72b92670bd899 CN-2021-000007', 0),
	('in_force #a829070a0b233fe39b30 CN-2021-000007', 1),
	('in_force 000007 CN-2021-000007', 0),
	('in_force 13800138000 CN-2021-000007', 0),
	('in_force 8000 CN-2021-000007', 0),
	('in_force 8613800138000 CN-2021-000007', 1),
	('in_force cn2021000007 CN-2021-000007', 0),
	('in_force guowangjian CN-2021-000007', 0),
	('in_force jianguowang CN-2021-000007', 0),
	('in_force lixiuying CN-2021-000007', 0),
	('in_force lxy CN-2021-000007', 1),
	('in_force wangjianguo CN-2021-000007', 0),
	('in_force wjg CN-2021-000007', 1),
	('in_force xiuyingli CN-2021-000007', 0),
	('in_force yinglixiu CN-2021-000007', 0),
	('in_force 国王建 CN-2021-000007', 0),
	('in_force 建国王 CN-2021-000007', 0),
	('in_force 李秀英 CN-2021-000007', 0),
	('in_force 王建国 CN-2021-000007', 0),
	('in_force 秀英李 CN-2021-000007', 0),
	('in_force 英李秀 CN-2021-000007', 0),
	('paid_up #47537661306b702ca52d 00004217', 0),
	('paid_up #54f05385983a10cfb357 00004217', 1),
	('paid_up 00004217 00004217', 0),
	('paid_up brienreneeo 00004217', 0),
	('paid_up coltdkestrel 00004217', 0),
	('paid_up kestrelcoltd 00004217', 0),
	('paid_up kestrelltd 00004217', 7),
	('paid_up ltdkestrelco 00004217', 0),
	('paid_up obrienrenee 00004217', 0),
	('paid_up reneebrien 00004217', 0),
	('paid_up reneeobrien 00004217', 5),
	('in_force 0142 US-2022-000042', 1),
	('in_force 15035550142 US-2022-000042', 0),
	('in_force 5035550142 US-2022-000042', 0),
	('grace #3cf43ee72b92670bd899 CN-2023-000118', 0),
	('grace #80d5489265527c16a36f CN-2023-000118', 1),
	('grace 000118 CN-2023-000118', 0),
	('grace 13800138000 CN-2023-000118', 0),
	('grace 8000 CN-2023-000118', 0),
	('grace 8613800138000 CN-2023-000118', 1),
	('grace cn2023000118 CN-2023-000118', 0),
	('grace guowangjian CN-2023-000118', 0),
	('grace jianguowang CN-2023-000118', 0),
	('grace wangjianguo CN-2023-000118', 0),
	('grace wangxiaoxue CN-2023-000118', 4),
	('grace wjg CN-2023-000118', 1),
	('grace wxx CN-2023-000118', 1),
	('grace xiaoxuewang CN-2023-000118', 0),
	('grace xuewangxiao CN-2023-000118', 1),
	('grace 国王建 CN-2023-000118', 0),
	('grace 小雪王 CN-2023-000118', 0),
	('grace 建国王 CN-2023-000118', 0),
	('grace 王小雪 CN-2023-000118', 0),
	('grace 王建国 CN-2023-000118', 1),
	('grace 雪王小 CN-2023-000118', 0),
	('claim_pending 1002 L-1002', 0),
	('claim_pending gracewhitfield L-1002', 0),
	('claim_pending l1002 L-1002', 0),
	('claim_pending whitfieldgrace L-1002', 0),
	('in_force #b462bf54e510b0fe4144 L-1001', 0),
	('in_force 1001 L-1001', 0),
	('in_force haddadomar L-1001', 0),
	('in_force l1001 L-1001', 0),
	('in_force omarhaddad L-1001', 0);

INSERT INTO public.sign_ins VALUES
	('\xaeb890da244d46efc58260f69ae8679f314b8d4df6ca0ec332240f85bd8b06bf', 4, '{"user": 4}', '2127-01-09 13:48:41.612558+00', '2127-01-09 13:48:41.612558+00'),
	('\x76bb6287ae64038d482a1fc50cdb50d7d76c3c07d4b339baed38aa0e9cb01b46', 2, '{"user": 2}', '2127-01-09 13:48:54.839525+00', '2127-01-09 13:48:54.839525+00');

INSERT INTO public.tokens OVERRIDING SYSTEM VALUE VALUES
	('\x703d7f7b6c1fbcf88f2b0f269410c78b2bf698a5fd68d618026ac0dabebf6067', 1, '', 1, '2027-01-09 13:48:38.534417+00'),
	('\xb26e710d9ace793015c952e628ad15e71cb30c2f98721f1665634be226f8a616', 2, 'Billing', 2, '2027-01-09 13:48:39.428645+00'),
	('\x3576499773a675793abbba6ed8f9efeb0f0cfcf956491781667518fd9c3df0cd', 3, 'Billing', 3, '2027-01-09 13:48:39.704256+00'),
	('\xb41042e41cdd6180ae221db566dfad2b3e2dece38e42741c5868e22f7d011aaf', 4, 'Billing', 4, '2027-01-09 13:48:39.923542+00'),
	('\x15d77a66ee2cf33cf9d65dc03139f67eedb719a5f61241582fff8e07923ac71b', 5, 'Billing', 5, '2027-01-09 13:48:40.107413+00');

INSERT INTO public.transfer_files OVERRIDING SYSTEM VALUE VALUES
	('13564c3b-acc9-42af-ab72-f51ace2ca0ac', 'upload', 0, '\x5265662c46697273742c4c6173742c5461782049442c53746174652c4973737565642c50726f647563742c466163652c436f73742c486569722c5469652c506172742c4272616e63680a4c2d313030312c4f6d61722c4861646461642c3231392d30392d393939392c412c30332f30342f323031392c5465726d2033302c3130303030302c3235302c4d696e61204861646461642c73706f7573652c3130302c4e6f7274680a4c2d313030322c47726163652c576869746669656c642c2c442c30352f30362f323032302c5465726d2031302c37353030302c3138302e35302c5061756c20576869746669656c642c6368696c642c39302c536f7574680a', 1),
	('13564c3b-acc9-42af-ab72-f51ace2ca0ac', 'result', 0, '\xefbbbf22526f77222c22436f6c756d6e222c2256616c7565222c224361757365222c22506f6c696379206e756d626572222c224f7574636f6d65222c22436f6465220d0a2233222c22222c22222c220931302520756e616c6c6f636174656420696e2072616e6b20312e222c224c2d31303032222c224164646564222c227368617265735f756e616c6c6f6361746564220d0a', 2),
	('c26bb3df-303c-4a4f-9ae6-525a751e2673', 'result', 0, '\xefbbbf22506f6c696379206e756d626572222c224a7572697364696374696f6e222c2243757272656e6379222c22537461747573222c2249737375652064617465222c224c617465737420656e646f7273656d656e74222c224f776e657220c2b7204e616d65222c224f776e657220c2b7204b696e64222c224f776e657220c2b720536578222c224f776e657220c2b720426f726e222c224f776e657220c2b7204964656e7469747920646f63756d656e74222c224f776e657220c2b7204964656e74697479206e756d626572222c224f776e657220c2b72050686f6e65222c224f776e657220c2b720452d6d61696c222c224f776e657220c2b72041646472657373222c224f776e657220c2b7204f636375706174696f6e222c22496e737572656420c2b7204e616d65222c22496e737572656420c2b7204b696e64222c22496e737572656420c2b720536578222c22496e737572656420c2b720426f726e222c22496e737572656420c2b7204964656e7469747920646f63756d656e74222c22496e737572656420c2b7204964656e74697479206e756d626572222c22496e737572656420c2b72050686f6e65222c22496e737572656420c2b720452d6d61696c222c22496e737572656420c2b72041646472657373222c22496e737572656420c2b7204f636375706174696f6e222c224f776e65722069732074686520696e7375726564e2809973222c2244657369676e6174696f6e222c2242656e6566696369617279203120c2b7204e616d65222c2242656e6566696369617279203120c2b72052656c6174696f6e20746f20696e7375726564222c2242656e6566696369617279203120c2b7205368617265222c2242656e6566696369617279203120c2b72052616e6b222c2242656e6566696369617279203120c2b7204b696e64222c2242656e6566696369617279203120c2b720426f726e222c2242656e6566696369617279203120c2b720477561726469616e222c2242656e6566696369617279203120c2b7204964656e7469747920646f63756d656e74222c2242656e6566696369617279203120c2b7204964656e74697479206e756d626572222c2242656e6566696369617279203120c2b72049727265766f6361626c65222c2242656e6566696369617279203120c2b7205065722073746972706573222c2242656e6566696369617279203120c2b720526f77206b6579222c225061796d656e74206672657175656e6379222c22436f766572203120c2b720506c616e222c22436f766572203120c2b720526f6c65222c22436f766572203120c2b720436f766572222c22436f766572203120c2b72053756d20696e7375726564222c22436f766572203120c2b7205072656d69756d222c22436f766572203120c2b720537461727473222c22436f766572203120c2b720456e6473222c22436f766572203120c2b72057616974696e672064617973222c22436f766572203120c2b72044656475637469626c65222c22436f766572203120c2b720526f77206b6579220d0a22093030303034323137222c224f74686572222c224a5059222c2250616964207570222c22323031352d30372d3031222c2231222c22093d4b65737472656c202620436f2c204c7464222c224f7267616e69736174696f6e222c22222c22222c224f7468657220646f63756d656e74222c22e280a2e280a2e280a2e280a2e280a231393038222c22222c226f6666696365406578616d706c652e636f6d222c22222c22222c2252656ec3a965204f27427269656e222c22506572736f6e222c2246656d616c65222c22313937312d31322d3330222c22222c22222c22222c22222c22222c22222c22456d706c6f796572222c22457374617465222c22222c22222c22222c22222c22222c22222c22222c22222c22222c22222c22222c22222c2253696e676c65222c2209303037222c2242617365222c22416e6e75697479222c223330303030303030222c2231323530303030222c22323031352d30372d3031222c22222c22222c22222c220936353762616262372d613661652d343330632d613965642d646530666634373435623932220d0a', 3);

INSERT INTO public.transfers VALUES
	('c26bb3df-303c-4a4f-9ae6-525a751e2673', 1, 'supervisor', 'policies-2027-01-09.csv', 'finished', 1, 0, NULL, NULL, '2027-01-09 13:48:47.278056+00', '2127-01-09 13:48:47.370868+00'),
	('13564c3b-acc9-42af-ab72-f51ace2ca0ac', 1, 'admin', 'legacy.csv', 'finished', 2, 2, NULL, '{"survey":{"encoding":"UTF-8","sheet":null,"other_sheets":[],"header_row":1,"rows":2,"columns":[{"header":"Ref","values":["L-1001","L-1002"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"First","values":["Omar","Grace"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Last","values":["Haddad","Whitfield"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Tax ID","values":["•••••9999"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"State","values":["A","D"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Issued","values":["03/04/2019","05/06/2020"],"date_order":null,"ambiguous_date":"03/04/2019","has_decimal_comma":false},{"header":"Product","values":["Term 30","Term 10"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Face","values":["100000","75000"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Cost","values":["250","180.50"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Heir","values":["Mina Haddad","Paul Whitfield"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Tie","values":["spouse","child"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Part","values":["100","90"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false},{"header":"Branch","values":["North","South"],"date_order":null,"ambiguous_date":null,"has_decimal_comma":false}]},"mapping":{"columns":[{"header":"Ref","field":"number"},{"header":"First","field":"basic.owner.name","join_order":1},{"header":"Last","field":"basic.owner.name","join_order":2},{"header":"Tax ID","field":"basic.owner.identity.number"},{"header":"State","field":"status","codes":{"A":"in_force","D":"claim_pending"}},{"header":"Issued","field":"issued_on","date_order":"day_first"},{"header":"Product","field":"coverage.items[0].plan"},{"header":"Face","field":"coverage.items[0].sum_insured"},{"header":"Cost","field":"coverage.items[0].premium"},{"header":"Heir","field":"beneficiaries.entries[0].name"},{"header":"Tie","field":"beneficiaries.entries[0].relation"},{"header":"Part","field":"beneficiaries.entries[0].share"},{"header":"Branch","field":null}],"constants":{"coverage.frequency":"annual","coverage.items[0].kind":"term_life","currency":"USD","jurisdiction":"US"}},"outcome":{"dry_run":false,"update":false,"policies":{"added":2},"warnings":1,"preview":[{"number":"L-1001","fate":"added","parties":"Omar Haddad","beneficiaries":"Mina Haddad (100%)","coverage":"Term 30 ($100,000.00 · 3 Apr 2019)"},{"number":"L-1002","fate":"added","parties":"Grace Whitfield","beneficiaries":"Paul Whitfield (90%)","coverage":"Term 10 ($75,000.00 · 5 Jun 2020)"}],"findings":[{"row":3,"policy":"L-1002","fate":"added","column":"","value":"","code":"shares_unallocated","cause":"10% unallocated in rank 1."}]}}', '2027-01-09 13:48:45.038816+00', '2127-01-09 13:48:46.282401+00');

INSERT INTO public.unfed VALUES
	(32, 'CN-2021-000007', 1),
	(33, 'CN-2021-000007', 2),
	(34, 'CN-2021-000007', 3),
	(36, 'CN-2023-000118', 1),
	(37, '00004217', 1),
	(44, 'CN-2021-000007', 4);

INSERT INTO public.users VALUES
	(0, 'command line', 'Command line', 'admin', NULL, NULL, NULL, NULL, false, '2027-01-09 13:48:37.541431+00'),
	(1, 'chen', 'Chen Wei', 'admin', '$argon2id$v=19$m=19456,t=2,p=1$vDfe71VYQjFiQIySaEdEQw$m6rooII2cbKs4azfg4FGOITEw+f20V/jRAAOtsyDrXo', NULL, NULL, NULL, false, '2027-01-09 13:48:38.301818+00'),
	(2, 'sam', 'Sam Okafor', 'agent', '$argon2id$v=19$m=19456,t=2,p=1$dZWao+b0qMO8tyvvp8Vdvw$UxlEOGRha0pR+YIFwyUubxyJruQrrZjHO2FVW72dawQ', NULL, NULL, NULL, false, '2027-01-09 13:48:39.383093+00'),
	(4, 'ada', 'Ada Kim', 'supervisor', '$argon2id$v=19$m=19456,t=2,p=1$A/qFFmjrclXW6ByCY9DmoA$l8EzA3e0XgkF87XIN4BC7kV/8YZEUnho0DzubkuNcTY', NULL, NULL, NULL, false, '2027-01-09 13:48:39.893599+00'),
	(5, 'disabled', 'Dana Reyes', 'agent', '$argon2id$v=19$m=19456,t=2,p=1$k1L2rWNz9EPYOaqZRig30A$7dkT5Byof595ijXM/afFkRCRCB9scd/cmucismowl/Q', NULL, NULL, NULL, true, '2027-01-09 13:48:40.090926+00'),
	(3, 'lina', '李娜', 'agent', '$argon2id$v=19$m=19456,t=2,p=1$yJr84+23ZXio6PELEPO3lQ$tK/SFK5il393T+RRtAxPGzo0BIf8hcrnYzsb9FldZzA', NULL, NULL, 'zh-CN', false, '2027-01-09 13:48:39.69087+00');

SELECT pg_catalog.setval('public.audit_order', 52, true);

SELECT pg_catalog.setval('public.listings_position_seq', 6, true);

SELECT pg_catalog.setval('public.tokens_id_seq', 6, true);

SELECT pg_catalog.setval('public.transfer_files_id_seq', 3, true);

SELECT pg_catalog.setval('public.users_id_seq', 5, true);

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (at);

ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (at, id);

ALTER TABLE ONLY public.contests
    ADD CONSTRAINT contests_pkey PRIMARY KEY (at, policy, section);

ALTER TABLE ONLY public.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_pkey PRIMARY KEY (user_id, policy, section);

ALTER TABLE ONLY public.endorsements
    ADD CONSTRAINT endorsements_pkey PRIMARY KEY (policy, number);

ALTER TABLE ONLY public.feed
    ADD CONSTRAINT feed_pkey PRIMARY KEY (place);

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (user_id, key);

ALTER TABLE ONLY public.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (policy);

ALTER TABLE ONLY public.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_pkey PRIMARY KEY (key);

ALTER TABLE ONLY public.recently_opened
    ADD CONSTRAINT recently_opened_pkey PRIMARY KEY (user_id);

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (policy, part, number);

ALTER TABLE ONLY public.search_terms
    ADD CONSTRAINT search_terms_pkey PRIMARY KEY (entry) INCLUDE (shared);

ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (name_hash);

ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_id_key UNIQUE (id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY public.transfer_files
    ADD CONSTRAINT transfer_files_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.transfer_files
    ADD CONSTRAINT transfer_files_transfer_name_part_key UNIQUE (transfer, name, part);

ALTER TABLE ONLY public.transfers
    ADD CONSTRAINT transfers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.unfed
    ADD CONSTRAINT unfed_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);

CREATE INDEX audit_by_kind ON public.audit USING btree (kind, at, id);

CREATE INDEX audit_by_policy ON public.audit USING btree (policy, at, id) WHERE (policy IS NOT NULL);

CREATE INDEX audit_by_user ON public.audit USING btree (user_id, at, id);

CREATE INDEX endorsements_by_time ON public.endorsements USING btree (at, id);

CREATE INDEX endorsements_by_user ON public.endorsements USING btree (user_id, at, id);

CREATE INDEX idempotency_keys_by_age ON public.idempotency_keys USING btree (created_at);

CREATE INDEX listings_by_age ON public.listings USING btree ("position");

CREATE INDEX listings_by_status ON public.listings USING btree (status, "position");

CREATE INDEX revisions_by_date ON public.revisions USING btree (policy, part, effective_on, number);

CREATE INDEX sign_ins_by_user ON public.sign_ins USING btree (user_id);

CREATE INDEX standing_locks ON public.locks USING btree (policy) WHERE public.stands(ending);

CREATE INDEX standing_locks_by_user ON public.locks USING btree (user_id) WHERE public.stands(ending);

CREATE INDEX tokens_by_user ON public.tokens USING btree (user_id);

CREATE INDEX transfers_by_user ON public.transfers USING btree (user_id);

CREATE UNIQUE INDEX users_by_name ON public.users USING btree (lower(name));

CREATE UNIQUE INDEX users_by_subject ON public.users USING btree (issuer, subject);

CREATE TRIGGER await_feed AFTER INSERT ON public.endorsements REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.await_feed();

CREATE TRIGGER permanent BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();

ALTER TABLE public.audit ENABLE ALWAYS TRIGGER permanent;

CREATE TRIGGER permanent BEFORE DELETE OR UPDATE OR TRUNCATE ON public.endorsements FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();

ALTER TABLE public.endorsements ENABLE ALWAYS TRIGGER permanent;

CREATE TRIGGER permanent BEFORE DELETE OR TRUNCATE ON public.policies FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();

ALTER TABLE public.policies ENABLE ALWAYS TRIGGER permanent;

CREATE TRIGGER permanent BEFORE DELETE OR UPDATE OR TRUNCATE ON public.revisions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();

ALTER TABLE public.revisions ENABLE ALWAYS TRIGGER permanent;

ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_policy_fkey FOREIGN KEY (policy) REFERENCES public.policies(key);

ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);

ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);

ALTER TABLE ONLY public.transfer_files
    ADD CONSTRAINT transfer_files_transfer_fkey FOREIGN KEY (transfer) REFERENCES public.transfers(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.transfers
    ADD CONSTRAINT transfers_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);

