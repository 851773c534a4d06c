/** The command that runs the benchmarks, and its settings. */
@NullMarked
package dev.leasehold.bench;

import org.jspecify.annotations.NullMarked;
