/** The fault run: callers work through real sidecars while a nemesis breaks things, and the history is judged after. */
@NullMarked
package dev.leasehold.faults;

import org.jspecify.annotations.NullMarked;
