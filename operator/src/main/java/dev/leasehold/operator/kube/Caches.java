package dev.leasehold.operator.kube;

import static java.util.Objects.requireNonNull;

import dev.leasehold.crds.DistributedLock;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.IndexerResourceCache;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the operator watches: locks, labelled pods and its own objects. Callers must not change what they get. */
public final class Caches {
    private static final String INDEX = "leasehold";

    private final Map<Class<?>, InformerEventSource<?, DistributedLock>> managed = new HashMap<>();
    private final InformerEventSource<Pod, DistributedLock> injected;
    private final IndexerResourceCache<DistributedLock> locks;

    /**
     * @param locksOf the names of the locks that an injected pod uses
     * @param onPod sees each version of an injected pod, even one that is gone before a reconciler could look
     */
    public Caches(
            EventSourceContext<DistributedLock> context, Function<Pod, List<String>> locksOf, Consumer<Pod> onPod) {
        locks = context.getPrimaryCache();
        injected = informer(context, "injected", Pod.class, Labels.INJECT + "=true", pod -> {
            onPod.accept(pod);
            return locksOf.apply(pod);
        });
        injected.addIndexer(
                INDEX,
                pod -> locksOf.apply(pod).stream().map(lock -> key(pod, lock)).toList());
        // The others wake only a lock that owns them. A shared backend is checked whenever one of its locks is.
        for (Class<? extends HasMetadata> type : List.of(
                Secret.class,
                Service.class,
                StatefulSet.class,
                PodDisruptionBudget.class,
                NetworkPolicy.class,
                Pod.class)) {
            managed.put(
                    type,
                    informer(
                            context,
                            type.getSimpleName(),
                            type,
                            Labels.MANAGED_BY + "=" + Labels.MANAGER,
                            Caches::owner));
        }
    }

    private static List<String> owner(HasMetadata object) {
        return object.getMetadata().getLabels().containsKey(Labels.BACKEND)
                ? List.of()
                : object.getMetadata().getOwnerReferences().stream()
                        .map(OwnerReference::getName)
                        .toList();
    }

    private static <T extends HasMetadata> InformerEventSource<T, DistributedLock> informer(
            EventSourceContext<DistributedLock> context,
            String name,
            Class<T> type,
            String selector,
            Function<? super T, List<String>> wakes) {
        var configuration = InformerEventSourceConfiguration.from(type, DistributedLock.class)
                .withName(name)
                .withLabelSelector(selector)
                .withNamespacesInheritedFromController()
                .withPrimaryToSecondaryMapper(_ -> Set.of())
                .withSecondaryToPrimaryMapper(object -> wakes.apply(object).stream()
                        .map(lock -> new ResourceID(lock, object.getMetadata().getNamespace()))
                        .collect(Collectors.toSet()))
                .build();
        return new InformerEventSource<>(configuration, context);
    }

    public List<EventSource<?, DistributedLock>> sources() {
        List<EventSource<?, DistributedLock>> sources = new ArrayList<>(managed.values());
        sources.add(injected);
        return sources;
    }

    public <T extends HasMetadata> Optional<T> managed(Class<T> type, String namespace, String name) {
        return requireNonNull(managed.get(type))
                .get(new ResourceID(name, namespace))
                .map(type::cast);
    }

    public Optional<DistributedLock> lock(String namespace, String name) {
        return locks.get(new ResourceID(name, namespace));
    }

    public Stream<DistributedLock> locks() {
        return locks.list();
    }

    public Stream<DistributedLock> locksIn(String namespace) {
        return locks.list(namespace, _ -> true);
    }

    public Stream<Pod> injectedPods() {
        return injected.list();
    }

    public List<Pod> podsOf(DistributedLock lock) {
        return injected.byIndex(INDEX, key(lock, lock.getMetadata().getName()));
    }

    private static String key(HasMetadata neighbour, String lock) {
        return neighbour.getMetadata().getNamespace() + "/" + lock;
    }
}
