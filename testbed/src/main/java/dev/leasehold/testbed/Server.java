package dev.leasehold.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A child process that listens on a loopback port and keeps its files in a folder of its own. */
public abstract class Server implements AutoCloseable {
    private static final Set<Server> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Server::close)));
    }

    private final int port = Ports.free();
    private final Path folder = Folders.temporary();
    private final Map<String, String> environment = new HashMap<>();
    private volatile @Nullable Process process;

    /** Prepares {@link #data()} if it is missing, and gives the command that runs in the foreground. */
    protected abstract List<String> command() throws IOException;

    public final int port() {
        return port;
    }

    public final Path folder() {
        return folder;
    }

    /** What {@link #wipe()} deletes. */
    public final Path data() {
        return folder.resolve("data");
    }

    /** Added to the environment at the next start. */
    public final Map<String, String> environment() {
        return environment;
    }

    public final String log() {
        return Folders.read(folder.resolve("log"));
    }

    /** Starts the process and waits until it listens. */
    public final void start() {
        launch();
        awaitListening();
    }

    public final void launch() {
        OPEN.add(this);
        try {
            ProcessBuilder builder = new ProcessBuilder(command())
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("log").toFile()));
            builder.environment().putAll(environment);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public final void awaitListening() {
        Conditions.await(getClass().getSimpleName() + " to listen", () -> {
            if (!running()) {
                throw new IllegalStateException(getClass().getSimpleName() + " exited:\n" + log());
            }
            return listens();
        });
    }

    protected boolean listens() {
        return accepts(port);
    }

    protected static boolean accepts(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1000);
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    public final boolean running() {
        Process current = process;
        return current != null && current.isAlive();
    }

    public final Process process() {
        Process current = process;
        if (current == null) {
            throw new IllegalStateException("not started");
        }
        return current;
    }

    /** SIGKILL, to its children too. */
    public final void kill() {
        if (running()) {
            List<ProcessHandle> children = process().descendants().toList();
            process().destroyForcibly().onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
            FakeClock.tidyUpAfter(process().pid());
        }
    }

    /** SIGTERM, and waits for the exit. */
    public final void terminate() {
        process().destroy();
        Conditions.await(getClass().getSimpleName() + " to exit", () -> !running());
    }

    public final void pause() {
        signal("STOP");
    }

    public final void resume() {
        signal("CONT");
    }

    /** Kills the process and deletes its data. */
    public final void wipe() {
        kill();
        Folders.delete(data());
    }

    private void signal(String name) {
        // A child may exit between the listing and the signal.
        List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -" + name + " \"$@\" || true", "kill"));
        command.add(Long.toString(process().pid()));
        process().descendants().forEach(child -> command.add(Long.toString(child.pid())));
        Programs.run(command);
    }

    @Override
    public void close() {
        kill();
        OPEN.remove(this);
        Folders.delete(folder);
    }
}
