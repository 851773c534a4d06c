/** The admission webhook and its certificate. */
@NullMarked
package dev.leasehold.operator.webhook;

import org.jspecify.annotations.NullMarked;
