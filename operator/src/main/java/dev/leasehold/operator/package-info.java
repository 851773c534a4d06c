/** Starts the operator and wires its parts. Nothing here is in the path of a lock. */
@NullMarked
package dev.leasehold.operator;

import org.jspecify.annotations.NullMarked;
