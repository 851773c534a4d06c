/** The locks that this sidecar serves, kept in step with their manifests. */
@NullMarked
package dev.leasehold.sidecar.served;

import org.jspecify.annotations.NullMarked;
