/** What a lock is configured with, already validated and free of Kubernetes types. */
@NullMarked
package dev.leasehold.locks.settings;

import org.jspecify.annotations.NullMarked;
