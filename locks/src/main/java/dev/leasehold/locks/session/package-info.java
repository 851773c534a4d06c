/** A sidecar's presence in a store: renewal, the deadline, sweeping, and batched calls. */
@NullMarked
package dev.leasehold.locks.session;

import org.jspecify.annotations.NullMarked;
