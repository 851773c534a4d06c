/** The one thread that owns the engine's state, its clocks, and the threads that block for it. */
@NullMarked
package dev.leasehold.locks.loop;

import org.jspecify.annotations.NullMarked;
