-- Marks every hand-over request and nudge on a lock as declined.
--
-- Returns "declined", or "not_held" if there is no such lock.

local lease_key = ARGV[3]

local policy_key = get_policy_key(lease_key)
local locks = load_locks(policy_key)
for _, lock in ipairs(locks) do
  if get_lease_key(lock) == lease_key then
    for _, request in ipairs(lock.holder_requests or {}) do
      request.declined = true
    end
    store_and_publish(policy_key, locks)
    return 'declined'
  end
end
return 'not_held'
