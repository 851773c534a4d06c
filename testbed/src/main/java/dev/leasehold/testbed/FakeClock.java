package dev.leasehold.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The wall clock of a process, moved by libfaketime. Its monotonic clock stays true. */
public final class FakeClock {
    private final Path file;

    private FakeClock(Path file) {
        this.file = file;
        set(Duration.ZERO);
    }

    /** The server is under it from its next start. */
    public static FakeClock of(Server server) {
        FakeClock clock = new FakeClock(server.folder().resolve("clock"));
        server.environment().putAll(clock.environment());
        return clock;
    }

    private Map<String, String> environment() {
        String library = Programs.run(List.of(Programs.need("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"));
        return Map.of(
                // The C library's malloc comes next, because jemalloc reads the clock while libfaketime starts up.
                "LD_PRELOAD", library.strip() + ":libc.so.6",
                "FAKETIME_TIMESTAMP_FILE", file.toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                "NO_FAKE_STAT", "1");
    }

    /** Whole seconds from the true time. The process notices within two seconds. */
    public void set(Duration offset) {
        Path next = Folders.write(file.resolveSibling("next-clock"), "%+d\n".formatted(offset.toSeconds()));
        try {
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
