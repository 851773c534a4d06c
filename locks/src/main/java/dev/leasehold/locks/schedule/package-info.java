/** Runs a job in one pod, at most once a tick. */
@NullMarked
package dev.leasehold.locks.schedule;

import org.jspecify.annotations.NullMarked;
