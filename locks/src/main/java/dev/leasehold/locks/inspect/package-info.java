/** A lock as seen from outside its sidecars. */
@NullMarked
package dev.leasehold.locks.inspect;

import org.jspecify.annotations.NullMarked;
