/** Reconciles one DistributedLock. */
@NullMarked
package dev.leasehold.operator.lock;

import org.jspecify.annotations.NullMarked;
