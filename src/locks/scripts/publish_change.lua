-- Notifies every server that a policy has changed, although none of its locks has. Returns nothing.

local policy_key = ARGV[3]

publish_change(policy_key)
