package dev.leasehold.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.testbed.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** How a command ended. The output includes standard error. */
public record Outcome(int status, String output) {
    /** Runs a command in the root of the source tree. */
    public static Outcome of(List<String> command, String input) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(Programs.projectRoot().toFile())
                    .redirectErrorStream(true)
                    .start();
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Outcome(process.onExit().join().exitValue(), output.strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean succeeded() {
        return status == 0;
    }

    /** The output of a command that had to succeed. */
    public String orThrow() {
        if (!succeeded()) {
            throw new IllegalStateException("exit status " + status + ": " + output);
        }
        return output;
    }
}
