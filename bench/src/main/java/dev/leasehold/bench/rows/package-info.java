/** What is measured. */
@NullMarked
package dev.leasehold.bench.rows;

import org.jspecify.annotations.NullMarked;
