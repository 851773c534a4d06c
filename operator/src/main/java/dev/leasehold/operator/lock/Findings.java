package dev.leasehold.operator.lock;

import dev.leasehold.crds.SpecException;
import dev.leasehold.locks.inspect.Observation;
import dev.leasehold.locks.settings.LockSettings;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.operator.kube.NotReady;
import dev.leasehold.operator.provision.Provisioned;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one reconciliation learns. Its steps go on after one fails, and the first failure is the one reported. */
final class Findings {
    private static final Logger LOG = LoggerFactory.getLogger(Findings.class);

    @Nullable
    NotReady problem;

    @Nullable
    Provisioned provisioned;

    @Nullable
    Observation observation;

    @Nullable
    LockSettings settings;

    /** Set once pods have been given settings. */
    @Nullable
    String store;

    void attempt(Runnable step) {
        try {
            step.run();
        } catch (NotReady e) {
            note(e);
        } catch (SpecException e) {
            note(new NotReady(e.concernsSecret() ? "SecretUnusable" : "InvalidSpec", String.valueOf(e.getMessage())));
        } catch (StoreException e) {
            note(explain(e));
        } catch (KubernetesClientException e) {
            // Forbidden and Invalid last until somebody acts. Anything else is tried again without a report.
            if (e.getStatus() == null || (e.getCode() != 403 && e.getCode() != 422)) {
                throw e;
            }
            note(new NotReady("RefusedByCluster", e.getStatus().getMessage()));
        } catch (RuntimeException e) {
            // Reported, so that the status does not go on saying that all is well.
            LOG.debug("A step failed unexpectedly", e);
            note(new NotReady("OperatorError", e + "; install with logLevel=debug for the whole trace"));
        }
    }

    private void note(NotReady found) {
        if (problem == null) {
            problem = found;
        }
    }

    private NotReady explain(StoreException failure) {
        if (provisioned != null && provisioned.trouble() != null) {
            return provisioned.trouble();
        }
        String reason = switch (failure.reason()) {
            case UNREACHABLE -> "Unreachable";
            case UNAUTHORIZED -> "Unauthorized";
            case UNTRUSTED_CERTIFICATE -> "UntrustedCertificate";
            case MISCONFIGURED -> "Misconfigured";
            case NO_MAJORITY -> "NoMajority";
            case NEWER_FORMAT -> "NewerFormat";
        };
        return new NotReady(reason, String.valueOf(failure.getMessage()));
    }
}
