-- Adds 200 agents, 20 supervisors, 100,000 requests and 50,000 notes to a demo's database.
--
-- 10,000 of the requests wait for a person, and 5,000 of the notes are open tasks. Each revision is a copy of one of
-- the demo's own.

select setseed(0.17);

insert into users (name, full_name, role)
select 'clerk' || number, 'Clerk ' || number, case when number <= 200 then 'agent' else 'supervisor' end
from generate_series(1, 220) number;

create temporary table generated as
with sampled as (select array(select policy from policy_summaries order by random() limit 100000) as policy_keys),
clerks as (select id as first_id from users where name = 'clerk1')
select
    number,
    policy_keys[1 + number % cardinality(policy_keys)] as policy,
    first_id + floor(random() * 200)::integer as agent_id,
    first_id + 200 + floor(random() * 20)::integer as supervisor_id,
    case
        when number % 100 < 4 then 'pending_approval'
        when number % 100 < 7 then 'received'
        when number % 100 < 10 then 'returned'
        when number % 100 < 13 then 'scheduled'
        when number % 100 < 18 then 'rejected'
        when number % 100 < 20 then 'withdrawn'
        else 'committed'
    end as state,
    now() - random() * case when number % 100 < 13 then interval '40 days' else interval '365 days' end as created_at,
    gen_random_uuid() as id
from (select policy_keys, first_id from sampled, clerks offset 0) constants, generate_series(1, 100000) number;

insert into change_requests (
    id, policy, state, intake, created_by, revision, author_id, change_types, sections, effective_on, due_at,
    attempt_at, decision_reason, endorsement_number, assignee_id, due_on, created_at, updated_at, closed_at)
select
    id, policy, state, '{"applicant": "Maria Alvarez", "channel": "mail"}', agent_id,
    (state <> 'received')::integer,
    case when state <> 'received' then agent_id end,
    case when state <> 'received' then '{coverage_change}'::text[] else '{}' end,
    case when state <> 'received' then '{coverage}'::text[] else '{}' end,
    case when state = 'scheduled' then current_date + 60 end,
    case when state = 'scheduled' then now() + interval '60 days' end,
    case when state = 'scheduled' then now() + interval '60 days' end,
    case when state in ('returned', 'rejected') then 'The signed form is missing.' end,
    case when state = 'committed' then 1 end,
    case
        when state in ('received', 'returned') then agent_id
        when state = 'pending_approval' and number % 100 = 0 then supervisor_id
    end,
    case when state in ('pending_approval', 'received', 'returned') then created_at::date + 7 end,
    created_at, created_at,
    case when state in ('committed', 'rejected', 'withdrawn')
        then least(now(), created_at + random() * interval '12 days') end
from generated order by created_at;

insert into change_request_revisions (request_id, revision, author_id, change_set, summary)
select id, 1, agent_id, change_set, summary
from generated, (select change_set, summary from change_request_revisions limit 1) example
where state <> 'received';

insert into change_request_events (request_id, policy, kind, revision, user_id, reason, created_at)
select
    id, policy, case when state = 'received' then 'received' else 'submitted' end, (state <> 'received')::integer,
    agent_id, case when state = 'received' then 'Add a second beneficiary.' end, created_at
from generated;

insert into notes (id, policy, author_id, text, assignee_id, due_on, completed_at, created_at)
select
    gen_random_uuid(), policy, agent_id, 'Call back about the signed form.',
    case when number % 100 < 4 then agent_id when number % 100 = 4 then supervisor_id end,
    case when number % 100 < 20 then created_at::date + 20 end,
    case when number % 100 between 5 and 19 then created_at end,
    created_at
from generated where number % 100 < 50;

drop table generated;
