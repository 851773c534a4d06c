/** Calls to the application in this pod. */
@NullMarked
package dev.leasehold.sidecar.application;

import org.jspecify.annotations.NullMarked;
