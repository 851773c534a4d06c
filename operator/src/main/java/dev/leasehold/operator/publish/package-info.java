/** How a lock's settings and credentials reach its sidecars. */
@NullMarked
package dev.leasehold.operator.publish;

import org.jspecify.annotations.NullMarked;
