/** Frees the leases of containers that the kubelet reports dead. */
@NullMarked
package dev.leasehold.operator.ended;

import org.jspecify.annotations.NullMarked;
