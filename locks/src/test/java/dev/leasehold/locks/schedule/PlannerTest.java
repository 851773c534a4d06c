package dev.leasehold.locks.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.schedule.Planner.Plan;
import dev.leasehold.locks.schedule.Run.State;
import dev.leasehold.locks.settings.LocalEndpoint;
import dev.leasehold.locks.settings.ScheduleSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Ticks are due every 100 s, and may start up to 30 s late. */
class PlannerTest {
    private Ledger ledger;
    private String request = "";
    private long epochBegan = 50;
    private int retries;
    private boolean suspend;
    private Duration minHold = Duration.ZERO;

    @Test
    void aNewScheduleWaitsForItsFirstTick() {
        assertThat(plan(60)).isEqualTo(new Plan.Wait(at(100)));
        assertThat(started(100).last()).isEqualTo(new Run(at(100), 1, "a", State.RUNNING, "", at(100), null));
    }

    @Test
    void missedTicksCollapseIntoTheLatestAndAreCounted() {
        lastRun(State.SUCCEEDED, "a");
        assertThat(started(420))
                .extracting(Ledger::spentUpTo, Ledger::missedTicks)
                .containsExactly(at(400), 2L);
    }

    @Test
    void aTickPastItsStartingDeadlineIsMissed() {
        ledger = noted(131);
        assertThat(ledger.last().state()).isEqualTo(State.MISSED);
        assertThat(ledger.missedTicks()).isOne();
        assertThat(plan(132)).isEqualTo(new Plan.Wait(at(200)));
    }

    @Test
    void aTickFromBeforeTheEpochCountsAsSpent() {
        lastRun(State.SUCCEEDED, "a");
        epochBegan = 205;
        assertThat(noted(210).last()).extracting(Run::tick, Run::state).containsExactly(at(200), State.MISSED);
    }

    @Test
    void aRunWhosePodDiedIsInterruptedAndRetriedOnlyUnderRetries() {
        lastRun(State.RUNNING, "b");
        ledger = noted(110);
        assertThat(ledger.last().state()).isEqualTo(State.INTERRUPTED);
        assertThat(plan(120)).isEqualTo(new Plan.Wait(at(200)));
        retries = 1;
        ledger = started(120);
        assertThat(ledger.last()).extracting(Run::tick, Run::attempt).containsExactly(at(100), 2);
        ledger = noted(130);
        assertThat(plan(190)).isEqualTo(new Plan.Wait(at(200)));
    }

    @Test
    void aRunThatALostLedgerMayHaveRetriedIsNotRetried() {
        retries = 1;
        lastRun(State.RUNNING, "b");
        epochBegan = 105;
        ledger = noted(110);
        assertThat(plan(150)).isEqualTo(new Plan.Wait(at(200)));
    }

    @Test
    void thePodThatFailedLeavesTheRetryToOthersAtFirst() {
        retries = 1;
        lastRun(State.FAILED, "b");
        assertThat(plan(101)).isEqualTo(new Plan.Wait(at(102)));
        lastRun(State.FAILED, "a");
        assertThat(plan(102)).isEqualTo(new Plan.Wait(at(105)));
    }

    @Test
    void aSuspendedScheduleRunsOnlyOnRequestAndOnlyOnce() {
        suspend = true;
        assertThat(plan(100)).isInstanceOf(Plan.Wait.class);
        request = "now";
        ledger = started(100);
        assertThat(ledger.last().tick()).as("never the time of a tick").isEqualTo(at(100).plusMillis(1));
        ledger = ledger.with(ledger.last().ended(State.SUCCEEDED, "", at(101)), true);
        assertThat(plan(102)).isInstanceOf(Plan.Wait.class);
    }

    @Test
    void minHoldKeepsRunsApart() {
        minHold = Duration.ofSeconds(110);
        lastRun(State.SUCCEEDED, "a");
        assertThat(plan(200)).isEqualTo(new Plan.Wait(at(210)));
    }

    private void lastRun(State state, String pod) {
        Instant finished = state == State.RUNNING ? null : at(101);
        ledger = new Ledger(at(100), 0, "", new Run(at(100), 1, pod, state, "", at(100), finished), true);
    }

    private Ledger started(long now) {
        return ((Plan.Start) plan(now)).ledger().get();
    }

    private Ledger noted(long now) {
        return ((Plan.Note) plan(now)).ledger().get();
    }

    private Plan plan(long now) {
        var settings = new ScheduleSettings(
                Timetable.every(Duration.ofSeconds(100)),
                new LocalEndpoint(1, "/"),
                Map::of,
                Duration.ofSeconds(30),
                retries,
                suspend);
        return new Planner(settings, minHold, ledger, request, at(epochBegan), Instant.EPOCH, "a", true, at(now))
                .plan();
    }

    private static Instant at(long second) {
        return Instant.ofEpochSecond(second);
    }
}
