/** How the operator reads and writes the cluster. */
@NullMarked
package dev.leasehold.operator.kube;

import org.jspecify.annotations.NullMarked;
