package dev.leasehold.locks.store.sql;

import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.StoreException.Reason;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to whichever of the addresses takes writes, trying first the one that last did. */
final class Connector {
    private static final Logger LOG = LoggerFactory.getLogger(Connector.class);

    private final Dialect dialect;
    private final BackendSettings.Sql settings;
    private volatile int preferred;

    Connector(Dialect dialect, BackendSettings.Sql settings) {
        this.dialect = dialect;
        this.settings = settings;
    }

    Connection connect(Duration timeout) {
        List<Access.Address> addresses = settings.access().addresses();
        StoreException failure = null;
        int first = preferred;
        for (int step = 0; step < addresses.size(); step++) {
            int index = (first + step) % addresses.size();
            try {
                Connection connection = connect(target(addresses.get(index)), timeout);
                preferred = index;
                return connection;
            } catch (StoreException e) {
                failure = failure == null ? e : failure;
            }
        }
        throw Objects.requireNonNull(failure, "there is no address");
    }

    private Connection connect(Dialect.Target target, Duration timeout) {
        try {
            Connection connection = dialect.connect(target, timeout);
            boolean writable = false;
            try {
                writable = dialect.prepare(connection);
            } finally {
                if (!writable) {
                    discard(connection);
                }
            }
            if (!writable) {
                throw Failures.readOnly(target.address());
            }
            return connection;
        } catch (SQLException e) {
            throw Failures.explain(e, dialect.classify(e), target.address());
        }
    }

    private Dialect.Target target(Access.Address address) {
        var secret = settings.access().credentials();
        Access.Credentials login = secret == null ? null : secret.get();
        if (login == null || login.username() == null) {
            throw new StoreException(
                    Reason.UNAUTHORIZED,
                    "a SQL database needs an account; set external.secretName to a Secret with username and password");
        }
        // Both protocols end these fields with NUL, and would read what follows as another field.
        if ((settings.database() + login.username()).indexOf('\0') >= 0) {
            throw new StoreException(Reason.MISCONFIGURED, "the database name or the username has a NUL character");
        }
        return new Dialect.Target(
                address,
                settings.database(),
                login.username(),
                login.password(),
                settings.access().tls());
    }

    /** Where the latest connection went. */
    Access.Address address() {
        return settings.access().addresses().get(preferred);
    }

    static void discard(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("could not close a connection", e);
        }
    }
}
