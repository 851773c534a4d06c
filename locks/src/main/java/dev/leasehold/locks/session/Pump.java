package dev.leasehold.locks.session;

import dev.leasehold.locks.loop.Alarm;
import dev.leasehold.locks.loop.Lane;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.Turn;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Sends steps in order, one batch at a time. What arrives during one round trip goes out in the next. */
public final class Pump {
    private static final int TYPICAL_CLAIM_BYTES = 256;

    /** About a round trip to a backend in another zone, so it blurs the order of arrival no more than a network does. */
    private static final Duration LINGER = Duration.ofMillis(2);

    private final Store store;
    private final Loop loop;
    private final Watchdog watchdog;
    private final LongSupplier numbers;
    private final Runnable changed;
    private final Lane lane;
    private final Deque<Step> queued = new ArrayDeque<>();
    private final List<Step> sent = new ArrayList<>();
    private final List<Step> lingering = new ArrayList<>();
    private final Alarm lingerEnds;
    private final Alarm batchDue;
    private boolean busy;

    /** After a failure, removals go alone. A full store may take them although it refuses what would share their batch. */
    private boolean persistentOnly;

    /** Turns take their numbers from {@code numbers}, which must only grow. */
    public Pump(LockName lock, Store store, Loop loop, Watchdog watchdog, LongSupplier numbers, Runnable changed) {
        this.store = store;
        this.loop = loop;
        this.watchdog = watchdog;
        this.numbers = numbers;
        this.changed = changed;
        this.lane = new Lane(loop, "pump-" + lock.name());
        this.lingerEnds = new Alarm(loop, this::hurry);
        this.batchDue = new Alarm(loop, this::resume);
    }

    public void submit(Step step) {
        Health health = watchdog.health();
        if (health.up() || (health.patient() && !step.persistent())) {
            queued.add(step);
            resume();
            return;
        }
        if (step.persistent() && watchdog.membership() != null) {
            queued.add(step);
        }
        step.failed();
    }

    /** Holds a step back for a moment, for others like it to gather. Until {@link #hurry}, later steps may overtake it. */
    public void submitSoon(Step step) {
        lingering.add(step);
        lingerEnds.within(LINGER);
    }

    public void hurry() {
        if (!lingering.isEmpty()) {
            lingerEnds.cancel();
            queued.addAll(lingering);
            lingering.clear();
            resume();
        }
    }

    /** The step goes with the next batch, but starts one only after a moment. */
    public void submitWithNext(Step step) {
        if (watchdog.health().up()) {
            queued.add(step);
            batchDue.within(LINGER);
        } else {
            submit(step);
        }
    }

    /** Sends one operation, made for the session of the moment, once. */
    public void ask(Function<String, Operation> operation, Consumer<Result> done, Runnable failed) {
        submit(new Asked(operation, done, failed, false));
    }

    /** Sends an operation until it succeeds or the session ends. It is skipped once the function gives null. */
    public void insist(Function<String, @Nullable Operation> operation, Consumer<Result> done) {
        submit(new Asked(operation, done, () -> {}, true));
    }

    private record Asked(
            Function<String, ? extends @Nullable Operation> maker,
            Consumer<Result> onDone,
            Runnable onFailure,
            boolean persistent)
            implements Step {
        @Override
        public @Nullable Operation operation(String session) {
            return maker.apply(session);
        }

        @Override
        public void done(Result result) {
            onDone.accept(result);
        }

        @Override
        public void failed() {
            onFailure.run();
        }
    }

    /** Acts on the backend's health: sends what waits, or fails it once patience is over. */
    public void resume() {
        Health health = watchdog.health();
        if (queued.isEmpty()) {
            return;
        }
        if (health.up() && !busy) {
            busy = true;
            // After the requests that the loop has already read, so that they share the batch.
            loop.execute(this::send);
        } else if (!health.up() && !health.patient()) {
            fail(false, true);
        }
    }

    /** The session is void: fails every step, also those in flight. */
    public void abandon() {
        fail(true, false);
    }

    private void send() {
        batchDue.cancel();
        Membership own = watchdog.membership();
        List<Operation> operations = own == null || !watchdog.health().up() ? List.of() : nextBatch(own.session());
        if (own == null || operations.isEmpty()) {
            busy = false;
            return;
        }
        Turn turn = new Turn(own.epoch(), own.session(), numbers.getAsLong());
        long start = loop.nanos();
        lane.call(() -> store.apply(turn, operations), this::answered, failure -> {
            if (!sent.isEmpty()) {
                persistentOnly = true;
                watchdog.callFailed(own, failure, start);
                fail(true, true);
            }
            busy = false;
            changed.run();
        });
    }

    private List<Operation> nextBatch(String session) {
        List<Operation> operations = new ArrayList<>();
        long bytes = 0;
        while (!queued.isEmpty() && operations.size() < Turn.MAX_OPERATIONS) {
            if (persistentOnly && !operations.isEmpty() && !queued.getFirst().persistent()) {
                break;
            }
            persistentOnly &= queued.getFirst().persistent();
            Operation operation = queued.getFirst().operation(session);
            if (operation == null) {
                queued.removeFirst();
                continue;
            }
            bytes += bytes(operation);
            if (bytes > Turn.MAX_VALUE_BYTES && !operations.isEmpty() && bytes(operation) > 0) {
                break;
            }
            operations.add(operation);
            sent.add(queued.removeFirst());
        }
        return operations;
    }

    private static long bytes(Operation operation) {
        return switch (operation) {
            case Operation.Add _, Operation.Remove _, Operation.Put _ -> 0;
            case Operation.WriteRecord write -> write.value() == null ? 0 : write.value().length;
            case Operation.ReadRecord _, Operation.ScanRecords _ -> Operation.WriteRecord.MAX_VALUE_BYTES;
            case Operation.Peek peek -> (long) peek.limit() * TYPICAL_CLAIM_BYTES;
            case Operation.ListClaims list -> (long) list.limit() * TYPICAL_CLAIM_BYTES;
        };
    }

    private void answered(List<Result> results) {
        // A step's callback may abandon the session, which fails the steps after it.
        List<Step> steps = List.copyOf(sent);
        Membership own = watchdog.membership();
        sent.clear();
        try {
            for (int i = 0; i < steps.size(); i++) {
                if (own != null && own.equals(watchdog.membership())) {
                    steps.get(i).done(results.get(i));
                } else {
                    steps.get(i).failed();
                }
            }
        } finally {
            busy = false;
            resume();
        }
    }

    private void fail(boolean inFlightToo, boolean keepPersistent) {
        List<Step> steps = new ArrayList<>();
        if (inFlightToo) {
            steps.addAll(sent);
            sent.clear();
        }
        steps.addAll(queued);
        queued.clear();
        steps.addAll(lingering);
        lingering.clear();
        if (keepPersistent) {
            steps.stream().filter(Step::persistent).forEach(queued::add);
        }
        steps.forEach(Step::failed);
    }
}
