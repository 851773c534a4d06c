package dev.leasehold.cluster;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Tests that run side by side on the test cluster. Each {@link Sandbox} parameter is a new namespace. A class that
 * disturbs the operator or the API server, or that times something, is also marked {@code @Isolated}, and its tests
 * then run one at a time.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Sandboxes.class)
@Execution(ExecutionMode.CONCURRENT)
public @interface ClusterTest {}
