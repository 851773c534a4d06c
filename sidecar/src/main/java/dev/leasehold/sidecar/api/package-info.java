/** The lock API on loopback. */
@NullMarked
package dev.leasehold.sidecar.api;

import org.jspecify.annotations.NullMarked;
