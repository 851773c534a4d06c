package dev.leasehold.locks.store.sql;

import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.store.Trust;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.postgresql.ssl.WrappedFactory;

/** Gives the driver its authorities as text, where it would read a file. The driver creates it by name. */
public final class PostgresTls extends WrappedFactory {
    public PostgresTls(Properties properties) {
        String pem = PGProperty.SSL_FACTORY_ARG.getOrDefault(properties);
        factory = Trust.context(new Access.Tls(pem == null ? null : () -> pem)).getSocketFactory();
    }
}
