/** Judges a history. A rule reports only what is certain, however late an answer was read. */
@NullMarked
package dev.leasehold.faults.check;

import org.jspecify.annotations.NullMarked;
