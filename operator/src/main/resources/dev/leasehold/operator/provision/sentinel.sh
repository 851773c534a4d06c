# shellcheck shell=sh
# Runs a Sentinel. It keeps what it has decided in its configuration, which therefore lives on the volume. A new one
# starts from the first member, and learns of any later choice from the others.
config=/data/sentinel.conf

# The same after a volume is lost, so that the others do not count a Sentinel twice.
id_of() {
  echo "$1" | sha1sum | cut -c 1-40
}

if [ ! -e $config ]; then
  first=${HOSTS%% *}
  {
    echo "port 26379"
    echo "requirepass $REDISCLI_AUTH"
    echo "sentinel resolve-hostnames yes"
    echo "sentinel announce-hostnames yes"
    echo "sentinel monitor leasehold $first 6379 $(($(echo "$HOSTS" | wc -w) / 2 + 1))"
    echo "sentinel auth-pass leasehold $REDISCLI_AUTH"
    # A failover has to end while holders are still within their deadline.
    echo "sentinel down-after-milliseconds leasehold 2000"
    echo "sentinel failover-timeout leasehold 3000"
    echo "sentinel parallel-syncs leasehold 4"
    for host in $HOSTS; do
      [ "$host" = "$first" ] || echo "sentinel known-replica leasehold $host 6379"
      if [ "${host%%.*}" = "$POD" ]; then
        echo "sentinel myid $(id_of "$host")"
        echo "sentinel announce-ip $host"
      else
        echo "sentinel known-sentinel leasehold $host 26379 $(id_of "$host")"
      fi
    done
  } >$config.new
  mv $config.new $config
fi

# Sentinel refuses to start with a name that it cannot resolve.
for host in $HOSTS; do
  until getent hosts "$host" >/dev/null; do sleep 0.5; done
done
exec redis-server $config --sentinel
