package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.settings.Access.Address;
import dev.leasehold.locks.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes of a Redlock in parallel, and waits for those that are slow or down only when it cannot do without. */
final class Quorum {
    static final Executor THREADS = Thread::startVirtualThread;

    private static final Duration LEAST_GRACE = Duration.ofMillis(250);

    private static final class Node {
        final Address address;
        final AtomicBoolean probing = new AtomicBoolean();
        volatile boolean slow;
        volatile @Nullable StoreException outage;

        Node(Address address) {
            this.address = address;
        }
    }

    private final List<Node> nodes;

    /** How long the others may take once a majority has answered. A node costs this once, and is then known as slow. */
    private final Duration grace;

    Quorum(List<Address> addresses, Duration timeout) {
        grace = Duration.ofNanos(Math.max(LEAST_GRACE.toNanos(), timeout.toNanos() / 8));
        nodes = addresses.stream().map(Node::new).toList();
    }

    int size() {
        return nodes.size();
    }

    /** Waits for every node that is well, not just for a majority. */
    static <T> Predicate<Tally<T>> everyNode() {
        return _ -> false;
    }

    static <T> Predicate<Tally<T>> anyMajority() {
        return _ -> true;
    }

    /** A random pause that grows with the attempts, so that rivals who split the nodes do not meet again. */
    static void backOff(int attempts) {
        long longest = Duration.ofMillis(1L << Math.min(attempts, 5)).toNanos();
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(longest));
    }

    /** Makes a call on this thread, and notes how the node fares. */
    <T> T call(int index, Supplier<T> call) {
        Node node = nodes.get(index);
        try {
            T answer = call.get();
            node.slow = false;
            node.outage = null;
            return answer;
        } catch (StoreException failure) {
            if (failure.reason() == StoreException.Reason.UNREACHABLE) {
                node.slow = true;
                node.outage = failure;
            }
            throw failure;
        }
    }

    /** Starts a call. A node that is down gets one at a time, so that calls do not pile up on a hung one. */
    <T> CompletableFuture<T> start(int index, Supplier<T> call) {
        Node node = nodes.get(index);
        StoreException outage = node.outage;
        if (outage == null) {
            return CompletableFuture.supplyAsync(() -> call(index, call), THREADS);
        }
        if (!node.probing.compareAndSet(false, true)) {
            return CompletableFuture.failedFuture(outage);
        }
        return CompletableFuture.supplyAsync(() -> call(index, call), THREADS)
                .whenComplete((_, _) -> node.probing.set(false));
    }

    <T> List<CompletableFuture<T>> onEach(IntFunction<CompletableFuture<T>> call) {
        return IntStream.range(0, size()).mapToObj(call).toList();
    }

    /**
     * Waits until a majority has voted or cannot, and then for the nodes that are well until {@code enough} holds.
     *
     * @param calls one for each node
     */
    <T> Tally<T> await(
            List<CompletableFuture<T>> calls, Predicate<T> votes, Predicate<Tally<T>> enough, Deadline deadline) {
        var news = new Semaphore(0);
        for (CompletableFuture<T> call : calls) {
            var _ = call.whenComplete((_, _) -> news.release());
        }
        Deadline patience = deadline;
        boolean inGrace = false;
        while (true) {
            // Read first, so that an answer which the tally misses is still waited for.
            boolean onlySlowOnes = unanswered(calls).stream().allMatch(node -> node.slow);
            Tally<T> tally = count(calls, votes);
            if (tally.pending() == 0 || (tally.carried() && enough.test(tally))) {
                return tally;
            }
            if (tally.settles(tally.votes().size())) {
                if (onlySlowOnes) {
                    return tally;
                }
                if (!inGrace && grace.toNanos() < deadline.nanosLeft()) {
                    patience = Deadline.after(grace);
                }
                inGrace = true;
            }
            if (patience.passed()) {
                unanswered(calls).forEach(node -> node.slow = true);
                return withSilences(tally, calls);
            }
            try {
                var _ = news.tryAcquire(patience.nanosLeft(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return tally;
            }
        }
    }

    private List<Node> unanswered(List<? extends CompletableFuture<?>> calls) {
        return IntStream.range(0, size())
                .filter(node -> !calls.get(node).isDone())
                .mapToObj(nodes::get)
                .toList();
    }

    private <T> Tally<T> withSilences(Tally<T> tally, List<CompletableFuture<T>> calls) {
        List<Throwable> failures = new ArrayList<>(tally.failures());
        unanswered(calls)
                .forEach(node -> failures.add(new StoreException(
                        StoreException.Reason.UNREACHABLE, "Redis at " + node.address + " gave no answer in time")));
        return new Tally<>(size(), tally.answers(), tally.votes(), failures);
    }

    private <T> Tally<T> count(List<CompletableFuture<T>> calls, Predicate<T> votes) {
        var tally = new Tally<T>(size(), new HashMap<>(), new HashMap<>(), new ArrayList<>());
        for (int node = 0; node < size(); node++) {
            CompletableFuture<T> call = calls.get(node);
            switch (call.state()) {
                case SUCCESS -> {
                    tally.answers().put(node, call.resultNow());
                    if (votes.test(call.resultNow())) {
                        tally.votes().put(node, call.resultNow());
                    }
                }
                case FAILED -> tally.failures().add(call.exceptionNow());
                case RUNNING, CANCELLED -> {}
            }
        }
        return tally;
    }
}
