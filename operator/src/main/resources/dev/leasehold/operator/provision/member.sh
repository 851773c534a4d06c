# shellcheck shell=sh
# Decides the role of a Redis server under Sentinel, before redis.sh starts it.
#
# The Sentinels alone name the primary. A member whose volume has never held the group's data is "empty". Its replicas
# would copy that emptiness, so it has priority 0, which Sentinel never promotes, and it starts as the primary only if
# all the others are empty too.
filled=/data/filled
members=0
for host in $HOSTS; do
  members=$((members + 1))
  [ "${host%%.*}" != "$POD" ] || self=$host
done

ask() {
  timeout 2 redis-cli "$@" 2>/dev/null || true
}

# The latest choice among a majority of the Sentinels; nothing during a failover.
chosen_primary() {
  for host in $HOSTS; do
    ask -h "$host" -p 26379 sentinel master leasehold
  done | awk -v majority=$((members / 2 + 1)) '
    field == "ip" { ip = $0 }
    field == "flags" && /failover_in_progress/ { busy = 1 }
    field == "config-epoch" { answers++; if (answers == 1 || $0 + 0 > latest) { latest = $0 + 0; primary = ip } }
    { field = $0 }
    END { if (answers >= majority && !busy) print primary }'
}

others_are_empty() {
  for host in $HOSTS; do
    [ "$host" = "$self" ] || ask -h "$host" info replication | grep -q '^slave_priority:0' || return 1
  done
}

echo "Asking the Sentinels for the primary"
while :; do
  primary=$(chosen_primary)
  if [ "$primary" = "$self" ]; then
    if [ -e $filled ] || others_are_empty; then break; fi
  elif [ -n "$primary" ]; then
    break
  fi
  sleep 0.5
done

replication="masterauth $REDISCLI_AUTH
replica-announce-ip $self
repl-diskless-sync-delay 0
shutdown-timeout 2"
if [ "$primary" = "$self" ]; then
  touch $filled
else
  replication="$replication
replicaof $primary 6379"
fi
if [ ! -e $filled ]; then
  replication="$replication
replica-priority 0"
  (
    until ask info replication | grep -q '^master_link_status:up'; do sleep 0.5; done
    until ask config set replica-priority 100 | grep -q OK; do sleep 0.5; done
    touch $filled
  ) &
fi
