/** Small values with optimistic and lease-guarded writes. */
@NullMarked
package dev.leasehold.locks.values;

import org.jspecify.annotations.NullMarked;
