package dev.leasehold.cluster;

import dev.leasehold.demo.Shift;
import java.time.Duration;
import java.util.List;

/** Scripts that work under the lock {@code job}, and the shifts that they have worked. Every read checks for overlap. */
public final class Shifts {
    public static final String LOCK = "job";

    /** Prints a line every tenth of a second, for as long as it lives. */
    public static final String WORK = "while :; do echo \"working with token $LEASEHOLD_TOKEN\"; sleep 0.1; done";

    private Shifts() {}

    /** Waits for a lease that is held open, and runs the script under it. */
    public static String wrapped(String script) {
        return "exec /leasehold/run " + LOCK + " --wait forever -- sh -c '" + script + "'";
    }

    /** Takes a plain lease, and runs the script whatever becomes of the lease. Nothing releases it. */
    public static String plain(String wait, String script) {
        return """
                grant=`wget -qO- --post-data '' "$LEASEHOLD_URL/v1/locks/%s?wait=%s"` || exit 1
                LEASEHOLD_TOKEN=`echo "$grant" | sed 's/.*"token":\\([0-9]*\\).*/\\1/'`
                LEASEHOLD_LEASE=`echo "$grant" | sed 's/.*"lease":"\\([^"]*\\).*/\\1/'`
                echo "lease $LEASEHOLD_LEASE"
                %s
                """.formatted(LOCK, wait, script);
    }

    public static List<Shift> in(Sandbox sandbox) {
        return Shift.in(sandbox.logs().lines(Workloads.APP));
    }

    /** Waits until the shift with this number, counting from 1, has lasted that long or been followed by another. */
    public static Shift await(Sandbox sandbox, int number, Duration length) {
        return Cluster.await("shift " + number + " to last " + length)
                .until(
                        () -> in(sandbox),
                        shifts -> shifts.size() > number
                                || (shifts.size() == number
                                        && shifts.getLast().length().compareTo(length) >= 0))
                .get(number - 1);
    }

    /** Waits for a second of that shift, which is time enough for a predecessor to give itself away. */
    public static Shift await(Sandbox sandbox, int number) {
        return await(sandbox, number, Duration.ofSeconds(1));
    }

    /** Waits until the lock's status shows a waiter. */
    public static void awaitWaiter(Sandbox sandbox) {
        Cluster.await("a waiter")
                .until(() -> sandbox.lock(LOCK).at("/status/waiters").asInt() > 0);
    }
}
