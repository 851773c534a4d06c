package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.Answer;
import dev.leasehold.bench.load.HttpConnection;
import dev.leasehold.bench.load.HttpLoad;
import dev.leasehold.bench.load.Load;
import dev.leasehold.bench.load.ThreadLoad;
import dev.leasehold.bench.load.Work;
import dev.leasehold.bench.report.Report;
import dev.leasehold.bench.report.Runs;
import dev.leasehold.testbed.Programs;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Each kind of call, on Redis, with a few callers and with ten times as many. Every caller is a thread. */
final class Calls implements Row {
    private static final List<Integer> SIZES = List.of(4, 40);
    private static final String SMALL = "x".repeat(100);
    private static final String LARGEST = "x".repeat(64 * 1024);

    @Override
    public String name() {
        return "calls";
    }

    @Override
    public void measure(Stage stage, Settings settings, Report report) throws IOException {
        try (Ticks ticks = new Ticks();
                Sidecars sidecars = new Sidecars(stage.use(Servers.REDIS), settings.ttl())
                        .withLock("permits", "permits: 10", "")
                        .withLock("min-hold", "minHold: 1s", "")
                        .withLock("leader", "", "leader: {}")
                        .withLock("schedule", "", ticks.schedule())
                        .start(1)) {
            sidecars.awaitGranting();
            new HttpLoad(new Work(64, 1, Work.Keys.OWN), sidecars.ports(), sidecars.lock()).run(settings.warmUp());
            Timing timing = new Timing(sidecars, settings, report);
            ticks.forget();
            timing.leases();
            timing.values();
            timing.reads();
            timing.wrapper();
            ticks.addTo(report);
        }
    }

    private record Timing(Sidecars sidecars, Settings settings, Report report) {
        void leases() {
            String own = locks(sidecars.lock()) + "/own-";
            each("Acquire and release", (http, caller) -> cycle(http, own + caller));
            each("Shared, on one key", (http, _) -> cycle(http, own + "all?mode=shared"));
            each("One of 10 permits", (http, _) -> cycle(http, locks(sidecars.lock("permits")) + "?wait=1m"));
            Work fresh = new Work(1, 1, Work.Keys.NEW);
            String marked = locks(sidecars.lock("min-hold")) + "/";
            each("Under minHold, a new key every cycle", (http, caller) -> cycle(http, marked + fresh.key(caller)));
            each("Acquire, re-enter and release both", (http, caller) -> {
                String reentrant = own + caller + "?reentry=caller-" + caller;
                String outer = acquire(http, reentrant).header("location");
                cycle(http, reentrant);
                http.call("DELETE", outer).expect(204);
            });
            each("Held open on a new connection, and released", (http, caller) -> {
                try (HttpConnection stream = new HttpConnection(port())) {
                    stream.send("POST", own + caller, "Accept: text/event-stream\r\n", "");
                    http.call("DELETE", "/v1/leases/" + Answer.field(stream.firstEvent(), "lease"))
                            .expect(204);
                    stream.rest();
                }
            });
        }

        void values() {
            String own = "/v1/values/" + sidecars.lock() + "/own-";
            each("Write a value of 64 KiB", (http, caller) -> put(http, own + caller, "", LARGEST));
            each("Write a value of 100 bytes", (http, caller) -> put(http, own + caller, "", SMALL));
            each(
                    "Read a value",
                    (http, caller) -> http.call("GET", own + caller).expect(200));
            each("Read a value, and write it if unchanged", (http, caller) -> {
                String version = http.call("GET", own + caller).expect(200).header("etag");
                put(http, own + caller, "If-Match: " + version + "\r\n", SMALL);
            });
            each("Acquire, write under the lease, release", (http, caller) -> {
                Answer lease = acquire(http, locks(sidecars.lock()) + "/own-" + caller);
                put(http, own + caller, "Leasehold-Lease: " + lease.field("lease") + "\r\n", SMALL);
                http.call("DELETE", lease.header("location")).expect(204);
            });
        }

        void reads() {
            String leader = "/v1/leaders/" + sidecars.lock("leader");
            each("Ask who leads", (http, _) -> http.call("GET", leader).expect(200));
            String lock = locks(sidecars.lock());
            for (int holders : List.of(10, 100)) {
                try (HttpConnection holder = new HttpConnection(port())) {
                    List<Answer> leases = IntStream.range(0, holders)
                            .mapToObj(key -> acquire(holder, lock + "/listed-" + key))
                            .toList();
                    time(
                            "List " + holders + " holders",
                            4,
                            over((http, _) -> http.call("GET", lock).expect(200)));
                    leases.forEach(lease ->
                            holder.call("DELETE", lease.header("location")).expect(204));
                }
            }
        }

        void wrapper() {
            List<String> command = List.of(
                    "env",
                    "LEASEHOLD_URL=http://127.0.0.1:" + port(),
                    Programs.projectRoot().resolve("sidecar/target/run").toString(),
                    sidecars.lock() + "/wrapped",
                    "--wait",
                    "1m",
                    "--",
                    "true");
            time("`run` around a command that does nothing", 1, _ -> () -> Programs.run(command));
        }

        private void each(String call, BiConsumer<HttpConnection, Integer> cycle) {
            SIZES.forEach(callers -> time(call, callers, over(cycle)));
        }

        private IntFunction<ThreadLoad.Cycle> over(BiConsumer<HttpConnection, Integer> cycle) {
            return caller -> new ThreadLoad.Cycle() {
                private final HttpConnection http = new HttpConnection(port());

                @Override
                public void run() {
                    cycle.accept(http, caller);
                }

                @Override
                public void close() {
                    http.close();
                }
            };
        }

        private void time(String call, int callers, IntFunction<ThreadLoad.Cycle> cycles) {
            Load load = new ThreadLoad(callers, cycles);
            Runs runs = Runs.of(load, settings.shortWarmUp(), settings.length().dividedBy(2), settings.repeats());
            report.table("Each call, on Redis", "Cycle", "Callers", "Cycles a second", "p50 ms", "p99 ms")
                    .add(call, callers, Math.round(runs.perSecond()), runs.p50Millis(), runs.p99Millis());
        }

        private int port() {
            return sidecars.ports().getFirst();
        }
    }

    private static String locks(String lock) {
        return "/v1/locks/" + lock;
    }

    private static Answer acquire(HttpConnection http, String target) {
        return http.call("POST", target).expect(201);
    }

    private static void cycle(HttpConnection http, String target) {
        http.call("DELETE", acquire(http, target).header("location")).expect(204);
    }

    private static void put(HttpConnection http, String target, String headers, String value) {
        http.call("PUT", target, headers, value).expect(204);
    }
}
