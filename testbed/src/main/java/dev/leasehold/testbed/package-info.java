/** Real servers on loopback, and faults to put them through. */
@NullMarked
package dev.leasehold.testbed;

import org.jspecify.annotations.NullMarked;
