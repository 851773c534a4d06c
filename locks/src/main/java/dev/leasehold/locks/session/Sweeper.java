package dev.leasehold.locks.session;

import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.locks.store.Stamp;
import dev.leasehold.locks.store.Survey;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Judges from surveys which sessions are dead and when an epoch's quiet period is over. Both take a {@code ttl} on the
 * observer's own monotonic clock. Only its first survey gets credit for the time before, and only as far as the store's
 * clock and the wall clock agree, so that a pod which has just started need not wait so long.
 *
 * <p>On the store's own node those two are one clock, which may just have jumped. So however old a session looks, it is
 * watched for as long as a live one needs to renew.
 */
public final class Sweeper {
    private final Map<String, Watch> watches = new LinkedHashMap<>();
    private long longestTtl;
    private String epoch = "";
    private long quietSince;
    private @Nullable Stamp began;

    /**
     * A session, which is dead at {@code deadAt} unless its pulse has changed.
     *
     * @param looksDead whether its stamps already say so
     */
    public record Watch(String session, String pulse, Presence presence, long deadAt, boolean looksDead) {}

    public Sweeper(Duration ttl) {
        longestTtl = ttl.toNanos();
    }

    /** The times are those at which the survey arrived. */
    public void observe(String surveyed, Survey survey, long now, long wallMillis) {
        Stamp firstLook = epoch.isEmpty() ? new Stamp(survey.storeMillis(), wallMillis) : null;
        if (!surveyed.equals(epoch)) {
            epoch = surveyed;
            watches.clear();
            quietSince = now - credit(survey.began(), firstLook);
        }
        began = survey.began();
        Map<String, Watch> before = Map.copyOf(watches);
        watches.clear();
        for (Survey.Session session : survey.sessions()) {
            Watch watch = before.get(session.id());
            if (watch == null || !watch.pulse().equals(session.pulse())) {
                Presence presence = Presence.decode(session.details());
                long ttl = presence.ttl().toNanos();
                longestTtl = Math.max(longestTtl, ttl);
                LeasePolicy theirs = LeasePolicy.mutex(presence.ttl());
                long left = ttl - credit(session.renewed(), firstLook);
                long least = theirs.renewalInterval().plus(theirs.margin()).toNanos();
                watch = new Watch(session.id(), session.pulse(), presence, now + Math.max(left, least), left <= 0);
            }
            watches.put(session.id(), watch);
        }
    }

    private static long credit(@Nullable Stamp then, @Nullable Stamp firstLook) {
        if (then == null || firstLook == null) {
            return 0;
        }
        // Stamps are rounded down, so a difference may be a millisecond too long.
        return TimeUnit.MILLISECONDS.toNanos(Math.clamp(then.ageMillis(firstLook) - 1, 0, Integer.MAX_VALUE));
    }

    /** When every lease that an earlier epoch vouched for has either been restored or run out. */
    public long quietUntil() {
        return epoch.isEmpty() ? Loop.NEVER : quietSince + longestTtl;
    }

    public @Nullable Stamp began() {
        return began;
    }

    public Collection<Watch> sessions() {
        return watches.values();
    }

    public String podUid(String session) {
        Watch watch = watches.get(session);
        return watch == null ? "" : watch.presence().podUid();
    }
}
