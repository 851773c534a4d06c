/** PostgreSQL, PgBouncer, MySQL and MariaDB. */
@NullMarked
package dev.leasehold.testbed.sql;

import org.jspecify.annotations.NullMarked;
