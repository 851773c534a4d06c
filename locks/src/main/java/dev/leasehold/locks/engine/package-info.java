/** Acquiring, holding and releasing, written once for every store. */
@NullMarked
package dev.leasehold.locks.engine;

import org.jspecify.annotations.NullMarked;
