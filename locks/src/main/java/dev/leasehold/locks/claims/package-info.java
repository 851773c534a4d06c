/** What claims say, and who among them holds a key. */
@NullMarked
package dev.leasehold.locks.claims;

import org.jspecify.annotations.NullMarked;
