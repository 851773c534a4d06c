package dev.leasehold.locks.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Departures through NOTIFY and LISTEN, with a channel for each lock. Behind a pooler, waiters poll instead. */
final class PostgresNotices implements Departures {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresNotices.class);
    private static final Pattern TOKEN_AND_KEY = Pattern.compile("(\\d{1,16}) ((?:[0-9a-f]{2})*+)");
    private static final int SILENCE_MILLIS = 10_000;
    private static final Duration RECONNECT = Duration.ofMillis(500);

    private final Connector connector;
    private final Set<Connection> listening = ConcurrentHashMap.newKeySet();
    private volatile boolean pooled;
    private volatile boolean closed;

    PostgresNotices(Connector connector) {
        this.connector = connector;
    }

    /** NOTIFY takes a server-wide lock at commit, so a claim with nobody behind it leaves silently. */
    @Override
    public String announcing(LockRows lock, String delete) {
        return "WITH gone AS (" + delete + " RETURNING epoch, queue, token) SELECT pg_notify('" + channel(lock)
                + "', token || ' ' || encode(substr(queue, length(epoch) + 1), 'hex')) FROM gone WHERE"
                + " (SELECT 1 FROM leasehold_claims c WHERE c.queue = gone.queue AND c.token > gone.token LIMIT 1) = 1";
    }

    @Override
    public void announceChange(LockRows lock, Transaction transaction) {
        transaction.add("NOTIFY " + channel(lock));
    }

    @Override
    public void listen(LockRows lock, Store.Listener listener) {
        Thread.ofPlatform().daemon().name("sql-notices").start(() -> {
            while (!closed && !pooled) {
                try {
                    relay(channel(lock), listener);
                } catch (SQLException | StoreException e) {
                    LOG.debug("not listening for departures from {}", lock.name(), e);
                    LockSupport.parkNanos(RECONNECT.toNanos());
                }
            }
        });
    }

    private void relay(String channel, Store.Listener listener) throws SQLException {
        Connection connection = connector.connect(Backend.BATCH_TIMEOUT);
        listening.add(connection);
        try (connection;
                Statement statement = connection.createStatement()) {
            PGConnection postgres = connection.unwrap(PGConnection.class);
            // A pooler makes up the process id that it announces. LISTEN there would send notices to its other clients.
            try (ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
                if (row.next() && row.getInt(1) != postgres.getBackendPID()) {
                    pooled = true;
                    listener.changed();
                    return;
                }
            }
            statement.execute("LISTEN " + channel);
            listener.changed();
            while (!closed) {
                PGNotification[] notices = postgres.getNotifications(SILENCE_MILLIS);
                if (notices.length == 0) {
                    statement.execute("SELECT 1");
                }
                for (PGNotification notice : notices) {
                    report(notice.getParameter(), listener);
                }
            }
        } finally {
            listening.remove(connection);
        }
    }

    private static void report(String notice, Store.Listener listener) {
        Matcher left = TOKEN_AND_KEY.matcher(notice);
        if (left.matches()) {
            listener.left(new String(HexFormat.of().parseHex(left.group(2)), UTF_8), Long.parseLong(left.group(1)));
        } else {
            listener.changed();
        }
    }

    private static String channel(LockRows lock) {
        UUID digest = UUID.nameUUIDFromBytes(lock.name().getBytes(UTF_8));
        return "leasehold_" + digest.toString().replace('-', '_');
    }

    @Override
    public Duration pollInterval() {
        return pooled ? POLLING : Duration.ofSeconds(1);
    }

    @Override
    public void close() {
        closed = true;
        for (Connection connection : listening) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                LOG.debug("could not close a listening connection", e);
            }
        }
    }
}
