package dev.leasehold.callers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Programs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A program that calls a sidecar. It sees no environment but the one that it is given. */
final class Caller implements AutoCloseable {
    private final Process process;
    private final Collector output;
    private final Collector errors;

    Caller(List<String> command, Map<String, String> environment) {
        // A build that was started in the background would pass on its deafness to SIGINT and SIGQUIT.
        ProcessBuilder builder = new ProcessBuilder("env", "--default-signal");
        builder.command().addAll(command);
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        output = new Collector(process.getInputStream());
        errors = new Collector(process.getErrorStream());
    }

    Caller give(String input) {
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Waits for its exit, and for the end of its output. */
    int status() {
        Conditions.await(
                "the caller's end", () -> !process.isAlive() && !output.reader.isAlive() && !errors.reader.isAlive());
        return process.exitValue();
    }

    String output() {
        return output.text();
    }

    String errors() {
        return errors.text();
    }

    Caller awaitOutput(String text) {
        await().atMost(Duration.ofMinutes(1))
                .dontCatchUncaughtExceptions()
                .untilAsserted(() -> assertThat(output()).as(this::errors).contains(text));
        return this;
    }

    Caller assertExit(int expected) {
        assertThat(status()).as(() -> output() + errors()).isEqualTo(expected);
        return this;
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    void signal(String name) {
        Programs.run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private static final class Collector {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private final Thread reader;

        Collector(InputStream stream) {
            reader = Thread.ofPlatform().daemon().start(() -> {
                try (stream) {
                    stream.transferTo(bytes);
                } catch (IOException closed) {
                    // The process was destroyed.
                }
            });
        }

        String text() {
            return bytes.toString(UTF_8);
        }
    }
}
