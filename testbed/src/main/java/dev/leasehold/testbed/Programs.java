package dev.leasehold.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Finds and runs the programs that tests need. */
public final class Programs {
    private Programs() {}

    /** The root of the source tree that holds the working directory. */
    public static Path projectRoot() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            if (Files.isDirectory(folder.resolve(".mvn"))) {
                return folder;
            }
        }
        throw new IllegalStateException("run this from within the Leasehold source tree");
    }

    /** The path of a program, which {@code scripts/need} installs if it is missing and knows the name. */
    public static String need(String name) {
        List<String> lines = run(List.of(projectRoot().resolve("scripts/need").toString(), name))
                .lines()
                .toList();
        return lines.getLast();
    }

    /** Runs a command to its end and gives its output, standard error included. It must succeed. */
    public static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
