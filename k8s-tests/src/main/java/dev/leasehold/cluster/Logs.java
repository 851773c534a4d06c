package dev.leasehold.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.leasehold.testbed.Folders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;

/**
 * Everything that a namespace's containers have printed, on the node's one clock. The kubelet deletes a log with its
 * container, so each gets a hard link here as soon as it appears.
 */
public final class Logs implements AutoCloseable {
    private static final ScheduledExecutorService KEEPER = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().factory());

    private record Log(String pod, String container, Path file) {}

    private final String namespace;
    private final Path folder;
    private final Set<Log> kept = ConcurrentHashMap.newKeySet();
    private final Future<?> keeping;

    Logs(String namespace) {
        this.namespace = namespace;
        folder = Cluster.podLogs().resolveSibling("kept-logs").resolve(namespace);
        keeping = KEEPER.scheduleWithFixedDelay(this::keep, 0, 200, MILLISECONDS);
    }

    /** The lines of all containers of this name, past and present, in the order of their times. */
    public List<Line> lines(String container) {
        keep();
        return kept.stream()
                .filter(log -> log.container().equals(container))
                .flatMap(Logs::read)
                .sorted(Comparator.comparing(Line::at))
                .toList();
    }

    public List<Line> lines(String container, String prefix) {
        return lines(container).stream()
                .filter(line -> line.text().startsWith(prefix))
                .toList();
    }

    /** Waits for a pod's container to print a line that starts this way, and gives the first. */
    public Line await(String pod, String container, String prefix) {
        return Cluster.await(pod + " to print \"" + prefix + "\"")
                .until(
                        () -> lines(container, prefix).stream()
                                .filter(line -> line.pod().equals(pod))
                                .toList(),
                        lines -> !lines.isEmpty())
                .getFirst();
    }

    public List<String> containers() {
        return kept.stream().map(Log::container).distinct().toList();
    }

    /** The kubelet's layout is NAMESPACE_POD_UID/CONTAINER/RESTART.log. */
    private void keep() {
        for (File pod : children(Cluster.podLogs().toFile())) {
            if (!pod.getName().startsWith(namespace + "_")) {
                continue;
            }
            for (File container : children(pod)) {
                for (File log : children(container)) {
                    Path link = folder.resolve(pod.getName() + "_" + container.getName() + "_" + log.getName());
                    keep(log.toPath(), new Log(pod.getName().split("_", -1)[1], container.getName(), link));
                }
            }
        }
    }

    private void keep(Path original, Log log) {
        if (kept.contains(log)) {
            return;
        }
        try {
            Files.createDirectories(folder);
            Files.createLink(log.file(), original);
            kept.add(log);
        } catch (NoSuchFileException | FileAlreadyExistsException raced) {
            // The kubelet or another thread was quicker.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<File> children(File folder) {
        File[] children = folder.listFiles();
        return children == null ? List.of() : List.of(children);
    }

    /** Each line is TIME STREAM FLAG TEXT; one without its newline is still being written. */
    private static Stream<Line> read(Log log) {
        String text = Folders.read(log.file());
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split(" ", 4))
                .filter(fields -> fields.length == 4)
                .map(fields -> new Line(time(fields[0]), log.pod(), fields[3]));
    }

    private static Instant time(String text) {
        return OffsetDateTime.parse(text).toInstant();
    }

    @Override
    public void close() {
        keeping.cancel(false);
    }
}
