-- Attachments, and the verification of callers.

-- The uploads in progress. Their chunks belong to no attachment yet.
create table attachment_uploads (
    id uuid primary key,
    started_at timestamptz not null default now()
);

create table attachment_chunks (
    -- The id of an upload, which becomes that of its attachment.
    attachment_id uuid not null,
    chunk_index integer not null,
    bytes bytea not null,
    primary key (attachment_id, chunk_index)
);
-- PDF, JPEG and PNG are compressed already.
alter table attachment_chunks alter bytes set storage external;

-- A row is inserted only when all of its chunks are stored.
create table attachments (
    id uuid primary key,
    policy text collate "C" not null,
    -- The request for which it was uploaded. `attachment_links` has every request that it supports.
    request_id uuid,
    name text not null,
    kind text not null,
    media_type text not null,
    size integer not null,
    sha256 bytea not null,
    uploaded_by integer not null,
    created_at timestamptz not null default now(),
    withdrawn_at timestamptz,
    withdrawn_by integer,
    withdrawal_reason text,
    check (num_nulls(withdrawn_at, withdrawn_by, withdrawal_reason) in (0, 3))
);
create index attachments_by_policy on attachments (policy, created_at, id);

create table attachment_links (
    request_id uuid not null,
    attachment_id uuid not null,
    linked_by integer not null,
    created_at timestamptz not null default now(),
    primary key (request_id, attachment_id)
);
create index attachment_links_by_attachment on attachment_links (attachment_id);

-- The only change to an attachment is its withdrawal.
create function reject_attachment_rewrite() returns trigger language plpgsql as $$
declare
    _withdrawal_columns constant text[] := array['withdrawn_at', 'withdrawn_by', 'withdrawal_reason'];
begin
    if old.withdrawn_at is not null or to_jsonb(new) - _withdrawal_columns <> to_jsonb(old) - _withdrawal_columns then
        raise exception 'attachment % may only be withdrawn, once: the record is permanent', old.id
            using errcode = 'insufficient_privilege';
    end if;
    return new;
end
$$;

create function reject_attached_chunk_deletion() returns trigger language plpgsql as $$
begin
    if exists(select from attachments where id = old.attachment_id) then
        raise exception 'the chunks of attachment % are permanent', old.attachment_id
            using errcode = 'insufficient_privilege';
    end if;
    return old;
end
$$;

create trigger append_only before delete or truncate on attachments execute function reject_modification();
create trigger permanent_content before update on attachments for each row execute function reject_attachment_rewrite();
create trigger append_only before update or delete or truncate on attachment_links
execute function reject_modification();
create trigger append_only before update or truncate on attachment_chunks execute function reject_modification();
create trigger permanent_once_attached before delete on attachment_chunks
for each row execute function reject_attached_chunk_deletion();
alter table attachments enable always trigger append_only;
alter table attachments enable always trigger permanent_content;
alter table attachment_links enable always trigger append_only;
alter table attachment_chunks enable always trigger append_only;
alter table attachment_chunks enable always trigger permanent_once_attached;

-- Returns whether the request `_request_id` has an attachment that is not withdrawn. The result holds for as long as
-- the caller has the row lock of the request's policy.
create function has_attachment(_request_id uuid) returns boolean language sql stable as $$
    select exists(
        select from attachment_links join attachments on attachments.id = attachment_id
        where attachment_links.request_id = _request_id and withdrawn_at is null)
$$;

-- Returns why nothing can be attached to `_policy`, or to its request `_request_id` if that is not null:
-- 'no_such_policy', 'no_such_request' or 'request_closed'. Returns null if there is no obstacle.
create function find_attachment_obstacle(_policy text, _request_id uuid) returns text language sql stable as $$
    select case
        when not exists(select from policies where key = _policy) then 'no_such_policy'
        when _request_id is null then null
        when not exists(select from change_requests where id = _request_id and policy = _policy) then 'no_such_request'
        when not (select is_open from change_requests where id = _request_id) then 'request_closed'
    end
$$;

-- Deletes the uploads `_upload_ids` that have not become attachments, with their chunks.
create function discard_attachment_uploads(_upload_ids uuid[]) returns void language plpgsql as $$
declare
    _deleted_ids uuid[];
begin
    -- This waits for a chunk or a completion that is in flight, so the next statement sees its result.
    with deleted as (delete from attachment_uploads where id = any(_upload_ids) returning id)
    select array_agg(id) into _deleted_ids from deleted;
    delete from attachment_chunks where attachment_id = any(_deleted_ids);
end
$$;

-- Makes the upload `_upload_id` an attachment. `outcome` is 'attached', 'expired', 'user_disabled', 'too_many', or an
-- obstacle of find_attachment_obstacle(). If the user has attached the same file in the same way before, `stored_id`
-- is that attachment. Unless `stored_id` is `_upload_id`, the caller discards the upload.
create function complete_attachment_upload(
    _upload_id uuid, _policy text, _request_id uuid, _name text, _kind text, _media_type text, _size integer,
    _sha256 bytea, _user_id integer, _max_count integer, out outcome text, out stored_id uuid)
