package dev.leasehold.locks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.locks.settings.Access;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Turns TLS settings into a context that trusts the right authorities. The caller turns on host name checks. */
public final class Trust {
    private Trust() {}

    public static SSLContext context(Access.Tls tls) {
        try {
            if (tls.caPem() == null) {
                return SSLContext.getDefault();
            }
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            var pem = new ByteArrayInputStream(tls.caPem().get().getBytes(UTF_8));
            for (Certificate authority : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("ca-" + authorities.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new StoreException(
                    StoreException.Reason.UNTRUSTED_CERTIFICATE,
                    "ca.crt in the Secret named by tls.caSecretName is not a PEM certificate: " + e.getMessage(),
                    e);
        }
    }
}
