package dev.leasehold.locks.engine;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.TestBackends;
import dev.leasehold.locks.inspect.Inspector;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.testbed.BackendKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a subclass's tests with real engines on each selected backend, with a fresh lock for each test. */
@ParameterizedClass(name = "on {0}")
@MethodSource("dev.leasehold.testbed.BackendKind#selected")
@Execution(ExecutionMode.CONCURRENT)
abstract class EngineContract {
    static final Duration TTL = Duration.ofSeconds(3);

    @Parameter
    BackendKind kind;

    final LockName name = TestBackends.freshLock();
    final List<AutoCloseable> opened = new ArrayList<>();
    LeasePolicy policy = LeasePolicy.mutex(TTL);

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened.reversed()) {
            each.close();
        }
    }

    Pod pod(String podName) {
        return pod(podName, direct());
    }

    Pod pod(String podName, BackendSettings backend) {
        Pod pod = new Pod(podName, name, backend, policy);
        opened.add(pod);
        return pod;
    }

    Inspector inspector() {
        Backend backend = Backends.create(direct(), Duration.ofSeconds(10));
        opened.add(backend);
        return new Inspector(backend.store(name), policy);
    }

    void assumeQueues() {
        assumeTrue(kind != BackendKind.REDLOCK, "Redlock keeps no order");
    }

    static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }

    private BackendSettings direct() {
        return TestBackends.settings(kind, TestBackends.shared(kind));
    }
}
