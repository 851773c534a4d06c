package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A backend that the operator runs unless it is external. The annotations here describe both implementations. */
public interface Provisionable {
    /** CEL rules and messages that hold for every such backend. */
    String ONE_WAY = "!has(self.external) || ![has(self.name), has(self.replicas), has(self.image),"
            + " has(self.resources), has(self.storage), has(self.nodeSelector), has(self.tolerations),"
            + " has(self.affinity), has(self.topologySpreadConstraints), has(self.priorityClassName)]"
            + ".exists(given, given)";

    String ONE_WAY_MESSAGE =
            "name, replicas, image, resources, storage and the scheduling fields do not apply to an external backend";
    String SAME_SERVERS = "has(self.external) == has(oldSelf.external)"
            + " && (has(self.name) ? self.name : '') == (has(oldSelf.name) ? oldSelf.name : '')";
    String SAME_SERVERS_MESSAGE = "name, and whether the backend is external," + Syntax.FIXED;

    @JsonPropertyDescription("Servers that you run yourself.")
    @Nullable
    External external();

    @JsonPropertyDescription("Locks of a namespace share one backend of each kind, mode and name.")
    @io.fabric8.generator.annotation.Pattern(Syntax.DNS_LABEL)
    @Size(max = 30)
    @Nullable
    String name();

    @Nullable
    Integer replicas();

    @JsonPropertyDescription("Replaces the servers' image. Its programs must be where the public image has them.")
    @Size(min = 1, max = 512)
    @Nullable
    String image();

    @JsonPropertyDescription("Replaces the requests and limits of each server.")
    @Nullable
    JsonNode resources();

    @JsonPropertyDescription("The volume of each server. It applies when the backend is first created.")
    @Nullable
    Storage storage();

    @JsonPropertyDescription("As in a pod.")
    @Nullable
    Map<String, String> nodeSelector();

    @JsonPropertyDescription("As in a pod.")
    @Nullable
    JsonNode tolerations();

    @JsonPropertyDescription("As in a pod. It replaces the default, which prefers a different node for each server.")
    @Nullable
    JsonNode affinity();

    @JsonPropertyDescription("As in a pod.")
    @Nullable
    JsonNode topologySpreadConstraints();

    @JsonPropertyDescription("As in a pod.")
    @Nullable
    String priorityClassName();

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Storage(
            @JsonPropertyDescription("The size of the volume; by default 1Gi for Redis and 8Gi for ZooKeeper.")
            @Size(max = 32)
            @ValidationRule(
                    value = "isQuantity(self) && quantity(self).isGreaterThan(quantity('0'))",
                    message = "size must be a quantity such as 1Gi")
            @Nullable
            String size,

            @JsonPropertyDescription("The cluster's default class, if not given.") @Nullable
            String storageClassName) {}
}
