package dev.leasehold.locks.schedule;

import com.cronutils.model.Cron;
import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The instants at which ticks are due. They are whole seconds, and the same in every pod. */
public sealed interface Timetable {
    /** The first tick later than {@code time}, or {@link Instant#MAX} if there is none. */
    Instant after(Instant time);

    /** The last tick in {@code (from, to]}. Bisects, so a long gap costs no more than a short one. */
    default Optional<Instant> latest(Instant from, Instant to) {
        if (after(from).isAfter(to)) {
            return Optional.empty();
        }
        long low = from.getEpochSecond();
        long high = to.getEpochSecond();
        while (high - low > 1) {
            long middle = low + (high - low) / 2;
            if (after(Instant.ofEpochSecond(middle)).isAfter(to)) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return Optional.of(after(Instant.ofEpochSecond(low)));
    }

    /**
     * Ticks at the multiples of {@code interval} since 1970.
     *
     * @throws IllegalArgumentException unless the interval is a whole number of seconds
     */
    static Timetable every(Duration interval) {
        if (interval.toSeconds() < 1 || interval.toNanosPart() != 0) {
            throw new IllegalArgumentException("@every needs a whole number of seconds, at least 1s");
        }
        return new Every(interval.toSeconds());
    }

    /**
     * Reads five cron fields, six with seconds first, or a nickname such as {@code @daily}.
     *
     * @throws IllegalArgumentException with the reason, if the expression is malformed or never comes due
     */
    static Timetable cron(String expression, ZoneId zone) {
        Timetable timetable = Calendar.parse(expression, zone);
        if (timetable.after(Instant.EPOCH).equals(Instant.MAX)) {
            throw new IllegalArgumentException("'" + expression + "' names a date that does not exist");
        }
        return timetable;
    }

    record Every(long seconds) implements Timetable {
        @Override
        public Instant after(Instant time) {
            return Instant.ofEpochSecond((Math.floorDiv(time.getEpochSecond(), seconds) + 1) * seconds);
        }
    }

    /**
     * The library matches local times; daylight saving is decided here. A skipped local time is due when the gap ends.
     * A repeated one is due the first time only, unless the expression matches every hour.
     */
    record Calendar(ExecutionTime localTimes, ZoneId zone, boolean everyHour) implements Timetable {
        private static final Map<String, String> NICKNAMES = Map.of(
                "@hourly", "0 * * * *",
                "@daily", "0 0 * * *",
                "@midnight", "0 0 * * *",
                "@weekly", "0 0 * * 0",
                "@monthly", "0 0 1 * *",
                "@yearly", "0 0 1 1 *",
                "@annually", "0 0 1 1 *");

        private static final CronDefinition SIX_FIELDS = CronDefinitionBuilder.defineCron()
                .withSeconds()
                .withValidRange(0, 59)
                .withStrictRange()
                .and()
                .withMinutes()
                .withValidRange(0, 59)
                .withStrictRange()
                .and()
                .withHours()
                .withValidRange(0, 23)
                .withStrictRange()
                .and()
                .withDayOfMonth()
                .withValidRange(1, 31)
                .withStrictRange()
                .and()
                .withMonth()
                .withValidRange(1, 12)
                .withStrictRange()
                .and()
                .withDayOfWeek()
                .withValidRange(0, 7)
                .withMondayDoWValue(1)
                .withIntMapping(7, 0)
                .withStrictRange()
                .and()
                .instance();

        private static Calendar parse(String expression, ZoneId zone) {
            String text = NICKNAMES.getOrDefault(expression.strip().toLowerCase(Locale.ROOT), expression.strip());
            int count = text.split("\\s+", -1).length;
            if (count != 5 && count != 6) {
                throw new IllegalArgumentException("'" + expression
                        + "' is not five cron fields, six with seconds first, or a nickname such as @daily");
            }
            String six = (count == 5 ? "0 " + text : text).replace('?', '*');
            Cron cron = new CronParser(SIX_FIELDS).parse(six).validate();
            String hours = six.split("\\s+", -1)[2];
            return new Calendar(
                    ExecutionTime.forCron(cron),
                    zone,
                    hours.equals("*") || hours.equals("*/1") || hours.equals("0-23"));
        }

        @Override
        public Instant after(Instant time) {
            Instant from = Instant.ofEpochSecond(time.getEpochSecond());
            ZoneOffset offset = zone.getRules().getOffset(from);
            LocalDateTime local = LocalDateTime.ofInstant(from, offset);
            ZoneOffsetTransition repeated = zone.getRules().getTransition(local);
            if (repeated != null && !everyHour && offset.equals(repeated.getOffsetAfter())) {
                local = repeated.getDateTimeBefore().minusSeconds(1);
            }
            // Each turn looks within one stretch of constant offset.
            while (true) {
                Optional<LocalDateTime> match =
                        localTimes.nextExecution(local.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
                if (match.isEmpty()) {
                    return Instant.MAX;
                }
                ZoneOffsetTransition change = zone.getRules().nextTransition(from);
                if (change == null || match.get().isBefore(change.getDateTimeBefore())) {
                    return match.get().toInstant(offset);
                }
                if (change.isGap() && match.get().isBefore(change.getDateTimeAfter())) {
                    return change.getInstant();
                }
                from = change.getInstant();
                offset = change.getOffsetAfter();
                local = (change.isGap() || everyHour ? change.getDateTimeAfter() : change.getDateTimeBefore())
                        .minusSeconds(1);
            }
        }
    }
}
