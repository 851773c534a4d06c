package dev.leasehold.operator.provision;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.spec.BackendSpec;
import dev.leasehold.crds.spec.Provisionable;
import dev.leasehold.crds.spec.RedisSpec;
import dev.leasehold.operator.kube.Json;
import java.util.List;
import java.util.Optional;

/** What one lock asks of a provisioned backend. Locks whose wishes have the same {@link #name} share it. */
record Wish(Layout layout, Provisionable spec) {
    static Optional<Wish> of(DistributedLock lock) {
        BackendSpec backend = lock.getSpec().backend();
        if (backend.external() != null) {
            return Optional.empty();
        }
        RedisSpec redis = backend.redis();
        if (redis == null) {
            return Optional.ofNullable(backend.zookeeper()).map(spec -> new Wish(Layout.ZOOKEEPER, spec));
        }
        return switch (redis.mode()) {
            case STANDALONE -> Optional.of(new Wish(Layout.REDIS, redis));
            case SENTINEL -> Optional.of(new Wish(Layout.SENTINEL, redis));
            case REDLOCK -> Optional.of(new Wish(Layout.REDLOCK, redis));
            case CLUSTER -> Optional.empty();
        };
    }

    String name() {
        return "leasehold-" + layout.lowerCase() + (spec.name() == null ? "" : "-" + spec.name());
    }

    int members() {
        return requireNonNullElse(spec.replicas(), layout == Layout.REDIS ? 1 : 3);
    }

    /** The fields given that shape the servers' pods. */
    ObjectNode hosting() {
        ObjectNode fields = Json.MAPPER.valueToTree(spec);
        return fields.remove(List.of("mode", "name", "replicas", "storage"));
    }
}
