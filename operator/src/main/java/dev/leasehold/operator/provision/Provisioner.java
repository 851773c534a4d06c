package dev.leasehold.operator.provision;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.operator.Installation;
import dev.leasehold.operator.kube.Applier;
import dev.leasehold.operator.kube.Caches;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Runs the backends of locks that bring none. */
public final class Provisioner {
    private final Supplier<SharedBackend> newBackend;
    private final Map<String, SharedBackend> backends = new ConcurrentHashMap<>();

    public Provisioner(KubernetesClient client, Caches caches, Applier applier, Installation installation) {
        newBackend = () -> new SharedBackend(client, caches, applier, installation);
    }

    /**
     * Creates or repairs the lock's backend. Nothing if it is external.
     *
     * @throws NotReady if another object is in the way
     */
    public Optional<Provisioned> provide(DistributedLock lock) {
        return Wish.of(lock)
                .map(wish -> backends.computeIfAbsent(key(lock, wish), _ -> newBackend.get())
                        .provide(lock, wish));
    }

    public void forgetAllBut(List<DistributedLock> locks) {
        backends.keySet()
                .retainAll(locks.stream()
                        .flatMap(lock -> Wish.of(lock).map(wish -> key(lock, wish)).stream())
                        .collect(Collectors.toSet()));
    }

    private static String key(DistributedLock lock, Wish wish) {
        return lock.getMetadata().getNamespace() + "/" + wish.name();
    }
}
