/**
 * What a user asks for. These are plain records: the Kubernetes annotations shape the CRD, and the JVM skips them where
 * their classes are absent. Each constructor fills in the same defaults as the API server does.
 */
@NullMarked
package dev.leasehold.crds.spec;

import org.jspecify.annotations.NullMarked;
