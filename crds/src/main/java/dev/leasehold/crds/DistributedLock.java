package dev.leasehold.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.leasehold.crds.spec.LockSpec;
import dev.leasehold.crds.status.LockStatus;
import dev.leasehold.locks.settings.LockName;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** The resource, for a Kubernetes client. This is the only class of the module that needs fabric8. */
@Group(Manifests.GROUP)
@Version(Manifests.VERSION)
@ShortNames("dlock")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "metadata.name must have at most 63 characters, because it becomes part of a label")
@AdditionalPrinterColumn(name = "Backend", jsonPath = ".status.backend")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Holder", jsonPath = ".status.holder")
@AdditionalPrinterColumn(name = "Held for", jsonPath = ".status.heldSince", type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Waiters", jsonPath = ".status.waiters", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason", priority = 1)
@AdditionalPrinterColumn(name = "Last run", jsonPath = ".status.lastRun.state", priority = 1)
@AdditionalPrinterColumn(name = "Next run", jsonPath = ".status.nextRun", priority = 1)
public final class DistributedLock extends CustomResource<LockSpec, LockStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;

    @Override
    @JsonPropertyDescription("The backend and the policy. An empty spec gives a mutex on a provisioned Redis.")
    @Default("{}")
    public LockSpec getSpec() {
        return requireNonNullElse(super.getSpec(), LockSpec.EMPTY);
    }

    @Override
    @JsonPropertyDescription("Whether the lock works, and who holds it.")
    public @Nullable LockStatus getStatus() {
        return super.getStatus();
    }

    public LockName lockName() {
        return new LockName(getMetadata().getNamespace(), getMetadata().getName());
    }
}
