package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.store.redis.Replies.list;
import static dev.leasehold.locks.store.redis.Replies.text;

import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;

/** A thread and a connection that pass one lock's notices to a listener. */
final class Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** A silent connection may be a dead one, so it is replaced after this long. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);

    private final Function<Deadline, Wire> connect;
    private final String channel;
    private final Store.Listener listener;
    private volatile @Nullable Wire wire;
    private volatile boolean closed;

    Subscription(Function<Deadline, Wire> connect, String channel, Store.Listener listener) {
        this.connect = connect;
        this.channel = channel;
        this.listener = listener;
        Thread.ofPlatform().daemon().name("redis-notices").start(this::run);
    }

    void reconnect() {
        Wire current = wire;
        if (current != null) {
            current.close();
        }
    }

    void close() {
        closed = true;
        reconnect();
    }

    private void run() {
        while (!closed) {
            try {
                subscribe();
            } catch (JedisException | StoreException failure) {
                // Calls report the same trouble to users, and waiters read their queues meanwhile.
                LOG.debug("the subscription to {} ended", channel, failure);
            } finally {
                reconnect();
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private void subscribe() {
        Deadline deadline = Deadline.after(CONNECT_TIMEOUT);
        Wire subscribed = connect.apply(deadline);
        wire = subscribed;
        subscribed.call(deadline, new CommandArguments(Command.SSUBSCRIBE).add(channel));
        listener.changed();
        while (!closed) {
            List<?> message = list(subscribed.receive(Deadline.after(LONGEST_SILENCE)));
            // Anything else is the server's unsubscription, when the slot has moved.
            if (!text(message.getFirst()).equals("smessage")) {
                return;
            }
            ClaimFormat.report((byte[]) message.getLast(), listener);
        }
    }
}
