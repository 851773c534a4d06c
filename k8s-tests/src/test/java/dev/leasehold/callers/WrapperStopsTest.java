package dev.leasehold.callers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever ends the lease, the command and all its children have stopped before a successor starts. */
@Execution(ExecutionMode.CONCURRENT)
class WrapperStopsTest {
    /** Writers that ignore SIGTERM, three of which can each be found in one way only. They give up after a minute. */
    private static final String FAMILY = """
            export write='trap "" TERM; for i in $(seq 600); do echo $0 >>"$file"; sleep 0.1; done'
            sh -c "$write" child &
            (env -i file="$file" setsid sh -c "$write" by-descriptor &)
            (setsid sh -c "$write" by-environment 9<&- &)
            (env -i file="$file" setsid sh -c "$write" by-descent 9<&-; :) &
            """;

    private static final Set<String> WRITERS = Set.of("child", "by-descriptor", "by-environment", "by-descent");

    @AutoClose
    private static final Site SITE = new Site();

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void whenTheSidecarStopsVouching(Site.Fault fault) {
        try (Site.Victim victim = SITE.new Victim()) {
            List<Succession> successions = Stream.of(Toolbox.values())
                    .map(tools -> new Succession(tools, victim.sidecar.url(), "wait"))
                    .toList();

            victim.suffer(fault);

            for (Succession succession : successions) {
                succession.assertInOrder();
                assertThat(succession.holder.assertExit(70).errors()).startsWith("run: lost job/");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void whenTheLeaseReachesItsMaxHold(Toolbox tools) {
        var succession = new Succession(tools, SITE.url(), "wait", "--max-hold", "5s");

        succession.assertInOrder();
        succession.holder.assertExit(70);
    }

    @ParameterizedTest
    @EnumSource
    void whenTheWrapperIsKilled(Toolbox tools) {
        var succession = new Succession(tools, SITE.url(), "wait");

        succession.holder.signal("KILL");

        succession.assertInOrder();
    }

    @ParameterizedTest
    @EnumSource
    void whenTheCommandExitsAndLeavesChildrenBehind(Toolbox tools) {
        var succession = new Succession(tools, SITE.url(), "cat; exit 5");

        succession.holder.give("");

        succession.assertInOrder();
        succession.holder.assertExit(5);
    }

    /** A holder whose family writes to a file, and a successor that waits on the healthy sidecar to write to it too. */
    private final class Succession {
        private final Path file;
        private final Caller holder;
        private final Caller successor;

        Succession(Toolbox tools, String url, String then, String... options) {
            String lock = "job/" + UUID.randomUUID();
            file = Folders.write(folder.resolve(tools.name()), "");
            holder = tools.run(
                    url,
                    "export file='" + file + "'; " + FAMILY + then,
                    Stream.concat(Stream.of(lock), Stream.of(options)).toArray(String[]::new));
            Conditions.await("all writers", () -> lines().containsAll(WRITERS));
            successor = tools.run(SITE.url(), "echo successor >>'" + file + "'; sleep 0.5", lock, "--wait", "1m");
            if (options.length == 0) {
                SITE.awaitWaiter(lock);
            }
        }

        void assertInOrder() {
            successor.assertExit(0);
            assertThat(lines().stream().dropWhile(line -> !line.equals("successor")))
                    .containsExactly("successor");
        }

        private List<String> lines() {
            return Folders.read(file).lines().toList();
        }
    }
}
