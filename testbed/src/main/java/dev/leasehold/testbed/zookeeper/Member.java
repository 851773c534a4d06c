package dev.leasehold.testbed.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Ports;
import dev.leasehold.testbed.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One server of an {@link Ensemble}. */
public final class Member extends Server {
    final int id;
    final int quorumPort = Ports.free();
    final int electionPort = Ports.free();
    final int securePort = Ports.free();

    /** Lines of zoo.cfg, and options of the JVM, for the next start. */
    final List<String> settings = new ArrayList<>();

    final List<String> jvmOptions = new ArrayList<>();

    private volatile String clientAddress = "127.0.0.1";

    Member(int id) {
        this.id = id;
    }

    /** From its next start it serves clients at another loopback address, as a replaced pod does. */
    public void moveTo(String loopbackAddress) {
        clientAddress = loopbackAddress;
    }

    public boolean serves() {
        return status().contains("Mode: ");
    }

    public boolean leads() {
        String status = status();
        return status.contains("Mode: leader") || status.contains("Mode: standalone");
    }

    /** The folder of its snapshots and transaction logs. */
    public Path logs() {
        return data().resolve("version-2");
    }

    @Override
    protected boolean listens() {
        return !status().isEmpty();
    }

    @Override
    protected List<String> command() {
        Folders.write(data().resolve("myid"), Integer.toString(id));
        Path config = Folders.write(
                folder().resolve("zoo.cfg"), """
                dataDir=%s
                clientPort=%d
                clientPortAddress=%s
                tickTime=200
                initLimit=25
                syncLimit=10
                maxSessionTimeout=60000
                maxClientCnxns=0
                preAllocSize=4096
                admin.enableServer=false
                %s
                """.formatted(data(), port(), clientAddress, String.join("\n", settings)));
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Dzookeeper.jmx.log4j.disable=true",
                "-Dzookeeper.electionPortBindRetry=0",
                "-Dzookeeper.fastleader.maxNotificationInterval=400",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-cp", ServerJars.classPath(), "org.apache.zookeeper.server.quorum.QuorumPeerMain", config.toString()));
        return command;
    }

    /** Its answer to the command {@code srvr}, or nothing. */
    private String status() {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(clientAddress, port()), 1000);
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("srvr".getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        } catch (IOException silent) {
            return "";
        }
    }
}
