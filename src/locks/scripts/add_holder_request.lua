-- Adds a hand-over request or a nudge to a lock. A lock keeps one request for each requester.
--
-- Returns { status, time to wait }. The status is "added", "too_soon" or "not_held"; the time is 0 unless "too_soon".

local policy_key = ARGV[3]
local lock_id = ARGV[4]
local new_request = cjson.decode(ARGV[5])
local min_interval_ms = ARGV[6] + 0 -- how old a request must be before another replaces it
local max_request_count = ARGV[7] + 0

-- Returns the unexpired lock `lock_id` among `locks`.
---@param locks Lock[]
---@return Lock?
local function find_held_lock(locks)
  for _, lock in ipairs(locks) do
    if lock.id == lock_id and get_ttl_ms(get_lease_key(lock)) then
      return lock
    end
  end
  return nil
end

-- Returns the index of the same requester's earlier request, or else of the oldest if `requests` is full.
---@param requests table[]
---@return integer?
local function find_request_to_replace(requests)
  for index, request in ipairs(requests) do
    if request.by == new_request.by then
      return index
    end
  end
  if #requests >= max_request_count then
    return 1
  end
  return nil
end

local locks = load_locks(policy_key)
local lock = find_held_lock(locks)
if not lock then
  return { 'not_held', 0 }
end

local requests = lock.holder_requests or {}
local replaced_index = find_request_to_replace(requests)
if replaced_index then
  local wait_ms = requests[replaced_index].created_at_ms + min_interval_ms - now_ms
  if wait_ms > 0 then
    return { 'too_soon', wait_ms }
  end
  table.remove(requests, replaced_index)
end

new_request.created_at_ms = now_ms
table.insert(requests, new_request)
lock.holder_requests = requests
store_and_publish(policy_key, locks)
return { 'added', 0 }
