-- Reads the whole bucket atomically. The server joins the parts, so that Redis is not blocked for long.
--
-- Returns { each policy's JSON list of locks, expired lease keys, last input by lease key, waiter count }.

return {
  redis.call('HVALS', LOCKS),
  redis.call('ZRANGEBYSCORE', EXPIRIES, '-inf', now_ms),
  redis.call('HGETALL', LAST_INPUT),
  redis.call('SCARD', WAITERS),
}
