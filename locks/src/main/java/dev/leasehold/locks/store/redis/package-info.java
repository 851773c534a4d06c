/**
 * Stores on Redis and Valkey. {@link dev.leasehold.locks.store.redis.RedisStore} keeps a lock on one primary, which a
 * {@link dev.leasehold.locks.store.redis.Topology} finds. The classes named for Redlock keep it on a majority of
 * independent servers. Both run the Lua scripts among this package's resources.
 */
@NullMarked
package dev.leasehold.locks.store.redis;

import org.jspecify.annotations.NullMarked;
