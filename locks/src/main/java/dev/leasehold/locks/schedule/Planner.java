package dev.leasehold.locks.schedule;

import dev.leasehold.locks.settings.ScheduleSettings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a schedule does next. It takes a run that is still recorded as running to be interrupted, so a plan other
 * than waiting counts only when it was made under the lock.
 *
 * @param ledger null before the first run, or after the backend lost it
 * @param request the id of the latest run-now request, or empty
 * @param epochBegan the ledger may have lost what happened before this
 * @param knownSpent the latest tick that this sidecar has ever seen spent
 * @param otherPods whether the lock has another session
 */
record Planner(
        ScheduleSettings settings,
        Duration minHold,
        @Nullable Ledger ledger,
        String request,
        Instant epochBegan,
        Instant knownSpent,
        String pod,
        boolean otherPods,
        Instant now) {
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(1);
    private static final Duration LEFT_TO_OTHERS = Duration.ofSeconds(3);
    private static final int MOST_TICKS_COUNTED = 10_000;

    sealed interface Plan {
        record Wait(Instant until) implements Plan {}

        /** Write this, and call nobody. */
        record Note(Supplier<Ledger> ledger) implements Plan {}

        /** Write this, then call the application. */
        record Start(Supplier<Ledger> ledger) implements Plan {}
    }

    Plan plan() {
        if (ledger != null && ledger.last().state() == Run.State.RUNNING) {
            Run last = ledger.last();
            Run interrupted = last.ended(Run.State.INTERRUPTED, "its pod died or lost the lock", now);
            Ledger noted = ledger.with(interrupted, last.started().isAfter(epochBegan));
            return new Plan.Note(() -> noted);
        }
        if (ledger != null && ledger.last().attempt() > 0) {
            Instant free = ledger.last().started().plus(minHold);
            if (minHold.isPositive() && free.isAfter(now)) {
                return new Plan.Wait(free);
            }
        }
        if (!request.isEmpty() && !request.equals(served())) {
            // Ticks are whole seconds. This one is not, so that no application takes it for a repeat.
            Instant tick = now.toEpochMilli() % 1000 == 0 ? now.plusMillis(1) : now;
            Instant spent = ledger == null && epochBegan.isAfter(now) ? later(now, knownSpent) : spent();
            return new Plan.Start(() -> new Ledger(spent, missedSoFar(), request, running(tick, 1), true));
        }
        if (settings.suspend()) {
            return new Plan.Wait(Instant.MAX);
        }
        Optional<Instant> due = settings.timetable().latest(spent(), now);
        return due.isPresent() ? planTick(due.get()) : planRetry();
    }

    private Plan planTick(Instant tick) {
        if (!tick.isAfter(epochBegan)) {
            return missed(tick, "it was due before the backend restarted or failed over, and may have run");
        }
        if (now.truncatedTo(ChronoUnit.SECONDS).isAfter(tick.plus(settings.startingDeadline()))) {
            return missed(tick, "no pod could start it within startingDeadline");
        }
        return new Plan.Start(
                () -> new Ledger(tick, missedSoFar() + ticksBefore(tick), served(), running(tick, 1), true));
    }

    private Plan missed(Instant tick, String why) {
        Run run = new Run(tick, 0, "", Run.State.MISSED, why, now, now);
        return new Plan.Note(() -> new Ledger(tick, missedSoFar() + ticksBefore(tick) + 1, served(), run, false));
    }

    private Plan planRetry() {
        Instant nextTick = settings.timetable().after(later(spent(), now));
        Ledger current = ledger;
        if (current == null || !current.retryable()) {
            return new Plan.Wait(nextTick);
        }
        Run last = current.last();
        Instant finished = last.finished();
        if (last.state() == Run.State.SUCCEEDED
                || last.attempt() > settings.retries()
                || finished == null
                || !finished.isAfter(epochBegan)) {
            return new Plan.Wait(nextTick);
        }
        long backoff = Math.min(1L << Math.min(last.attempt() - 1, 10), LONGEST_BACKOFF.toSeconds());
        Instant retry = finished.plusSeconds(backoff)
                .plus(otherPods && last.pod().equals(pod) ? LEFT_TO_OTHERS : Duration.ZERO);
        if (retry.isAfter(now)) {
            return new Plan.Wait(retry.isBefore(nextTick) ? retry : nextTick);
        }
        return new Plan.Start(() -> current.with(running(last.tick(), last.attempt() + 1), true));
    }

    private Run running(Instant tick, int attempt) {
        return new Run(tick, attempt, pod, Run.State.RUNNING, "", now, null);
    }

    private Instant spent() {
        return later(ledger == null ? epochBegan : ledger.spentUpTo(), knownSpent);
    }

    private long ticksBefore(Instant tick) {
        Timetable timetable = settings.timetable();
        return Stream.iterate(timetable.after(spent()), each -> each.isBefore(tick), timetable::after)
                .limit(MOST_TICKS_COUNTED)
                .count();
    }

    private long missedSoFar() {
        return ledger == null ? 0 : ledger.missedTicks();
    }

    private String served() {
        return ledger == null ? "" : ledger.request();
    }

    static Instant later(Instant a, Instant b) {
        return a.isAfter(b) ? a : b;
    }
}
