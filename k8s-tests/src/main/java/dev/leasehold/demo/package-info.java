/** The demos: three workers, one job, and a takeover. */
@NullMarked
package dev.leasehold.demo;

import org.jspecify.annotations.NullMarked;
