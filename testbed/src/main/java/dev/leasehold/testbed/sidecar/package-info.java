/** Real sidecar processes, and a client for them. */
@NullMarked
package dev.leasehold.testbed.sidecar;

import org.jspecify.annotations.NullMarked;
