/** What the operator reports. Times are RFC 3339 text. */
@NullMarked
package dev.leasehold.crds.status;

import org.jspecify.annotations.NullMarked;
