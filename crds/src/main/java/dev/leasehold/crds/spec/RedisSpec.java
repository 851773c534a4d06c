package dev.leasehold.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Redis or Valkey backend. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = Provisionable.ONE_WAY, message = Provisionable.ONE_WAY_MESSAGE)
@ValidationRule(value = Provisionable.SAME_SERVERS, message = Provisionable.SAME_SERVERS_MESSAGE)
@ValidationRule(value = "self.mode == oldSelf.mode", message = "mode" + Syntax.FIXED)
@ValidationRule(
        value = "self.mode == 'standalone' || self.?replicas.orValue(3) == oldSelf.?replicas.orValue(3)",
        message = "replicas" + Syntax.FIXED)
@ValidationRule(
        value = "self.mode != 'cluster' || has(self.external)",
        message = "mode cluster needs external: the operator does not run a Redis Cluster")
@ValidationRule(
        value = "!has(self.replicas) || (self.mode == 'standalone' ? self.replicas == 1 : self.replicas in [3, 5])",
        message = "replicas must be 1 in mode standalone, and 3 or 5 in modes sentinel and redlock")
@ValidationRule(
        value = "!has(self.external) || has(self.external.masterName) == (self.mode == 'sentinel')",
        message = "external.masterName is needed in mode sentinel, and only there")
@ValidationRule(
        value = "!has(self.external) || self.mode != 'standalone' || size(self.external.addresses) == 1",
        message = "external.addresses must be a single address in mode standalone")
@ValidationRule(
        value = "!has(self.external) || self.mode != 'redlock' || size(self.external.addresses) >= 3",
        message = "external.addresses must be at least 3 independent servers in mode redlock")
@ValidationRule(
        value = "!has(self.external) || self.mode != 'redlock' || !has(self.external.members)",
        message = "external.members does not apply in mode redlock, whose servers have no replicas")
public record RedisSpec(
        @JsonPropertyDescription("standalone: one server, or a managed primary behind one address. sentinel: a primary"
                + " and replicas under Sentinel. redlock: independent servers. cluster: an external Redis Cluster.")
        @Default("standalone")
        Mode mode,

        @Nullable External external,
        @Nullable String name,

        @JsonPropertyDescription("How many servers to run in modes sentinel and redlock: 3 (the default) or 5.")
        @Nullable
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

    public enum Mode {
        @JsonProperty("standalone")
        STANDALONE,
        @JsonProperty("sentinel")
        SENTINEL,
        @JsonProperty("redlock")
        REDLOCK,
        @JsonProperty("cluster")
        CLUSTER
    }

    public RedisSpec {
        mode = requireNonNullElse(mode, Mode.STANDALONE);
    }

    public static RedisSpec of(Mode mode, @Nullable External external) {
        return new RedisSpec(mode, external, null, null, null, null, null, null, null, null, null, null);
    }
}
