package dev.leasehold.cluster.examples;

import static dev.leasehold.cluster.Cluster.await;
import static dev.leasehold.cluster.Workloads.APP;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Line;
import dev.leasehold.cluster.Sandbox;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each example, applied as it stands, does what its recipe says. */
@ClusterTest
class RecipesTest {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(2))
            .build();

    @Test
    void theNightlyReportIsDueAtItsHourAndRunsOnceWhenAsked(Sandbox sandbox) {
        sandbox.applyExample("nightly-report");
        sandbox.awaitPods("nightly-report", 2);
        sandbox.awaitReady("nightly-report");
        Instant next = Instant.parse(
                sandbox.lock("nightly-report").at("/status/nextRun").asText());
        assertThat(LocalTime.ofInstant(next, ZoneId.of("Europe/Berlin"))).isEqualTo("04:30");

        sandbox.kubectl("annotate", "dlock", "nightly-report", "leasehold.dev/run-now=true");

        await("the run to succeed")
                .until(
                        () -> sandbox.lock("nightly-report")
                                .at("/status/lastRun/state")
                                .asText(),
                        "Succeeded"::equals);
        assertThat(sandbox.logs().lines(APP, "writing the report due at ")).hasSize(1);
    }

    @Test
    void theServiceReachesTheLeaderAndThenItsSuccessor(Sandbox sandbox) {
        sandbox.applyExample("leader-service");
        List<String> pods = sandbox.awaitPods("coordinator", 3);
        HttpRequest request = request(sandbox, "coordinator", "/").build();

        String first = awaitLeader(request, "nobody");
        assertThat(pods).contains(first);
        assertThat(Stream.generate(() -> send(request).join().body()).limit(10))
                .allMatch(answer -> answer.startsWith(first + " leads"));

        sandbox.kubectl("delete", "pod", first, "--wait=false");

        assertThat(awaitLeader(request, first)).startsWith("coordinator-");
    }

    @Test
    void twoCronJobsThatStartTogetherRunInTurn(Sandbox sandbox) {
        sandbox.applyExample("exclusive-cronjobs");

        sandbox.kubectl("create", "job", "backup", "--from=cronjob/backup");
        sandbox.kubectl("create", "job", "vacuum", "--from=cronjob/vacuum");

        sandbox.kubectl("wait", "--for=condition=Complete", "--timeout=2m", "job/backup", "job/vacuum");
        assertInTurn(sandbox.logs().lines(APP), 2);
    }

    @Test
    void replicasMigrateInTurnBeforeTheyServe(Sandbox sandbox) {
        sandbox.applyExample("migrations");

        sandbox.awaitPods("shop", 3);

        assertInTurn(sandbox.logs().lines("migrate"), 3);
    }

    @Test
    void eachProductSellsExactlyItsStock(Sandbox sandbox) {
        sandbox.applyExample("stock");
        sandbox.awaitPods("stock", 3);
        sandbox.awaitReady("stock");
        HttpRequest trial = order(sandbox, "trial");
        await("a first sale").ignoreExceptions().until(() -> send(trial).join().statusCode() == 200);

        for (HttpRequest order : List.of(order(sandbox, "product-101"), order(sandbox, "product-102"))) {
            var answers = Stream.generate(() -> send(order)).limit(40).toList();

            assertThat(answers.stream()
                            .collect(groupingBy(answer -> answer.join().statusCode(), counting())))
                    .isEqualTo(Map.of(200, 10L, 409, 30L));
        }
    }

    /** The lines are pairs of "... begins" and "... ends", each from one pod. */
    private static void assertInTurn(List<Line> lines, int turns) {
        assertThat(lines).hasSize(2 * turns);
        for (int i = 0; i < lines.size(); i += 2) {
            assertThat(lines.get(i).text()).as("%s", lines).endsWith(" begins");
            assertThat(lines.get(i + 1).text()).as("%s", lines).endsWith(" ends");
            assertThat(lines.get(i + 1).pod()).isEqualTo(lines.get(i).pod());
        }
    }

    private static String awaitLeader(HttpRequest request, String otherThan) {
        return await("the Service to reach a leader other than " + otherThan)
                .ignoreExceptions()
                .until(
                        () -> send(request).join().body(),
                        answer -> answer.contains(" leads ") && !answer.startsWith(otherThan))
                .split(" ", -1)[0];
    }

    private static HttpRequest order(Sandbox sandbox, String product) {
        return request(sandbox, "stock", "/" + product)
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
    }

    private static HttpRequest.Builder request(Sandbox sandbox, String service, String path) {
        String address = sandbox.client()
                .services()
                .withName(service)
                .require()
                .getSpec()
                .getClusterIP();
        return HttpRequest.newBuilder(URI.create("http://" + address + path)).timeout(Duration.ofSeconds(40));
    }

    private static CompletableFuture<HttpResponse<String>> send(HttpRequest request) {
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }
}
