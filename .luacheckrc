std = "lua51"
read_globals = { "redis", "cjson", "KEYS", "ARGV" }
-- No script uses all of the prelude.
ignore = { "211" }
