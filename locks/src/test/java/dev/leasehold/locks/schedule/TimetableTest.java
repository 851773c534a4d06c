package dev.leasehold.locks.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimetableTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** In 2027, Berlin skips from 02:00 to 03:00 on 28 March, and goes through 02:00 to 03:00 twice on 31 October. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a skipped time is due as the gap ends | 30 2 * * *   | 03-27T12:00+01:00 | 03-28T03:00+02:00 03-29T02:30+02:00
            a repeated time is due once           | 30 2 * * *   | 10-30T12:00+02:00 | 10-31T02:30+02:00 11-01T02:30+01:00
            also when asked in the second pass    | 30 2 * * *   | 10-31T02:10+01:00 | 11-01T02:30+01:00 11-02T02:30+01:00
            an hourly job runs in both passes     | 30 * * * *   | 10-31T02:00+02:00 | 10-31T02:30+02:00 10-31T02:30+01:00
            a nickname                            | @daily       | 01-01T12:00+01:00 | 01-02T00:00+01:00 01-03T00:00+01:00
            seconds come first                    | 15 0 4 * * * | 01-01T12:00+01:00 | 01-02T04:00:15+01:00 01-03T04:00:15+01:00
            either day field may match            | 0 0 13 * FRI | 01-09T12:00+01:00 | 01-13T00:00+01:00 01-15T00:00+01:00
            Sunday is 0                           | 0 0 * * 0    | 01-01T12:00+01:00 | 01-03T00:00+01:00 01-10T00:00+01:00
            Sunday is 7 too                       | 0 0 * * 6-7  | 01-01T12:00+01:00 | 01-02T00:00+01:00 01-03T00:00+01:00
            weekdays                              | 0 9 * * 1-5  | 01-01T12:00+01:00 | 01-04T09:00+01:00 01-05T09:00+01:00
            """)
    void ticksAreDue(String behaviour, String cron, String from, String expected) {
        Timetable timetable = Timetable.cron(cron, BERLIN);
        assertThat(Stream.iterate(timetable.after(in2027(from)), timetable::after)
                        .limit(2))
                .containsExactlyElementsOf(Stream.of(expected.split(" ", -1))
                        .map(TimetableTest::in2027)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "* * * *", "60 * * * *", "0 0 30 2 *", "* * * * * * *", "@often", "*/0 * * * *"})
    void mistakesAreRefused(String cron) {
        assertThatIllegalArgumentException().isThrownBy(() -> Timetable.cron(cron, BERLIN));
    }

    /** Pods ask at different moments, and must agree. */
    @Test
    void theNextTickDoesNotDependOnWhenItIsAskedFor() {
        Random random = new Random(1);
        List<Timetable> timetables = List.of(
                Timetable.every(Duration.ofSeconds(7)),
                Timetable.cron("*/20 * * * *", BERLIN),
                Timetable.cron("10,50 1-3 * * *", BERLIN),
                Timetable.cron("0 */2 * * *", BERLIN));
        for (int i = 0; i < 600; i++) {
            Timetable timetable = timetables.get(i % timetables.size());
            Instant from = in2027(random.nextBoolean() ? "03-28T00:00+01:00" : "10-31T00:00+02:00")
                    .plusMillis(random.nextLong(Duration.ofHours(5).toMillis()));
            Instant tick = timetable.after(from);
            Instant between =
                    from.plusMillis(random.nextLong(Duration.between(from, tick).toMillis()));
            assertThat(timetable.after(between)).isEqualTo(tick);
            assertThat(timetable.latest(from, between)).isEmpty();
            assertThat(timetable.latest(
                            from.minus(Duration.ofDays(400)),
                            timetable.after(tick).minusMillis(1)))
                    .contains(tick);
        }
    }

    private static Instant in2027(String time) {
        return OffsetDateTime.parse("2027-" + time).toInstant();
    }
}
