package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A ZooKeeper backend. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = Provisionable.ONE_WAY, message = Provisionable.ONE_WAY_MESSAGE)
@ValidationRule(value = Provisionable.SAME_SERVERS, message = Provisionable.SAME_SERVERS_MESSAGE)
@ValidationRule(value = External.NOT_REDIS, message = External.NOT_REDIS_MESSAGE)
@ValidationRule(value = "self.?replicas.orValue(3) in [1, 3, 5]", message = "replicas must be 1, 3 or 5")
@ValidationRule(
        value = "self.?replicas.orValue(3) == oldSelf.?replicas.orValue(3)",
        message = "replicas" + Syntax.FIXED)
public record ZooKeeperSpec(
        @Nullable External external,
        @Nullable String name,

        @JsonPropertyDescription("How many servers to run: 1, 3 (the default) or 5.") @Nullable
        Integer replicas,

        @Nullable String image,

        @SchemaFrom(type = ResourceRequirements.class) @Nullable
        JsonNode resources,

        @Nullable Storage storage,
        @Nullable Map<String, String> nodeSelector,
        @SchemaFrom(type = Toleration[].class) @Nullable JsonNode tolerations,
        @SchemaFrom(type = Affinity.class) @Nullable JsonNode affinity,

        @SchemaFrom(type = TopologySpreadConstraint[].class) @Nullable
        JsonNode topologySpreadConstraints,

        @Nullable String priorityClassName)
        implements Provisionable {

    public static ZooKeeperSpec of(External external) {
        return new ZooKeeperSpec(external, null, null, null, null, null, null, null, null, null, null);
    }
}
