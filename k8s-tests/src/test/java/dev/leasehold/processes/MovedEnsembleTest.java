package dev.leasehold.processes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.sidecar.LockClient;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import dev.leasehold.testbed.zookeeper.Ensemble;
import dev.leasehold.testbed.zookeeper.Member;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** As when every ZooKeeper pod is replaced: the names stay, lead nowhere for a while, and then to new addresses. */
@Execution(ExecutionMode.CONCURRENT)
class MovedEnsembleTest {
    @TempDir
    Path folder;

    @Test
    void aSidecarFollowsTheNamesAlsoWhenTheDataIsGone() {
        try (Ensemble ensemble = Ensemble.start(3)) {
            List<String> addresses = ensemble.ports().stream()
                    .map(port -> "member-" + port + ".test:" + port)
                    .toList();
            String manifest = SidecarProcess.manifest("job", ensemble.backendYaml(addresses), "lease: {ttl: 3s}");
            try (SidecarProcess sidecar = new SidecarProcess("pod", manifest)) {
                sidecar.environment()
                        .put("LEASEHOLD_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + publish(ensemble, "127.0.0.1"));
                sidecar.start();
                LockClient client = sidecar.client();
                long first = takeAndRelease(client);
                assertThat(client.putValue("job", "kept").status()).isEqualTo(204);

                replace(ensemble, Member::kill, "127.0.0.2", client);
                long second = takeAndRelease(client);
                assertThat(client.get("/v1/values/job").body()).isEqualTo("kept");

                replace(ensemble, Member::wipe, "127.0.0.3", client);
                long third = takeAndRelease(client);
                assertThat(client.get("/v1/values/job").status()).isEqualTo(404);
                assertThat(List.of(first, second, third)).isSorted().doesNotHaveDuplicates();
            }
        }
    }

    private void replace(Ensemble ensemble, Consumer<Member> stop, String address, LockClient client) {
        Folders.write(folder.resolve("hosts"), "");
        ensemble.servers().forEach(stop);
        assertThat(client.acquire("job").code()).isEqualTo("unavailable");
        ensemble.servers().forEach(member -> member.moveTo(address));
        ensemble.startAll();
        publish(ensemble, address);
    }

    private Path publish(Ensemble ensemble, String address) {
        StringBuilder hosts = new StringBuilder();
        ensemble.ports().forEach(port -> hosts.append("%s member-%d.test\n".formatted(address, port)));
        return Folders.write(folder.resolve("hosts"), hosts.toString());
    }

    private static long takeAndRelease(LockClient client) {
        // Shorter than the 30 s for which a JVM remembers a name unless it is told otherwise.
        LockClient.Reply grant = client.acquire("job?wait=20s");
        assertThat(grant.status()).as(grant.body()).isEqualTo(201);
        client.release(grant.lease());
        return grant.token();
    }
}
