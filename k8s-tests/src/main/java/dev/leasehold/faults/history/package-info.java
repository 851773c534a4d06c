/** What callers saw and what the nemesis did, on one clock. */
@NullMarked
package dev.leasehold.faults.history;

import org.jspecify.annotations.NullMarked;
