package dev.leasehold.sidecar.served;

import static java.util.Objects.requireNonNull;

import dev.leasehold.locks.settings.Access;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The latest password and authority of a backend, which asks for them on its own threads at each new connection. */
final class Secrets {
    private final Access first;
    private volatile @Nullable Supplier<Access.Credentials> credentials;
    private volatile @Nullable Supplier<String> authority;

    Secrets(Access first) {
        this.first = first;
        this.credentials = first.credentials();
        this.authority = authorityOf(first);
    }

    /** The first access, with secrets that follow the updates. */
    Access following() {
        return new Access(
                first.addresses(),
                first.prefix(),
                first.credentials() == null
                        ? null
                        : () -> requireNonNull(credentials).get(),
                authorityOf(first) == null
                        ? first.tls()
                        : new Access.Tls(() -> requireNonNull(authority).get()));
    }

    /** Takes the secrets that are given. False if the edit adds or removes any, which a running backend cannot follow. */
    boolean update(Access edited) {
        if (edited.credentials() != null) {
            credentials = edited.credentials();
        }
        if (authorityOf(edited) != null) {
            authority = authorityOf(edited);
        }
        return (edited.credentials() == null) == (first.credentials() == null)
                && (edited.tls() == null) == (first.tls() == null)
                && (authorityOf(edited) == null) == (authorityOf(first) == null);
    }

    private static @Nullable Supplier<String> authorityOf(Access access) {
        Access.Tls tls = access.tls();
        return tls == null ? null : tls.caPem();
    }
}
