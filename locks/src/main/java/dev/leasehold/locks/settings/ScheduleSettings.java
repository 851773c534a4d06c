package dev.leasehold.locks.settings;

import dev.leasehold.locks.schedule.Timetable;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/**
 * When and how the sidecars call the application.
 *
 * @param headers asked at every call, so a rotated secret needs no restart
 * @param startingDeadline how long after it was due a tick may still start
 * @param retries further attempts after a failure or a crash
 */
public record ScheduleSettings(
        Timetable timetable,
        LocalEndpoint http,
        Supplier<Map<String, String>> headers,
        Duration startingDeadline,
        int retries,
        boolean suspend) {}
