package dev.leasehold.operator.provision;

import dev.leasehold.crds.spec.BackendSpec;
import dev.leasehold.operator.kube.NotReady;
import org.jspecify.annotations.Nullable;

/**
 * A backend that the operator runs, as one of its locks finds it.
 *
 * @param external how clients reach it
 * @param trouble why it may not answer, or null if all its servers are ready
 * @param disagreement which of this lock's fields are not in force, and why; null if all are
 */
public record Provisioned(
        String name,
        BackendSpec external,
        @Nullable NotReady trouble,
        @Nullable String disagreement) {}
