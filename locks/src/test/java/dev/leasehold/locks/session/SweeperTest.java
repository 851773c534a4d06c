package dev.leasehold.locks.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.store.Stamp;
import dev.leasehold.locks.store.Survey;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The epoch began, and its one session was last renewed, when both clocks read zero. */
class SweeperTest {
    private static final Duration TTL = Duration.ofSeconds(15);
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final Sweeper sweeper = new Sweeper(TTL);

    @Test
    void oneClockThatJumpedMakesNoSessionLookDead() {
        observe("pulse", 0, HOUR, 0);
        assertThat(sweeper.sessions()).singleElement().matches(watch -> !watch.looksDead());
        assertThat(deadAfter()).isEqualTo(TTL);
        assertThat(sweeper.quiet().until()).isEqualTo(TTL.toNanos());
    }

    @Test
    void bothClocksTogetherShortenNeitherASessionNorTheQuietPeriod() {
        observe("pulse", 0, HOUR, HOUR);
        assertThat(sweeper.sessions()).singleElement().matches(Sweeper.Watch::looksDead);
        assertThat(deadAfter()).isEqualTo(TTL);
        assertThat(sweeper.quiet().until()).isEqualTo(TTL.toNanos());
        observe("renewed", 5, HOUR, HOUR);
        assertThat(deadAfter()).isEqualTo(TTL.plusSeconds(5));
    }

    @Test
    void afterTheFirstSurveyOnlyTheMonotonicClockCounts() {
        observe("pulse", 0, 0, 0);
        observe("pulse", 1, HOUR, HOUR);
        assertThat(deadAfter()).isEqualTo(TTL);
    }

    private void observe(String pulse, long second, long storeMillis, long wallMillis) {
        Stamp zero = new Stamp(0, 0);
        var session = new Survey.Session("id", new Presence("pod", "", TTL).encode(), pulse, zero);
        sweeper.observe(
                "epoch",
                new Survey(storeMillis, zero, List.of(session)),
                Duration.ofSeconds(second).toNanos(),
                wallMillis);
    }

    private Duration deadAfter() {
        return Duration.ofNanos(sweeper.sessions().iterator().next().deadAt());
    }
}
