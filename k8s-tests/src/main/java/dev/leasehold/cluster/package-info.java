/** The test cluster, as tests and the demo use it. This code runs under {@code k8s-tests/cluster exec}. */
@NullMarked
package dev.leasehold.cluster;

import org.jspecify.annotations.NullMarked;
