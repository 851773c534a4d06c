/** The DistributedLock resource, and how its manifests become the engine's settings. */
@NullMarked
package dev.leasehold.crds;

import org.jspecify.annotations.NullMarked;
