/** What a sidecar needs to resume its plain leases after a crash. */
@NullMarked
package dev.leasehold.locks.journal;

import org.jspecify.annotations.NullMarked;
