package dev.leasehold.callers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Programs;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The programs in examples/clients. */
@Execution(ExecutionMode.CONCURRENT)
class ClientsTest {
    enum Client {
        CURL("dash", "lock.sh"),
        JAVA("java", "Lease.java"),
        PYTHON("python3", "lock.py"),
        NODE("node", "lock.mjs");

        private final String interpreter;
        private final String file;

        Client(String interpreter, String file) {
            this.interpreter = interpreter;
            this.file = file;
        }

        Caller run(String url, String lock, int steps) {
            String path =
                    Programs.projectRoot().resolve("examples/clients/" + file).toString();
            return new Caller(
                    List.of(Programs.need(interpreter), path, lock, Integer.toString(steps)),
                    Map.of(
                            "PATH",
                            System.getenv("PATH"),
                            "LEASEHOLD_URL",
                            url,
                            "JDK_JAVA_OPTIONS",
                            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"));
        }
    }

    @AutoClose
    private static final Site SITE = new Site();

    private final String lock = "job/" + UUID.randomUUID();

    @ParameterizedTest
    @EnumSource
    void worksForLongerThanOneValidityAndThenLetsGo(Client client) {
        try (Caller caller = client.run(SITE.url(), lock, 70).awaitOutput("step 1 with token")) {
            assertThat(SITE.sidecar.client().acquire(lock).code()).isEqualTo("busy");

            assertThat(caller.assertExit(0).output()).hasLineCount(70);
            assertThat(SITE.sidecar.client().acquire(lock + "?wait=5s").status())
                    .isEqualTo(201);
        }
    }

    @ParameterizedTest
    @EnumSource
    void tellsBusyFromUnavailable(Client client) {
        SITE.sidecar.client().acquire(lock);

        assertThat(client.run(SITE.url(), lock, 1).assertExit(75).output()).isEqualTo("busy\n");
        assertThat(client.run(SITE.url(), "down", 1).assertExit(69).output()).startsWith("unavailable");
    }

    @ParameterizedTest
    @EnumSource
    void stopsWorkBeforeAnotherPodIsGranted(Site.Fault fault) {
        try (Site.Victim victim = SITE.new Victim()) {
            List<Client> clients = List.of(Client.values());
            List<Caller> callers = clients.stream()
                    .map(client -> client.run(victim.sidecar.url(), lock + client, 1000))
                    .toList();
            callers.forEach(caller -> caller.awaitOutput("step 1 with token"));

            victim.suffer(fault);

            // The victim's session ends as a whole, so one grant stands for all four keys.
            assertThat(SITE.sidecar
                            .client()
                            .acquire(lock + Client.CURL + "?wait=1m")
                            .status())
                    .isEqualTo(201);
            List<Long> stepsAtTheGrant =
                    callers.stream().map(ClientsTest::steps).toList();
            callers.forEach(caller -> assertThat(caller.assertExit(70).output()).endsWith("lost\n"));
            assertThat(callers.stream().map(ClientsTest::steps)).isEqualTo(stepsAtTheGrant);
        }
    }

    private static long steps(Caller caller) {
        return caller.output().lines().filter(line -> line.startsWith("step")).count();
    }
}
