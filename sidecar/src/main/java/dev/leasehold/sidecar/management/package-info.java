/** Health and metrics. */
@NullMarked
package dev.leasehold.sidecar.management;

import org.jspecify.annotations.NullMarked;
