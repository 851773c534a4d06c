package dev.leasehold.callers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.sidecar.LockClient;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The command wrapper, while all goes well with its sidecar. */
@Execution(ExecutionMode.CONCURRENT)
class WrapperTest {
    private static final String UNTIL_INPUT_ENDS = "echo started; cat";

    @AutoClose
    private static final Site SITE = new Site();

    private final LockClient client = SITE.sidecar.client();
    private final String lock = "job/" + UUID.randomUUID();

    @ParameterizedTest
    @EnumSource
    void passesOnInputOutputArgumentsEnvironmentAndStatus(Toolbox tools) {
        String script = "/bin/cat; printf '[%s]' \"$@\" $name; echo complaint >&2; exit 42";

        Caller run =
                tools.call(SITE.url(), List.of(lock, "--", "/bin/sh", "-c", script, "sh", "a  b", "", "$x*", "--"));

        run.give("one\n two\\").assertExit(42);
        assertThat(run.output()).isEqualTo("one\n two\\[a  b][][$x*][--][inherited]");
        assertThat(run.errors()).isEqualTo("complaint\n");
    }

    @ParameterizedTest
    @EnumSource
    void holdsTheLeaseBeyondItsTtlAndHasReleasedItOnReturn(Toolbox tools) {
        try (Caller run = tools.run(SITE.url(), "sleep 8; echo $LEASEHOLD_LEASE $LEASEHOLD_TOKEN .; cat", lock)) {
            String[] exported = run.awaitOutput(" .").output().split(" ", -1);

            assertThat(client.lease(exported[0]).token()).isEqualTo(Long.parseLong(exported[1]));
            assertThat(client.acquire(lock).code()).isEqualTo("busy");

            run.give("").assertExit(0);
            assertThat(client.acquire(lock).status()).isEqualTo(201);
        }
    }

    @ParameterizedTest
    @EnumSource
    void busyHasItsOwnStatusOrIsAQuietSuccess(Toolbox tools) {
        client.acquire(lock);

        Caller refused = tools.run(SITE.url(), "echo ran", lock).assertExit(75);
        Caller tired =
                tools.run(SITE.url(), "echo ran", lock, "--wait", "300ms").assertExit(75);
        Caller skipped =
                tools.run(SITE.url(), "echo ran", "--skip-if-busy", lock).assertExit(0);

        assertThat(refused.errors()).startsWith("run: ").hasLineCount(1);
        assertThat(refused.output() + tired.output() + skipped.output() + skipped.errors())
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void unavailableIsNeverTakenForBusy(Toolbox tools) {
        Caller noBackend =
                tools.run(SITE.url(), "echo ran", "down", "--skip-if-busy").assertExit(69);
        Caller noSidecar = tools.run(Site.NOBODY_LISTENS, "echo ran", lock, "--skip-if-busy")
                .assertExit(69);

        assertThat(noSidecar.errors()).contains("no answer from the sidecar");
        assertThat(noBackend.output() + noSidecar.output()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void waitsItsTurn(Toolbox tools) {
        String lease = client.acquire(lock).lease();
        try (Caller run = tools.run(SITE.url(), "echo ran", lock, "--wait", "forever")) {
            SITE.awaitWaiter(lock);
            assertThat(run.output()).isEmpty();

            client.release(lease);

            assertThat(run.assertExit(0).output()).isEqualTo("ran\n");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSignalTakesAWaiterOutOfTheQueue(Toolbox tools) {
        client.acquire(lock);
        try (Caller run = tools.run(SITE.url(), "echo ran", lock, "--wait", "forever")) {
            SITE.awaitWaiter(lock);

            run.signal("TERM");

            run.assertExit(143);
            Conditions.await("the queue to empty", () -> SITE.waiters(lock) == 0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void passesOnSignalsAndKeepsTheLockMeanwhile(Toolbox tools) {
        String script = "for s in HUP INT QUIT USR1 USR2 TERM; do trap \"echo got $s\" $s; done;"
                + " echo $$ started; while :; do sleep 0.05; done";
        try (Caller run = tools.run(SITE.url(), script, lock).awaitOutput("started")) {
            for (String signal : List.of("HUP", "INT", "QUIT", "USR1", "USR2", "TERM")) {
                run.signal(signal);
                run.awaitOutput("got " + signal);
            }
            assertThat(client.acquire(lock).code()).isEqualTo("busy");

            ProcessHandle.of(Long.parseLong(run.output().split(" ", -1)[0]))
                    .orElseThrow()
                    .destroyForcibly();

            assertThat(run.assertExit(137).errors()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void readersShareALock(Toolbox tools) {
        try (Caller reader =
                tools.run(SITE.url(), UNTIL_INPUT_ENDS, lock, "--shared").awaitOutput("started")) {
            tools.run(SITE.url(), "true", lock, "--shared").assertExit(0);
            tools.run(SITE.url(), "true", lock).assertExit(75);
            reader.give("").assertExit(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKeyIsOnlyText(Toolbox tools) {
        for (String key : List.of(tools + " a/../b?wait=1#%41 $(exit) '\"token\":1,\\ *\n", "." + tools + "/.")) {
            try (Caller run =
                    tools.run(SITE.url(), UNTIL_INPUT_ENDS, "job/" + key).awaitOutput("started")) {
                String encoded = URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20");
                assertThat(client.acquire("job/" + encoded).code()).isEqualTo("busy");
                run.give("").assertExit(0);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void mistakesAreNamed(Toolbox tools) {
        assertRefused(tools, "usage: run", lock);
        assertRefused(tools, "usage: run", lock, "--wait");
        assertRefused(tools, "put -- before", lock, "echo", "ran");
        assertRefused(tools, "unknown option --fast", lock, "--fast", "--", "echo");
        assertRefused(tools, "nothing", "nothing", "--", "echo");
        assertRefused(tools, "run: ", lock, "--wait", "soon", "--", "echo");
        assertRefused(tools, "run: ", "job/", "--", "echo");
        tools.call(SITE.url(), List.of(lock, "--", "no-such-program")).assertExit(127);
    }

    @Test
    void saysWhatAnImageLacks() {
        List<String> arguments = List.of(lock, "--", "/bin/true");

        Caller noClient = Toolbox.call(Toolbox.assemble("dash", "sleep", "grep"), SITE.url(), arguments);
        Caller noSleep = Toolbox.call(Toolbox.assemble("dash", "curl", "grep"), SITE.url(), arguments);

        assertThat(noClient.assertExit(64).errors()).contains("needs curl, wget or BusyBox");
        assertThat(noSleep.assertExit(64).errors()).contains("sleep");
    }

    private static void assertRefused(Toolbox tools, String message, String... arguments) {
        assertThat(tools.call(SITE.url(), List.of(arguments)).assertExit(64).errors())
                .contains(message);
    }
}
