/** One leader among the pods. */
@NullMarked
package dev.leasehold.locks.election;

import org.jspecify.annotations.NullMarked;
