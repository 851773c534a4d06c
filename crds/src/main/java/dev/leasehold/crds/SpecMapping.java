package dev.leasehold.crds;

import static java.util.Objects.requireNonNullElse;

import dev.leasehold.crds.spec.Endpoint;
import dev.leasehold.crds.spec.LeaderSpec;
import dev.leasehold.crds.spec.LeaseSpec;
import dev.leasehold.crds.spec.LockSpec;
import dev.leasehold.crds.spec.RedisSpec;
import dev.leasehold.crds.spec.ScheduleSpec;
import dev.leasehold.crds.spec.Syntax;
import dev.leasehold.locks.schedule.Timetable;
import dev.leasehold.locks.settings.LeaderSettings;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.locks.settings.LocalEndpoint;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.settings.LockSettings;
import dev.leasehold.locks.settings.ScheduleSettings;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one mapping from a spec to the engine's settings. It checks all that the CRD does, since a sidecar may run
 * without an API server, and also what CEL cannot: cron expressions, time zones and Secrets.
 */
public final class SpecMapping {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Field LEASE = new Field("spec.lease");
    private static final Field SCHEDULE = new Field("spec.schedule");
    private static final String EVERY = "@every";

    private SpecMapping() {}

    /**
     * Maps a spec whose backend is external.
     *
     * @throws SpecException if a field, or a Secret that it names, cannot be used
     */
    public static LockSettings settings(LockName name, LockSpec spec, Secrets secrets) {
        LeasePolicy lease = lease(spec.lease());
        ScheduleSpec schedule = spec.schedule();
        LeaderSpec leader = spec.leader();
        SCHEDULE.check(schedule == null || leader == null, "schedule and leader exclude each other; use two locks");
        if (lease.permits() > 1) {
            RedisSpec redis = spec.backend().redis();
            LEASE.at("permits").check(schedule == null && leader == null, "must be 1 with a schedule or a leader");
            LEASE.at("permits").check(redis == null || redis.mode() != RedisSpec.Mode.REDLOCK, "must be 1 on Redlock");
        }
        return new LockSettings(
                name,
                BackendMapping.settings(spec.backend(), secrets),
                lease,
                schedule == null ? null : schedule(schedule, secrets),
                leader == null ? null : leader(leader));
    }

    private static LeasePolicy lease(LeaseSpec spec) {
        return new LeasePolicy(
                LEASE.at("ttl").between(spec.ttl(), SECOND, Duration.ofMinutes(10)),
                hold("maxHold", spec.maxHold()),
                hold("minHold", spec.minHold()),
                LEASE.at("permits").between(spec.permits(), 1, LeaseSpec.MAX_PERMITS));
    }

    private static @Nullable Duration hold(String field, @Nullable String text) {
        return text == null ? null : LEASE.at(field).between(text, Duration.ofMillis(1), YEAR);
    }

    private static ScheduleSettings schedule(ScheduleSpec spec, Secrets secrets) {
        Field field = SCHEDULE.at("http");
        ScheduleSpec.Http http = field.required(spec.http());
        return new ScheduleSettings(
                timetable(spec),
                endpoint(field, http),
                http.headersSecretName() == null
                        ? Map::of
                        : new SecretReference(field.at("headersSecretName"), http.headersSecretName(), secrets)
                                .headers(),
                SCHEDULE.at("startingDeadline").between(spec.startingDeadline(), SECOND, YEAR),
                SCHEDULE.at("retries").between(spec.retries(), 0, ScheduleSpec.MAX_RETRIES),
                spec.suspend());
    }

    private static Timetable timetable(ScheduleSpec spec) {
        Field field = SCHEDULE.at("cron");
        String cron = field.required(spec.cron()).strip();
        field.check(cron.length() <= 256, "is longer than 256 characters");
        ZoneId zone = zone(spec.timeZone());
        return field.parsed(() -> cron.startsWith(EVERY)
                ? Timetable.every(Durations.parse(cron.substring(EVERY.length()).strip()))
                : Timetable.cron(cron, zone));
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw SCHEDULE.at("timeZone").refusal("'" + name + "' is not a time zone such as Europe/Paris");
        }
    }

    private static LeaderSettings leader(LeaderSpec spec) {
        return new LeaderSettings(spec.probe() == null ? null : endpoint(new Field("spec.leader.probe"), spec.probe()));
    }

    private static LocalEndpoint endpoint(Field field, Endpoint endpoint) {
        String path = requireNonNullElse(endpoint.path(), "/");
        return new LocalEndpoint(
                field.at("port").between(endpoint.port(), 1, 65_535),
                field.at("path").matching(path, Syntax.PATH, "a percent-encoded path that starts with /"));
    }
}
