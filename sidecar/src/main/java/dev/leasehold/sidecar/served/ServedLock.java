package dev.leasehold.sidecar.served;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.election.Election;
import dev.leasehold.locks.engine.Leases;
import dev.leasehold.locks.engine.Lock;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.schedule.Run;
import dev.leasehold.locks.schedule.Scheduler;
import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LockSettings;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.values.Values;
import dev.leasehold.sidecar.application.LocalApplication;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lock with its values, its schedule and its election. */
public final class ServedLock {
    private static final Logger LOG = LoggerFactory.getLogger(ServedLock.class);

    private final Lock lock;
    private final Values values;
    private final Scheduler scheduler;
    private final Election election;
    private final Map<Run.State, Long> runs = new ConcurrentHashMap<>();
    private final Supplier<Access.Credentials> latestCredentials = this::credentials;
    private final Supplier<String> latestAuthority = this::authority;
    private volatile LockSettings settings;

    ServedLock(Startup.Declared declared, Loop loop, Leases leases, LocalApplication application) {
        settings = declared.settings();
        Backend backend = Backends.create(
                withLatestSecrets(settings.backend()), settings.lease().renewalTimeout());
        lock = new Lock(
                settings.name(),
                settings.lease(),
                backend.store(settings.name()),
                declared.presence(),
                loop,
                leases,
                declared.journal());
        values = new Values(lock);
        scheduler = new Scheduler(lock, application, run -> runs.merge(run.state(), 1L, Long::sum));
        election = new Election(lock, application);
    }

    public Lock lock() {
        return lock;
    }

    public Values values() {
        return values;
    }

    public Election election() {
        return election;
    }

    /** How many runs this pod has recorded as ending so. Any thread may ask. */
    public long runs(Run.State state) {
        return runs.getOrDefault(state, 0L);
    }

    void start() {
        lock.start();
        configure();
    }

    /** Takes on a new policy and new secrets. Moving to another store or ttl under running holders would be unsafe. */
    void edit(LockSettings edited) {
        if (!edited.name().equals(settings.name())
                || !edited.lease().ttl().equals(settings.lease().ttl())
                || !withLatestSecrets(edited.backend()).equals(withLatestSecrets(settings.backend()))) {
            LOG.error(
                    "lock {}: the edit is not used, because the backend and ttl cannot change under a running sidecar;"
                            + " stop all sidecars of this lock, then start them again",
                    lock.name());
            return;
        }
        settings = edited;
        lock.setPolicy(edited.lease());
        configure();
        LOG.info("lock {}: settings reloaded", lock.name());
    }

    void stop(Runnable done) {
        scheduler.configure(null);
        election.stop(() -> lock.stop(done));
    }

    private void configure() {
        scheduler.configure(settings.schedule());
        election.configure(settings.leader());
    }

    private Access.Credentials credentials() {
        return Objects.requireNonNull(settings.backend().access().credentials()).get();
    }

    private String authority() {
        Access.Tls tls = Objects.requireNonNull(settings.backend().access().tls());
        return Objects.requireNonNull(tls.caPem()).get();
    }

    /** Two backends that differ only in their secrets come out equal. */
    private BackendSettings withLatestSecrets(BackendSettings backend) {
        Access access = backend.access();
        Access.Tls tls = access.tls();
        return backend.with(new Access(
                access.addresses(),
                access.prefix(),
                access.credentials() == null ? null : latestCredentials,
                tls == null || tls.caPem() == null ? tls : new Access.Tls(latestAuthority)));
    }
}
