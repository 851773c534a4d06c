package dev.leasehold.locks.engine;

import dev.leasehold.locks.claims.Mark;
import dev.leasehold.locks.loop.Alarm;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All granted claims of a lock, and what happens to them together: renewal, loss, restoring, and marks. */
final class Holds {
    private static final Logger LOG = LoggerFactory.getLogger(Holds.class);
    private static final Duration MARKS_INTERVAL = Duration.ofMillis(500);
    private static final Duration LONGEST_DOUBT = Duration.ofSeconds(2);
    private static final int LOSSES_LOGGED_PER_RENEWAL = 20;

    final Set<Lease> watched = new LinkedHashSet<>();
    private final Lock lock;
    private final Set<Hold> all = new LinkedHashSet<>();
    private final List<Runnable> inDoubt = new ArrayList<>();
    private final Alarm marksDue;
    private final Alarm doubtEnds;
    private boolean readingMarks;
    private int lossesLogged;

    Holds(Lock lock) {
        this.lock = lock;
        this.marksDue = new Alarm(lock.loop, this::readMarks);
        this.doubtEnds = new Alarm(lock.loop, this::endDoubt);
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    List<Hold> all() {
        return List.copyOf(all);
    }

    void add(Hold hold) {
        all.add(hold);
        marksDue.within(MARKS_INTERVAL);
    }

    void remove(Hold hold) {
        all.remove(hold);
    }

    void noteEnding(Lease lease, Ending how) {
        watched.remove(lease);
        lock.tally().held.decrementAndGet();
        lock.tally().count(how);
        if (how.lost() && lossesLogged++ < LOSSES_LOGGED_PER_RENEWAL) {
            String key = lease.key().replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
            LOG.warn("lock {}, key \"{}\", token {}: lost, as {}", lock.name(), key, lease.token(), how.explanation());
        }
    }

    void loseAll(Ending how) {
        all().forEach(hold -> hold.lose(how));
        endDoubt();
    }

    void renewed() {
        lossesLogged = 0;
        List.copyOf(watched).forEach(Lease::announceRenewal);
        endDoubt();
        if (all.isEmpty()) {
            // Keeps the pump's connection in use, so that nothing on the way closes it for being idle.
            readMarks();
        }
    }

    /** Runs a task now, or if leases are in doubt, once a renewal has had the chance to settle it. */
    void whenSure(Runnable task) {
        if (lock.watchdog.deadline().remainingNanos() > 0 || all.isEmpty()) {
            task.run();
        } else {
            inDoubt.add(task);
            doubtEnds.within(LONGEST_DOUBT);
            lock.watchdog.renewNow();
        }
    }

    private void endDoubt() {
        doubtEnds.cancel();
        List<Runnable> tasks = List.copyOf(inDoubt);
        inDoubt.clear();
        tasks.forEach(Runnable::run);
    }

    /** Puts the claims of live leases into a new session. {@code done} never runs if that session ends first. */
    void restore(Runnable done) {
        for (Hold hold : all()) {
            lock.pump.insist(session -> hold.live() ? new Operation.Put(hold.claim.in(session)) : null, _ -> {});
        }
        if (all.isEmpty()) {
            done.run();
        } else {
            // Steps succeed in order, so this one's success is that of all.
            lock.pump.insist(_ -> new Operation.Peek("", 1), _ -> done.run());
        }
    }

    private void readMarks() {
        if (!all.isEmpty()) {
            marksDue.within(MARKS_INTERVAL);
        }
        if (!readingMarks && lock.watchdog.settled()) {
            readingMarks = true;
            lock.pump.ask(_ -> new Operation.ReadRecord(Mark.RECORD), this::obey, () -> readingMarks = false);
        }
    }

    private void obey(Result marks) {
        readingMarks = false;
        for (var record : ((Result.Records) marks).records()) {
            for (Mark mark : Mark.decode(record.value())) {
                Hold hold = lock.queues.hold(mark.key(), mark.token());
                if (hold != null) {
                    hold.lose(mark.holderDead() ? Ending.HOLDER_DEAD : Ending.REVOKED);
                }
            }
        }
    }
}
