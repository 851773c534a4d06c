package dev.leasehold.operator.lock;

import static java.util.Objects.requireNonNull;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.operator.Installation;
import dev.leasehold.operator.ended.EndedPods;
import dev.leasehold.operator.inject.InjectedPod;
import dev.leasehold.operator.kube.Caches;
import dev.leasehold.operator.kube.Events;
import dev.leasehold.operator.kube.Patches;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tends each lock when it or one of its pods changes, and at intervals, since a store sends no events. */
@ControllerConfiguration(generationAwareEventProcessing = false)
public final class LockReconciler implements Reconciler<DistributedLock> {
    private static final Logger LOG = LoggerFactory.getLogger(LockReconciler.class);
    private static final Duration ELECTION = Duration.ofSeconds(1);
    private static final Duration ACTIVE = Duration.ofSeconds(2);
    private static final Duration UNUSED = Duration.ofSeconds(10);

    private final KubernetesClient client;
    private final Installation installation;
    private final MeterRegistry meters;
    private volatile @Nullable Parts parts;

    /** These need the caches, which the SDK lets us make only when the reconciler is registered. */
    private record Parts(Caches caches, Tending tending, Housekeeping housekeeping) {}

    public LockReconciler(KubernetesClient client, Installation installation, MeterRegistry meters) {
        this.client = client;
        this.installation = installation;
        this.meters = meters;
    }

    /** Our own writes of the status are no reason to look again. */
    public static boolean isEdited(DistributedLock now, DistributedLock before) {
        ObjectMeta meta = now.getMetadata();
        return !meta.getUid().equals(before.getMetadata().getUid())
                || !meta.getGeneration().equals(before.getMetadata().getGeneration())
                || !meta.getAnnotations().equals(before.getMetadata().getAnnotations());
    }

    @Override
    public List<EventSource<?, DistributedLock>> prepareEventSources(EventSourceContext<DistributedLock> context) {
        EndedPods endedPods = new EndedPods();
        Caches caches = new Caches(context, InjectedPod::locks, endedPods::notice);
        Events events = new Events(client, meters);
        Tending tending = new Tending(client, installation, caches, events, endedPods);
        parts = new Parts(
                caches,
                tending,
                new Housekeeping(caches, tending, events, new Patches(client), new LockGauges(meters)));
        return caches.sources();
    }

    @Override
    public UpdateControl<DistributedLock> reconcile(DistributedLock lock, Context<DistributedLock> context) {
        if (lock.isMarkedForDeletion()) {
            return UpdateControl.noUpdate();
        }
        Duration again = ACTIVE;
        try {
            boolean ready = parts().tending().tend(lock);
            if (ready && parts().caches().podsOf(lock).isEmpty()) {
                again = UNUSED;
            } else if (ready && lock.getSpec().leader() != null) {
                again = ELECTION;
            }
        } catch (RuntimeException e) {
            // Not left to the SDK, whose retries back off and then stop.
            meters.counter("leasehold.operator.reconcile.failures").increment();
            LOG.warn("Lock {} will be tried again: {}", lock.lockName(), e.toString());
            LOG.debug("The failure in full", e);
        }
        return UpdateControl.<DistributedLock>noUpdate().rescheduleAfter(again);
    }

    public boolean lockExists(String namespace, String name) {
        return parts().caches().lock(namespace, name).isPresent();
    }

    public void keepHouse() {
        parts().housekeeping().run();
    }

    private Parts parts() {
        return requireNonNull(parts, "the reconciler is not registered");
    }
}
