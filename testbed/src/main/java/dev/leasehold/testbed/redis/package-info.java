/** Redis and Valkey, in each shape that locks can use. */
@NullMarked
package dev.leasehold.testbed.redis;

import org.jspecify.annotations.NullMarked;
