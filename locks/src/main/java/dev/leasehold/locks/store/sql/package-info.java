/**
 * The store on PostgreSQL, MySQL and MariaDB.
 *
 * <p>Each transaction travels as one message, so the server never holds a row lock while it waits for a sidecar's next
 * statement. Its conditions are therefore in the SQL. All changes to a lock but renewals first take the lock's row in
 * {@code leasehold_locks}, so they happen one after another and tokens commit in order.
 */
@NullMarked
package dev.leasehold.locks.store.sql;

import org.jspecify.annotations.NullMarked;
