package dev.leasehold.operator;

import dev.leasehold.operator.kube.Json;
import dev.leasehold.operator.kube.Patches;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which replica reconciles. The SDK elects it; this adds handing over at once when the leader is stopped. */
final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    private final Installation installation;
    private final String identity;
    private volatile boolean leading;
    private volatile boolean stopping;

    Leadership(Installation installation, String identity) {
        this.installation = installation;
        this.identity = identity;
    }

    boolean isLeading() {
        return leading;
    }

    LeaderElectionConfiguration election() {
        return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(installation.name())
                .withLeaseNamespace(installation.namespace())
                .withIdentity(identity)
                .withExitOnStopLeading(false)
                .withLeaderCallbacks(new LeaderCallbacks(this::won, this::lost, _ -> {}))
                .build();
    }

    private void won() {
        leading = true;
        LOG.info("This replica now reconciles");
    }

    /** The SDK cannot stop reconciling and stand again, so the process starts afresh. */
    private void lost() {
        if (!stopping) {
            LOG.error("This replica could not renew its Lease, and restarts");
            Runtime.getRuntime().halt(1);
        }
    }

    void resign(Operator operator) {
        stopping = true;
        operator.stop();
        if (leading) {
            leading = false;
            String holder = "/spec/holderIdentity";
            operator.getKubernetesClient()
                    .leases()
                    .inNamespace(installation.namespace())
                    .withName(installation.name())
                    .patch(
                            PatchContext.of(PatchType.JSON),
                            Json.text(List.of(
                                    Patches.step("test", holder, identity), Patches.step("replace", holder, ""))));
        }
    }
}
