package dev.leasehold.locks.store.redis;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.TestBackends;
import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.BackendSettings.RedisMode;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Link;
import dev.leasehold.testbed.redis.RedisDeployment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a fresh lock, and closes the servers and clients that it starts. */
abstract class RedisFixture {
    final LockName lock = TestBackends.freshLock();
    Duration timeout = Duration.ofSeconds(10);
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    static Access access(List<Integer> ports) {
        return new Access(addresses("127.0.0.1", ports), Access.DEFAULT_PREFIX, null, null);
    }

    static List<Access.Address> addresses(String host, List<Integer> ports) {
        return ports.stream().map(port -> new Access.Address(host, port)).toList();
    }

    static BackendSettings settings(RedisMode mode, Access access, Integer members) {
        return new BackendSettings.Redis(mode, access, mode == RedisMode.SENTINEL ? BackendKind.NAME : null, members);
    }

    static BackendSettings settings(RedisMode mode, List<Integer> ports) {
        return settings(mode, access(ports), null);
    }

    /** The lock, as a new pod reaches it. */
    Store store(BackendSettings settings) {
        return closing(Backends.create(settings, timeout)).store(lock);
    }

    Store store(RedisMode mode, List<Integer> ports) {
        return store(settings(mode, ports));
    }

    List<Link> linksTo(RedisDeployment deployment) {
        return deployment.ports().stream().map(port -> closing(new Link(port))).toList();
    }

    static List<Integer> ports(List<Link> links) {
        return links.stream().map(Link::port).toList();
    }

    String key(String suffix) {
        return Access.DEFAULT_PREFIX + ":{" + lock + "}:" + suffix;
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(60)).pollInSameThread().pollInterval(Duration.ofMillis(20));
    }

    /** Tries until the backend answers. */
    static <T> T eventually(Callable<T> call) {
        return patiently().ignoreException(StoreException.class).until(call, Objects::nonNull);
    }

    static void assertFails(ThrowingCallable call, StoreException.Reason reason, String... words) {
        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(call)
                .withMessageContainingAll(words)
                .extracting(StoreException::reason)
                .isEqualTo(reason);
    }

    static void assertVoid(ThrowingCallable call) {
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(call);
    }
}
