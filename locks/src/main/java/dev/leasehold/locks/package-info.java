/** The lock engine and its stores. It knows nothing of HTTP, Quarkus or Kubernetes. */
@NullMarked
package dev.leasehold.locks;

import org.jspecify.annotations.NullMarked;
