package dev.leasehold.sidecar.served;

import dev.leasehold.crds.ManifestException;
import dev.leasehold.crds.Manifests;
import dev.leasehold.locks.settings.LockSettings;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the manifests again when their files change. It polls, because the kubelet swaps them by symbolic link. */
public final class ConfigWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final int DEEPEST = 8;

    private record Version(File file, long modified, long length) {}

    private final Path config;
    private Set<Version> seen;

    /** Create it before the first load, so that no change falls between the two. */
    ConfigWatch(Path config) {
        this.config = config;
        this.seen = versions();
    }

    /** Calls {@code edited} on a thread of its own. */
    void start(Consumer<List<LockSettings>> edited) {
        Thread.ofPlatform().name("config").daemon().start(() -> {
            while (true) {
                LockSupport.parkNanos(INTERVAL.toNanos());
                Set<Version> now = versions();
                if (!now.equals(seen)) {
                    seen = now;
                    try {
                        edited.accept(Manifests.load(config));
                    } catch (ManifestException e) {
                        LOG.error("the edited settings are not used: {}", e.getMessage());
                    }
                }
            }
        });
    }

    private Set<Version> versions() {
        Set<Version> versions = new HashSet<>();
        collect(config.toFile(), 0, versions);
        return versions;
    }

    private static void collect(File file, int depth, Set<Version> versions) {
        File[] entries = depth < DEEPEST ? file.listFiles((_, name) -> !name.startsWith(".")) : null;
        if (entries == null) {
            versions.add(new Version(file, file.lastModified(), file.length()));
            return;
        }
        for (File entry : entries) {
            collect(entry, depth + 1, versions);
        }
    }
}
