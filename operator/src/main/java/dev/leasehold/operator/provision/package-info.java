/** The Redis and ZooKeeper servers that the operator runs. */
@NullMarked
package dev.leasehold.operator.provision;

import org.jspecify.annotations.NullMarked;
