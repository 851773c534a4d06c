package dev.leasehold.locks.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.claims.Listing;
import dev.leasehold.locks.journal.Journal;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.loop.SystemLoop;
import dev.leasehold.locks.session.Presence;
import dev.leasehold.locks.session.Unavailable;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.testbed.Conditions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One sidecar's engine on a real backend, with blocking calls. Closing it is a crash: it tells nobody. */
public final class Pod implements AutoCloseable {
    public static final Duration LONG_WAIT = Duration.ofSeconds(60);
    static final int LIMIT = 1_000;

    public final Lock lock;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());
    private final Loop loop = new SystemLoop(thread);
    private final Backend backend;

    public Pod(String name, LockName lockName, BackendSettings settings, LeasePolicy policy) {
        backend = Backends.create(settings, policy.renewalTimeout());
        Presence presence = new Presence(name, "uid-" + name, policy.ttl());
        lock = new Lock(
                lockName, policy, backend.store(lockName), presence, loop, new Leases(loop, LIMIT), Journal.none());
        loop.execute(lock::start);
    }

    public static Request request(String key, Duration patience) {
        return Request.exclusive(key, Request.Kind.PLAIN, patience, "");
    }

    public static Lease granted(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Granted.class);
        return ((Outcome.Granted) outcome).lease();
    }

    public CompletableFuture<Outcome> ask(Request request) {
        return call(answer -> lock.acquire(request, answer));
    }

    public CompletableFuture<Outcome> queueFor(String key) {
        return ask(request(key, LONG_WAIT));
    }

    /** Does not wait. */
    public Outcome tryFor(String key) {
        return ask(request(key, Duration.ZERO)).join();
    }

    /** Waits, through the quiet period too. */
    public Lease acquire(String key) {
        return granted(queueFor(key).join());
    }

    /** Gives how the lease ended. */
    public Ending release(Lease lease) {
        return this.<Ending>call(done -> lease.release(() -> done.accept(lease.ending())))
                .join();
    }

    /** For how many milliseconds it vouches; 0 if it does not. */
    public long vouch(Lease lease) {
        return onLoop(lease::vouch);
    }

    /** Null while it is held. */
    public Ending ending(Lease lease) {
        return onLoop(lease::ending);
    }

    /** Null while it can grant. */
    public Unavailable unavailable() {
        return onLoop(lock::unavailable);
    }

    public Pod awaitOpen() {
        Conditions.await(lock.pod() + " to be able to grant", () -> unavailable() == null);
        return this;
    }

    /** Waits until this many renewals have been confirmed for the lease. */
    public void awaitRenewals(Lease lease, int count) {
        this.<Boolean>call(done -> lease.watch(new Lease.Watcher() {
                    int left = count;

                    @Override
                    public void renewed() {
                        if (--left == 0) {
                            done.accept(true);
                        }
                    }

                    @Override
                    public void ended(Ending how) {
                        done.accept(false);
                    }
                }))
                .join();
    }

    /** Lists one key, or all if it is null. Gives null if the backend is down. */
    public Listing list(String key) {
        return this.<Listing>call(done -> lock.list(key, 1000, done, _ -> done.accept(null)))
                .join();
    }

    public void awaitWaiters(String key, int count) {
        Conditions.await(count + " waiters", () -> {
            Listing listing = list(key);
            return listing != null && listing.waiters() == count;
        });
    }

    public <T> T onLoop(Supplier<T> task) {
        return this.<T>call(done -> done.accept(task.get())).join();
    }

    /** Starts a task on the loop, and gives what it passes to its callback. */
    public <T> CompletableFuture<T> call(Consumer<Consumer<T>> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        loop.execute(() -> task.accept(result::complete));
        return result.orTimeout(2 * LONG_WAIT.toSeconds(), TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
        backend.close();
    }
}
