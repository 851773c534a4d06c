package dev.leasehold.operator.webhook;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Lets a running server change its certificate. A handshake keeps the identity that it began with. */
public final class ServingKeys extends X509ExtendedKeyManager {
    private final Map<String, Identity> byAlias = new ConcurrentHashMap<>();
    private volatile @Nullable String current;

    void serve(Identity identity) {
        String alias = identity.certificate().getSerialNumber().toString();
        byAlias.put(alias, identity);
        current = alias;
    }

    Optional<Identity> serving() {
        return Optional.ofNullable(current).map(byAlias::get);
    }

    /** When the certificate in use runs out, or nothing before there is one. */
    public Optional<Instant> expiry() {
        return serving().map(Identity::expires);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return keyType.equals("EC") ? current : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return new X509Certificate[] {requireNonNull(byAlias.get(alias)).certificate()};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return requireNonNull(byAlias.get(alias)).key();
    }

    // The rest is for blocking sockets and for clients.

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }
}
