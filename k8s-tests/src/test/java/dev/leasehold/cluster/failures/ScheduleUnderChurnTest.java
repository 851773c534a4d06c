package dev.leasehold.cluster.failures;

import static dev.leasehold.cluster.Cluster.await;
import static dev.leasehold.cluster.Workloads.APP;
import static dev.leasehold.cluster.Workloads.SIDECAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Line;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Workloads;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@ClusterTest
@Order(1)
class ScheduleUnderChurnTest {
    private static final int TICKS = 300;
    private static final int TICKS_BETWEEN_BLOWS = 28;
    private static final Pattern INTERRUPTED = Pattern.compile("tick (\\S+), attempt 1: INTERRUPTED");

    /** It would serve two calls at once if it got them, and dies in mid-run on SIGTERM. */
    private static final String APPLICATION = """
            import os, signal, time
            from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

            class Job(BaseHTTPRequestHandler):
                def do_POST(self):
                    for step in ("begins", "continues", "continues"):
                        os.write(1, f"tick {self.headers['Leasehold-Tick']} {step}\\n".encode())
                        time.sleep(0.2)
                    os.write(1, f"tick {self.headers['Leasehold-Tick']} ends\\n".encode())
                    self.send_response_only(204)
                    self.end_headers()

            signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
            ThreadingHTTPServer(("127.0.0.1", 8080), Job).serve_forever()
            """;

    /** The latest tick that was spent, and how many had been missed up to it. */
    private record Account(Instant tick, long missed) {}

    @Test
    void noTickRunsTwiceOrOverlapsAndEachIsAccountedFor(Sandbox sandbox) {
        deploy(sandbox);
        Account start = awaitAccount(sandbox, tickOf(awaitRun(sandbox, Instant.EPOCH)));

        List<Consumer<String>> blows = List.of(
                pod -> sandbox.killContainer(pod, APP),
                pod -> sandbox.kubectl("delete", "pod", pod, "--wait=false"),
                _ -> rollOut(sandbox),
                pod -> sandbox.killContainer(pod, SIDECAR),
                pod -> sandbox.kubectl("delete", "pod", pod, "--force"));
        for (int blow = 0; blow < 2 * blows.size(); blow++) {
            Instant due = start.tick().plusSeconds(5L + (long) blow * TICKS_BETWEEN_BLOWS);
            blows.get(blow % blows.size()).accept(awaitRun(sandbox, due).pod());
        }
        Account end = awaitAccount(sandbox, start.tick().plusSeconds(TICKS));
        awaitRun(sandbox, end.tick());

        List<Line> lines = sandbox.logs().lines(APP, "tick ");
        List<Instant> begun = lines.stream()
                .filter(line -> line.text().endsWith(" begins"))
                .map(ScheduleUnderChurnTest::tickOf)
                .toList();
        assertThat(begun).as("ticks that began").doesNotHaveDuplicates();
        assertThat(lines.stream().map(ScheduleUnderChurnTest::tickOf))
                .as("the tick of each line, in the order of printing")
                .isSorted();

        Set<Instant> ran = between(start, end, begun.stream());
        Set<Instant> started = between(start, end, Stream.concat(begun.stream(), interrupted(sandbox)));
        long due = Duration.between(start.tick(), end.tick()).toSeconds();
        long missed = end.missed() - start.missed();
        System.out.printf(
                "Of %d ticks, %d ran (%d of them interrupted), %d were interrupted before the call, %d were missed%n",
                due,
                ran.size(),
                interrupted(sandbox).filter(ran::contains).distinct().count(),
                started.size() - ran.size(),
                missed);
        assertThat(started.size() + missed)
                .as("ticks started or reported missed")
                .isEqualTo(due);
        assertThat(ran).hasSizeGreaterThan(TICKS * 3 / 4);
    }

    private static void deploy(Sandbox sandbox) {
        sandbox.applyLock("job", "{lease: {ttl: 5s}, schedule: {cron: '* * * * * *', http: {port: 8080}}}");
        Deployment deployment = Workloads.deployment("ticker", "job", 3, "");
        Container app =
                deployment.getSpec().getTemplate().getSpec().getContainers().getFirst();
        app.setImage(Workloads.PYTHON);
        app.setCommand(List.of("python", "-c", APPLICATION));
        sandbox.create(deployment);
        sandbox.awaitPods("ticker", 3);
    }

    private static void rollOut(Sandbox sandbox) {
        sandbox.kubectl("rollout", "restart", "deployment/ticker");
        sandbox.kubectl("rollout", "status", "deployment/ticker", "--timeout=2m");
    }

    /** Waits until a later tick than this has begun, and gives the latest line: its pod is likely to be in mid-run. */
    private static Line awaitRun(Sandbox sandbox, Instant after) {
        return await("a tick after " + after)
                .until(
                        () -> sandbox.logs().lines(APP, "tick "),
                        lines -> !lines.isEmpty() && tickOf(lines.getLast()).isAfter(after))
                .getLast();
    }

    private static Account awaitAccount(Sandbox sandbox, Instant after) {
        JsonNode status = await("the status to show a tick after " + after)
                .pollInterval(Duration.ofSeconds(1))
                .until(
                        () -> sandbox.lock("job").path("status"),
                        now -> now.has("lastRun") && lastTick(now).isAfter(after));
        return new Account(lastTick(status), status.path("missedRuns").asLong());
    }

    private static Stream<Instant> interrupted(Sandbox sandbox) {
        return sandbox.logs().lines(SIDECAR).stream()
                .flatMap(line -> INTERRUPTED.matcher(line.text()).results())
                .map(match -> Instant.parse(match.group(1)));
    }

    private static Set<Instant> between(Account start, Account end, Stream<Instant> ticks) {
        return ticks.filter(tick -> tick.isAfter(start.tick()) && !tick.isAfter(end.tick()))
                .collect(Collectors.toSet());
    }

    private static Instant lastTick(JsonNode status) {
        return Instant.parse(status.at("/lastRun/tick").asText());
    }

    private static Instant tickOf(Line line) {
        return Instant.parse(line.word(1));
    }
}
