-- Grants one editor leases on some sections of one policy, all or none. It rejects the request if a lock conflicts,
-- or if an earlier waiter is queued for one of the sections. A section that the editor already holds keeps its lock.
-- A rejected waiter joins the queues, or has its queue entry renewed.
--
-- Returns { status, fencing token, JSON list of locks, queue position, holder TTL, queue sequence }:
--   granted           with the fencing token, the granted locks, and the sequence if the editor was queued
--   not_queued        with the conflicting locks, and the time until the last of them expires
--   would_deadlock    the same; the editor holds a lock on this policy, so it may not wait
--   queued            the same, with the position and the sequence
--   queue_entry_lost  the sections are free and `expects_queue_entry` is set, but there is no entry
--   *_limit           the name of a limit that would be exceeded, with its value as the position
-- A field that does not apply is 0 or an empty list. A sequence is about the time at which the waiter was enqueued.

local requested_locks = cjson.decode(ARGV[3]) -- an `acquired_at_ms` of 0 is set to the current time
local lease_ttl_ms = ARGV[4] + 0
local min_fencing_token = ARGV[5] + 0 -- the new token must exceed it
local take_over_ids = cjson.decode(ARGV[6]) -- ids of the same user's locks
---@type string?
local waiter_key = ARGV[7] -- absent unless the editor will wait
local expects_queue_entry = ARGV[8] == '1' -- an earlier reply gave the waiter a position
local previous_sequence = ARGV[9] and ARGV[9] + 0 -- absent unless an earlier reply to the same call had a sequence

local FENCING_TOKEN_TTL_MS = '60000'

-- Every requested lock has the same user, editor, policy and mode.
local requester = requested_locks[1]
local policy_key = requester.policy_key

local sections = {}
local index_by_section = {}
for index, lock in ipairs(requested_locks) do
  sections[index] = lock.section
  index_by_section[lock.section] = index
end

local is_taken_over = {}
for _, lock_id in ipairs(take_over_ids) do
  is_taken_over[lock_id] = true
end

---@class LockAnalysis
---@field locks_to_grant Lock[] the requested locks, or in their place those that the editor already holds
---@field retained_locks Lock[] stored locks that a grant leaves unchanged
---@field replaced_locks Lock[] stored locks that a grant deletes: expired, or taken over
---@field conflicting_locks Lock[]
---@field holder_ttl_ms number the time until the last conflicting lock expires
---@field already_holds table<string, boolean> by section: the editor holds it, or takes it over
---@field holds_any_lock boolean the editor holds an unexpired lock on some section of the policy

-- Returns a token above every earlier one. The current time keeps tokens increasing if Redis has lost the last.
---@return number
local function issue_fencing_token()
  local last_token = tonumber(redis.call('GET', FENCING_TOKEN) or 0)
  local token = math.max(last_token + 1, min_fencing_token + 1, now_ms)
  redis.call('SET', FENCING_TOKEN, format_integer(token), 'PX', FENCING_TOKEN_TTL_MS)
  return token
end

-- A take-over continues the hold, so `successor` keeps the start time and the holder requests of `predecessor`.
---@param successor Lock
---@param predecessor Lock
local function inherit_hold(successor, predecessor)
  successor.acquired_at_ms = predecessor.acquired_at_ms
  successor.holder_requests = predecessor.holder_requests
  for _, holder_request in ipairs(successor.holder_requests or {}) do
    holder_request.lock = successor.id
  end
end

-- Classifies each stored lock of the policy against the request. It writes nothing to Redis.
---@return LockAnalysis
local function find_conflicts()
  ---@type LockAnalysis
  local analysis = {
    locks_to_grant = { unpack(requested_locks) },
    retained_locks = {},
    replaced_locks = {},
    conflicting_locks = {},
    holder_ttl_ms = 0,
    already_holds = {},
    holds_any_lock = false,
  }
  for _, lock in ipairs(load_locks(policy_key)) do
    local ttl_ms = get_ttl_ms(get_lease_key(lock))
    local request_index = index_by_section[lock.section]
    local is_same_user = lock.user_id == requester.user_id
    local is_same_editor = is_same_user and lock.editor == requester.editor
    local is_same_mode = lock.mode == requester.mode
    if ttl_ms and is_same_editor then
      analysis.holds_any_lock = true
    end

    if not request_index then
      table.insert(analysis.retained_locks, lock)
    elseif not ttl_ms then
      table.insert(analysis.replaced_locks, lock)
    elseif is_same_user and is_taken_over[lock.id] then
      table.insert(analysis.replaced_locks, lock)
      if is_same_mode and not analysis.already_holds[lock.section] then
        inherit_hold(analysis.locks_to_grant[request_index], lock)
        analysis.already_holds[lock.section] = true
      end
    elseif is_same_editor and is_same_mode then
      analysis.locks_to_grant[request_index] = lock
      analysis.already_holds[lock.section] = true
    elseif is_same_mode and lock.mode == 'review' then
      table.insert(analysis.retained_locks, lock)
    else
      table.insert(analysis.conflicting_locks, lock)
      analysis.holder_ttl_ms = math.max(analysis.holder_ttl_ms, ttl_ms)
    end
  end
  return analysis
end

