package dev.leasehold.operator.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** The webhook's key, and a certificate that signs itself. The API server is told to trust exactly that certificate. */
record Identity(X509Certificate certificate, PrivateKey key) {
    private static final Duration LIFE = Duration.ofDays(365);
    private static final Duration RENEW_BEFORE = Duration.ofDays(90);
    private static final Duration BACKDATED = Duration.ofHours(1);

    static Identity issue(String host, Instant now) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair pair = generator.generateKeyPair();
        BigInteger serial = new BigInteger(120, new SecureRandom());
        X500Name subject = new X500Name("CN=leasehold-" + serial.toString(16));
        try {
            var signed = new JcaX509v3CertificateBuilder(
                            subject,
                            serial,
                            Date.from(now.minus(BACKDATED)),
                            Date.from(now.plus(LIFE)),
                            subject,
                            pair.getPublic())
                    .addExtension(
                            Extension.subjectAlternativeName,
                            false,
                            new GeneralNames(new GeneralName(GeneralName.dNSName, host)))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()));
            return new Identity(new JcaX509CertificateConverter().getCertificate(signed), pair.getPrivate());
        } catch (IOException | OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
    }

    /** Reads the entries of a Secret. Nothing if they are not what {@link #entries} wrote. */
    static Optional<Identity> from(Map<String, String> entries) {
        try {
            byte[] key = Base64.getDecoder().decode(entries.getOrDefault("key.der", ""));
            PrivateKey parsed = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key));
            return certificates(entries.get("tls.crt")).stream().findFirst().map(first -> new Identity(first, parsed));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    Map<String, String> entries() throws GeneralSecurityException {
        return Map.of(
                "tls.crt",
                bundle(List.of(certificate)),
                "key.der",
                Base64.getEncoder().encodeToString(key.getEncoded()));
    }

    Instant issued() {
        return certificate.getNotBefore().toInstant().plus(BACKDATED);
    }

    Instant expires() {
        return certificate.getNotAfter().toInstant();
    }

    boolean isDue(Instant now) {
        return now.plus(RENEW_BEFORE).isAfter(expires());
    }

    /** PEM in base64, as Kubernetes carries certificates. */
    static String bundle(List<X509Certificate> certificates) throws GeneralSecurityException {
        StringBuilder pem = new StringBuilder();
        for (X509Certificate certificate : certificates) {
            pem.append("-----BEGIN CERTIFICATE-----\n")
                    .append(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded()))
                    .append("\n-----END CERTIFICATE-----\n");
        }
        return Base64.getEncoder().encodeToString(pem.toString().getBytes(UTF_8));
    }

    /** The certificates of a bundle; none if it is absent or damaged, so that it gets replaced. */
    static List<X509Certificate> certificates(@Nullable String bundle) {
        try {
            var pem = new ByteArrayInputStream(Base64.getDecoder().decode(requireNonNullElse(bundle, "")));
            return CertificateFactory.getInstance("X.509").generateCertificates(pem).stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (GeneralSecurityException e) {
            return List.of();
        }
    }
}
