package dev.leasehold.locks.simulation;

import dev.leasehold.locks.claims.Mode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Judges by true time. Its holders are the worst allowed: they ignore "lost" and work until their last promise ends. */
final class Referee {
    /** Promises are counted on clocks that may run this much too slowly. */
    private static final double DRIFT = 1.011;

    long grants;
    long losses;
    private final World world;
    private final int permits;
    private final List<Belief> beliefs = new ArrayList<>();
    private final Map<String, Long> highestToken = new HashMap<>();
    private final Map<String, Long> highestExclusiveToken = new HashMap<>();
    private final Set<String> runs = new HashSet<>();

    /** What one caller believes. */
    static final class Belief {
        final String key;
        final Mode mode;
        final long token;
        long until;
        boolean lost;

        Belief(String key, Mode mode, long token) {
            this.key = key;
            this.mode = mode;
            this.token = token;
        }
    }

    Referee(World world, int permits) {
        this.world = world;
        this.permits = permits;
    }

    Belief granted(String key, Mode mode, long token, boolean reentered, long validForMs) {
        grants++;
        long earlier = (mode == Mode.SHARED ? highestExclusiveToken : highestToken).getOrDefault(key, 0L);
        check(permits > 1 || token > earlier || (reentered && token == earlier), "a token that did not grow");
        highestToken.merge(key, token, Math::max);
        if (mode == Mode.EXCLUSIVE) {
            highestExclusiveToken.merge(key, token, Math::max);
        }
        Belief belief = new Belief(key, mode, token);
        vouched(belief, validForMs);
        return belief;
    }

    void vouched(Belief belief, long validForMs) {
        check(!belief.lost, "a lost lease came back");
        beliefs.removeIf(other -> other.until <= world.now() || other.equals(belief));
        long rivals = beliefs.stream()
                .filter(other -> other.key.equals(belief.key) && other.token != belief.token)
                .filter(other -> other.mode == Mode.EXCLUSIVE || belief.mode == Mode.EXCLUSIVE)
                .map(other -> other.token)
                .distinct()
                .count();
        check(rivals < permits, "two holders at once");
        belief.until = Math.max(belief.until, world.now() + (long) (validForMs * 1e6 * DRIFT));
        beliefs.add(belief);
    }

    void lost(Belief belief) {
        losses++;
        belief.lost = true;
    }

    void stopped(Belief belief) {
        belief.until = 0;
    }

    void ran(String tickAndAttempt) {
        check(runs.add(tickAndAttempt), "a tick ran twice");
    }

    int runs() {
        return runs.size();
    }

    void check(boolean holds, String violation) {
        if (!holds) {
            throw new AssertionError(violation + ", at " + world.now() / 1_000_000 + " ms");
        }
    }
}
