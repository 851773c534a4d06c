/** Callers. They record what they ask and hear, and judge nothing. */
@NullMarked
package dev.leasehold.faults.work;

import org.jspecify.annotations.NullMarked;