language plpgsql as $$
begin
    perform from attachment_uploads where id = _upload_id for update;
    if not found or _size is distinct from (
        select sum(octet_length(bytes)) from attachment_chunks where attachment_id = _upload_id)
    then
        outcome := 'expired';
        return;
    end if;

    perform from policies where key = _policy for no key update;
    outcome := find_attachment_obstacle(_policy, _request_id);
    if outcome is null and (select disabled from users where id = _user_id) then
        outcome := 'user_disabled';
    end if;
    if outcome is not null then
        return;
    end if;

    select id into stored_id from attachments
    where policy = _policy and withdrawn_at is null
        and (sha256, name, kind, uploaded_by) = (_sha256, _name, _kind, _user_id);
    if not found then
        if (select count(*) from attachments where policy = _policy and withdrawn_at is null) >= _max_count then
            outcome := 'too_many';
            return;
        end if;
        insert into attachments (id, policy, request_id, name, kind, media_type, size, sha256, uploaded_by)
        values (_upload_id, _policy, _request_id, _name, _kind, _media_type, _size, _sha256, _user_id);
        delete from attachment_uploads where id = _upload_id;
        stored_id := _upload_id;
    end if;

    if _request_id is not null then
        insert into attachment_links (request_id, attachment_id, linked_by) values (_request_id, stored_id, _user_id)
        on conflict do nothing;
    end if;
    perform record_policy_activity(_policy);
    outcome := 'attached';
end
$$;

-- Links the attachment `_attachment_id` of `_policy` to the request `_request_id`, unless it is linked already. Returns
-- 'attached', 'withdrawn', or an obstacle of find_attachment_obstacle().
create function link_attachment(_attachment_id uuid, _policy text, _request_id uuid, _user_id integer)
returns text language plpgsql as $$
declare
    _obstacle text;
begin
    perform record_policy_activity(_policy);
    _obstacle := find_attachment_obstacle(_policy, _request_id);
    if _obstacle is not null then
        return _obstacle;
    end if;
    if not exists(select from attachments where id = _attachment_id and policy = _policy and withdrawn_at is null) then
        return 'withdrawn';
    end if;
    insert into attachment_links (request_id, attachment_id, linked_by) values (_request_id, _attachment_id, _user_id)
    on conflict do nothing;
    return 'attached';
end
$$;

-- Withdraws the attachment `_attachment_id` of `_policy` and audits that, unless it is withdrawn already.
create function withdraw_attachment(_attachment_id uuid, _policy text, _user_id integer, _reason text)
returns void language plpgsql as $$
begin
    perform record_policy_activity(_policy);
    with withdrawn as (
        update attachments set withdrawn_at = now(), withdrawn_by = _user_id, withdrawal_reason = _reason
        where id = _attachment_id and policy = _policy and withdrawn_at is null
        returning id, name)
    insert into audit (user_id, policy, kind, detail)
    select _user_id, _policy, 'attachment_withdrawal',
        json_build_object('attachment', id, 'name', name, 'reason', _reason)
    from withdrawn;
end
$$;

-- Audits a verification whose comparison gave `_outcome`, which is 'match' or 'mismatch'. If the user or the policy has
-- had its limit of mismatches within `_window`, it is audited as 'blocked' instead. Then `exceeded_limit` is 'user' or
-- 'policy', and `retry_seconds` is the time until both limits allow an attempt.
create function record_verification(
    _user_id integer, _policy text, _party text, _method text, _outcome text,
    _window interval, _user_limit integer, _policy_limit integer, out exceeded_limit text, out retry_seconds integer)
language plpgsql as $$
begin
    -- Concurrent attempts are counted one at a time. Each takes the user's lock before the policy's.
    perform pg_advisory_xact_lock(hashtext('verification by user'), _user_id);
    perform pg_advisory_xact_lock(hashtext('verification of policy'), hashtext(_policy));

    -- A limit holds until the oldest of the mismatches that reach it leaves the window.
    select scope, ceil(extract(epoch from created_at + _window - now())) into exceeded_limit, retry_seconds
    from (
        (select 'user' as scope, created_at from audit
         where user_id = _user_id and created_at > now() - _window
             and kind = 'verification' and detail->>'outcome' = 'mismatch'
         order by created_at desc offset _user_limit - 1 limit 1)
        union all
        (select 'policy', created_at from audit
         where policy = _policy and created_at > now() - _window
             and kind = 'verification' and detail->>'outcome' = 'mismatch'
         order by created_at desc offset _policy_limit - 1 limit 1)
    ) exceeded
    order by created_at desc limit 1;

    insert into audit (user_id, policy, kind, detail)
    values (_user_id, _policy, 'verification', json_build_object(
        'party', _party, 'method', _method,
        'outcome', case when exceeded_limit is null then _outcome else 'blocked' end));
end
$$;
