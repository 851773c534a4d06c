package dev.leasehold.locks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.locks.settings.Access;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Turns TLS settings into connections that trust the right authorities. */
public final class Trust {
    private Trust() {}

    /** Checks the server's certificate and host name. */
    public static Socket handshake(Socket tcp, Access.Address address, Access.Tls tls) throws IOException {
        var socket =
                (SSLSocket) context(tls).getSocketFactory().createSocket(tcp, address.host(), address.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    /** For a library that makes its own sockets. The caller turns on host name checks. */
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
