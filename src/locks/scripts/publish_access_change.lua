-- Notifies every server that an account or a session has changed. Returns nothing.

-- "@<user id>", or "@session <hex hash>" for a sign-out that PostgreSQL has not recorded yet.
local event = ARGV[3]

redis.call('PUBLISH', EVENT_CHANNEL, event)
