package dev.leasehold.operator.webhook;

import dev.leasehold.operator.Installation;
import dev.leasehold.operator.kube.Json;
import dev.leasehold.operator.kube.Owners;
import dev.leasehold.operator.kube.Patches;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the webhook's certificate fresh and trusted. Every replica does so, through one Secret; of two that race, one
 * gets a conflict and adopts the other's work. A new certificate is trusted before it is served, and the old one stays
 * trusted until every replica has long since changed over.
 */
public final class CertificateKeeper {
    public static final Duration INTERVAL = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(CertificateKeeper.class);
    private static final Duration OVERLAP = Duration.ofMinutes(10);

    private final KubernetesClient client;
    private final Installation installation;
    private final ServingKeys keys;

    public CertificateKeeper(KubernetesClient client, Installation installation, ServingKeys keys) {
        this.client = client;
        this.installation = installation;
        this.keys = keys;
    }

    public void keep() {
        try {
            var configuration = client.admissionRegistration()
                    .v1()
                    .mutatingWebhookConfigurations()
                    .withName(installation.name())
                    .require();
            Identity identity = identity(configuration);
            boolean wasTrusted = trust(configuration, identity);
            if (wasTrusted || keys.serving().isEmpty()) {
                keys.serve(identity);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        } catch (KubernetesClientException e) {
            if (e.getCode() != 409) {
                throw e;
            }
        }
    }

    private Identity identity(MutatingWebhookConfiguration configuration) throws GeneralSecurityException {
        String name = installation.name() + "-webhook";
        Secret secret = client.secrets()
                .inNamespace(installation.namespace())
                .withName(name)
                .get();
        Optional<Identity> stored = Optional.ofNullable(secret).flatMap(found -> Identity.from(found.getData()));
        if (stored.isPresent() && !stored.get().isDue(Instant.now())) {
            return stored.get();
        }
        Identity fresh = Identity.issue(name + "." + installation.namespace() + ".svc", Instant.now());
        var replacement = client.resource(new SecretBuilder()
                .withNewMetadata()
                .withNamespace(installation.namespace())
                .withName(name)
                .withResourceVersion(
                        secret == null ? null : secret.getMetadata().getResourceVersion())
                .withOwnerReferences(Owners.reference(configuration))
                .endMetadata()
                .withData(fresh.entries())
                .build());
        var _ = secret == null ? replacement.create() : replacement.update();
        LOG.info("Issued a certificate for the webhook, valid until {}", fresh.expires());
        return fresh;
    }

    /** Has the API server trust the identity, and tells whether it already did. */
    private boolean trust(MutatingWebhookConfiguration configuration, Identity identity)
            throws GeneralSecurityException {
        var target = configuration.getWebhooks().getFirst().getClientConfig();
        List<X509Certificate> trusted = Identity.certificates(target.getCaBundle());
        Set<X509Certificate> wanted = new LinkedHashSet<>(List.of(identity.certificate()));
        if (Instant.now().isBefore(identity.issued().plus(OVERLAP))) {
            wanted.addAll(trusted);
        }
        if (!wanted.equals(Set.copyOf(trusted))) {
            // The version makes the patch conditional.
            String patch = Json.text(List.of(
                    Patches.step(
                            "replace",
                            "/metadata/resourceVersion",
                            configuration.getMetadata().getResourceVersion()),
                    Patches.step("add", "/webhooks/0/clientConfig/caBundle", Identity.bundle(List.copyOf(wanted)))));
            client.resource(configuration).patch(PatchContext.of(PatchType.JSON), patch);
        }
        return trusted.contains(identity.certificate());
    }
}
