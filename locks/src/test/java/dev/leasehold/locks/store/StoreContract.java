package dev.leasehold.locks.store;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.TestBackends;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.testbed.BackendKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a subclass's tests on each selected backend, with a fresh lock for each test. */
@ParameterizedClass(name = "on {0}")
@MethodSource("dev.leasehold.testbed.BackendKind#selected")
abstract class StoreContract {
    /** Texts that a careless store would confuse with each other, or with its own syntax. */
    static final List<String> ODD_TEXTS = List.of(
            "a", "A", "a ", " a", "a\0", "\0", "a\0b", "\u00e9", "e\u0301", "e", "a/b", "a/", "/", ".", "..", "a%2Fb",
            "%", "_", "*", "a:b", "a|b", "{a}", "'; --", "\"\\", "a\r\nb", "\t", "0", "00", "1e3", "锁", "🔒", "\uffff");

    /** The largest number that every store must keep exactly. */
    static final long LARGEST = (1L << 53) - 1;

    @Parameter
    BackendKind kind;

    final LockName lock = TestBackends.freshLock();
    private final List<Backend> backends = new ArrayList<>();
    Backend backend;
    Store store;

    @BeforeEach
    void connect() {
        backend = newBackend();
        store = backend.store(lock);
    }

    @AfterEach
    void disconnect() {
        backends.forEach(Backend::close);
    }

    /** The same lock, as another pod reaches it. */
    Store elsewhere() {
        return newBackend().store(lock);
    }

    boolean keepsOrder() {
        return kind != BackendKind.REDLOCK;
    }

    void assumeQueues() {
        assumeTrue(keepsOrder(), "Redlock keeps no order");
    }

    /** A token that no epoch begun from the clock has reached. */
    static long tokenOfTomorrow() {
        return (System.currentTimeMillis() + Duration.ofDays(1).toMillis()) * 1000;
    }

    String replaceEpoch() {
        return store.open("", tokenOfTomorrow(), StoreSession.TTL);
    }

    private Backend newBackend() {
        Backend made = Backends.create(TestBackends.settings(kind, TestBackends.shared(kind)), Duration.ofSeconds(10));
        backends.add(made);
        return made;
    }
}
