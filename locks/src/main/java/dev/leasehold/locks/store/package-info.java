/** What the engine asks of a backend: storage calls, and no rule of granting. */
@NullMarked
package dev.leasehold.locks.store;

import org.jspecify.annotations.NullMarked;
