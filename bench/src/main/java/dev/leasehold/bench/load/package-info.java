/** Callers that make load, and the checks that they keep each other out. */
@NullMarked
package dev.leasehold.bench.load;

import org.jspecify.annotations.NullMarked;