-- Renews and returns the waiter's entry, if it has one for these sections. Of two requests that use one waiter id
-- for different sections, the later replaces the entry, and the earlier stops waiting.
---@return QueueEntry?
local function renew_queue_entry()
  local entry = waiter_key and get_queue_entry(waiter_key)
  if not entry then
    return nil
  end
  if table.concat(entry.queue_names) == table.concat(sections) then
    redis.call('ZADD', EXPIRIES, now_ms + lease_ttl_ms, waiter_key)
    return entry
  end
  if previous_sequence then
    waiter_key = nil
  else
    remove_leases({ waiter_key })
  end
  return nil
end

-- Returns true if another waiter is first in the queue of a requested section that the editor does not hold. A request
-- with no waiter may pass the waiter that has its editor's id: a change request commits while its entry is queued.
---@param already_holds table<string, boolean>
---@return boolean
local function has_earlier_waiter(already_holds)
  if not has_waiters() then
    return false
  end
  local own_waiter_key = waiter_key or (requester.editor .. ' ' .. requester.user_id .. ' waiter ' .. policy_key)
  for _, section in ipairs(sections) do
    local first_waiter_key = peek_queue(policy_key, section, 1)[1]
    if first_waiter_key and first_waiter_key ~= own_waiter_key and not already_holds[section] then
      return true
    end
  end
  return false
end

-- Returns the highest position, counted from 1, that `entry` has in its queues.
---@param entry QueueEntry
---@return number
local function get_queue_position(entry)
  local position = 0
  for index, section in ipairs(sections) do
    local range_start = get_queue_range(policy_key, section)
    position = math.max(position, redis.call('ZLEXCOUNT', QUEUE, range_start, '[' .. entry.members[index]))
  end
  return position
end

-- Returns the reply to a request that is not granted. A waiter is enqueued, unless that could deadlock.
---@param analysis LockAnalysis
---@param entry QueueEntry?
---@return table
local function reject_request(analysis, entry)
  -- cjson encodes an empty table as an object.
  local conflicts_json = #analysis.conflicting_locks > 0 and cjson.encode(analysis.conflicting_locks) or '[]'
  if not waiter_key then
    return { 'not_queued', 0, conflicts_json, 0, analysis.holder_ttl_ms, 0 }
  end
  if analysis.holds_any_lock then
    if entry then
      remove_leases({ waiter_key })
    end
    return { 'would_deadlock', 0, conflicts_json, 0, analysis.holder_ttl_ms, 0 }
  end
  if not entry then
    local limit_name, limit = find_exceeded_limit(waiter_key, 1, sections)
    if limit_name then
      return { limit_name, 0, '[]', limit, 0, 0 }
    end
    -- A call keeps its position if another call with the same waiter id has removed the entry.
    entry = add_queue_entry(waiter_key, requester, sections, previous_sequence or issue_fencing_token(), lease_ttl_ms)
    redis.call('SADD', WAITERS, waiter_key)
    publish_change(policy_key)
  end
  return { 'queued', 0, conflicts_json, get_queue_position(entry), analysis.holder_ttl_ms, entry.sequence }
end

-- Returns the name and the value of a limit that the grant would exceed, or nil.
---@param analysis LockAnalysis
---@return string?, number?
local function find_exceeded_lock_limit(analysis)
  local new_lock_count = 0
  for _, section in ipairs(sections) do
    if not analysis.already_holds[section] then
      new_lock_count = new_lock_count + 1
    end
  end
  if new_lock_count == 0 then
    return nil, nil
  end

  local limit_name, limit = find_exceeded_limit(get_lease_key(requester), new_lock_count, {})
  if limit_name or requester.mode ~= 'review' then
    return limit_name, limit
  end
  local review_count = #sections
  for _, lock in ipairs(analysis.retained_locks) do
    if lock.mode == 'review' then
      review_count = review_count + 1
    end
  end
  if review_count > MAX_POLICY_REVIEWS then
    return 'policy_review_limit', MAX_POLICY_REVIEWS
  end
  return nil, nil
end

-- Stores the leases, dequeues the waiter, and returns the reply.
---@param analysis LockAnalysis
---@param entry QueueEntry?
---@return table
local function grant_leases(analysis, entry)
  local fencing_token = issue_fencing_token()
  local dequeued_ids = {}
  if waiter_key and entry then
    delete_queue_entry(waiter_key)
    dequeued_ids[1] = parse_lease_key(waiter_key)
  end
  for _, lock in ipairs(analysis.replaced_locks) do
    delete_lease(get_lease_key(lock))
  end
  local locks = analysis.retained_locks
  for _, lock in ipairs(analysis.locks_to_grant) do
    if lock.acquired_at_ms == 0 then
      lock.acquired_at_ms = now_ms
    end
    add_lock(locks, lock, lease_ttl_ms)
  end
  store_and_publish(policy_key, locks, dequeued_ids)
  return { 'granted', fencing_token, cjson.encode(analysis.locks_to_grant), 0, 0, entry and entry.sequence or 0 }
end

local analysis = find_conflicts()
local entry = renew_queue_entry()
if #analysis.conflicting_locks > 0 or has_earlier_waiter(analysis.already_holds) then
  return reject_request(analysis, entry)
end
if expects_queue_entry and not entry then
  return { 'queue_entry_lost', 0, '[]', 0, 0, 0 }
end

local limit_name, limit = find_exceeded_lock_limit(analysis)
if limit_name then
  -- A waiter that can't be granted must not block its queue.
  if entry then
    remove_leases({ waiter_key })
  end
  return { limit_name, 0, '[]', limit, 0, 0 }
end
return grant_leases(analysis, entry)
