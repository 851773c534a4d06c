package dev.leasehold.bench.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.bench.load.HttpConnection;
import dev.leasehold.bench.load.Threads;
import dev.leasehold.bench.report.Report;
import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;

/** From SIGKILL of a process that holds a lease open, to the grant of a waiter on another sidecar. */
record HandOver(String name, Servers servers) implements Row {
    private static final int UNCOUNTED = 3;

    @Override
    public void measure(Stage stage, Settings settings, Report report) throws IOException {
        try (Sidecars sidecars = new Sidecars(stage.use(servers), settings.ttl()).start(2)) {
            sidecars.awaitGranting();
            String curl = Programs.need("curl");
            Random random = new Random(1);
            double[] millis = new double[UNCOUNTED + 15 * settings.repeats()];
            for (int death = 0; death < millis.length; death++) {
                // At any point of a polling waiter's interval.
                millis[death] = once(sidecars, curl, Duration.ofMillis(random.nextInt(50)));
            }
            double[] sorted = Arrays.stream(millis).skip(UNCOUNTED).sorted().toArray();
            report.table("Hand-over after a holder's death", "Backend", "Median ms", "Slowest ms", "Deaths")
                    .add(servers.title, sorted[sorted.length / 2], sorted[sorted.length - 1], sorted.length);
        }
    }

    private static double once(Sidecars sidecars, String curl, Duration delay) throws IOException {
        String key = "/v1/locks/" + sidecars.lock() + "/dying";
        String url = "http://127.0.0.1:" + sidecars.ports().getFirst() + key + "?wait=1m";
        Process holder = new ProcessBuilder(
                        curl, "-sfN", "--noproxy", "*", "-X", "POST", "-H", "Accept: text/event-stream", url)
                .start();
        try (BufferedReader events = holder.inputReader(UTF_8);
                HttpConnection waiter = new HttpConnection(sidecars.ports().getLast());
                HttpConnection onlooker = new HttpConnection(sidecars.ports().getLast())) {
            if (events.lines().noneMatch(line -> line.contains("acquired"))) {
                throw new IllegalStateException("the holder was not granted the lock");
            }
            waiter.send("POST", key + "?wait=1m", "", "");
            Conditions.await(
                    "the waiter to queue",
                    () -> onlooker.call("GET", key).expect(200).field("waiters").equals("1"));
            Threads.sleep(delay);

            long killed = System.nanoTime();
            holder.toHandle().destroyForcibly();
            String lease = waiter.rest().expect(201).header("location");
            double millis = (System.nanoTime() - killed) / 1e6;

            waiter.call("DELETE", lease).expect(204);
            return millis;
        } finally {
            holder.destroyForcibly();
        }
    }
}
