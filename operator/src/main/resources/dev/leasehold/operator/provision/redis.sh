# shellcheck shell=sh
# Runs a Redis server. Only records reach the append-only file, so syncing each write costs leases nothing.
cat >/tmp/redis.conf <<END
dir /data
requirepass $REDISCLI_AUTH
save ""
appendonly yes
appendfsync always
maxmemory $((MEMORY_LIMIT / 2))
maxmemory-policy noeviction
${replication:-}
END
exec redis-server /tmp/redis.conf
