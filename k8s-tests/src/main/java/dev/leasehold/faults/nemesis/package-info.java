/** The servers and pods of a trial, and all that can be done to them. */
@NullMarked
package dev.leasehold.faults.nemesis;

import org.jspecify.annotations.NullMarked;
