package dev.leasehold.locks.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuietPeriodTest {
    private static final long TTL = 1_000;

    private final QuietPeriod quiet = new QuietPeriod(Duration.ofNanos(TTL));

    @Test
    void itIsRecordedOncePerEpochAndOnlyWhenOver() {
        quiet.observe("first", 0);
        assertThat(quiet.needsRecord(TTL - 1)).isFalse();
        assertThat(quiet.needsRecord(TTL)).isTrue();
        quiet.markRecorded();
        assertThat(quiet.needsRecord(TTL)).isFalse();
        quiet.observe("second", TTL);
        assertThat(quiet.needsRecord(2 * TTL)).isTrue();
    }

    @Test
    void aNewcomerTakesAnothersWordForTheSameEpoch() {
        quiet.observe("epoch", 0);
        quiet.credit(recordOf("earlier", TTL), 0);
        assertThat(quiet.until()).isEqualTo(TTL);
        quiet.credit(recordOf("epoch", TTL), 7);
        assertThat(quiet.until()).isEqualTo(7);
        assertThat(quiet.needsRecord(7)).isFalse();
    }

    @Test
    void aShorterWatchCountsOnlyForItsLength() {
        quiet.observe("epoch", 0);
        quiet.credit(recordOf("epoch", 300), 0);
        assertThat(quiet.until()).isEqualTo(TTL - 300);
        assertThat(quiet.needsRecord(TTL - 300)).isTrue();
    }

    @Test
    void whoeverSawAnEpochReplacedWatchesTheNextItself() {
        quiet.observe("first", 0);
        quiet.observe("second", 5);
        quiet.credit(recordOf("second", TTL), 5);
        assertThat(quiet.until()).isEqualTo(5 + TTL);
    }

    private static Result recordOf(String epoch, long ttl) {
        QuietPeriod other = new QuietPeriod(Duration.ofNanos(ttl));
        other.observe(epoch, 0);
        return new Result.Records(List.of(new StoredRecord(QuietPeriod.RECORD, "", other.record(), 0)), 0, "");
    }
}
