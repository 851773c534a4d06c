/** The sidecar's start and end. */
@NullMarked
package dev.leasehold.sidecar;

import org.jspecify.annotations.NullMarked;
