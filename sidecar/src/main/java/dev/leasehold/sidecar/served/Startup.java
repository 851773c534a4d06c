package dev.leasehold.sidecar.served;

import dev.leasehold.crds.Manifests;
import dev.leasehold.locks.journal.Journal;
import dev.leasehold.locks.session.Presence;
import dev.leasehold.locks.settings.LockSettings;
import dev.leasehold.sidecar.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All that the sidecar reads from disk before it serves. */
public record Startup(Environment environment, ConfigWatch watch, List<Declared> locks) {
    public record Declared(LockSettings settings, Presence presence, Journal journal) {
        static Declared open(LockSettings settings, Environment environment) throws IOException {
            Presence presence = new Presence(
                    environment.pod(), environment.podUid(), settings.lease().ttl());
            Path state = environment.state();
            Journal journal = state == null
                    ? Journal.none()
                    : Journal.open(
                            state.resolve("journal").resolve(settings.name().name()), presence);
            return new Declared(settings, presence, journal);
        }
    }

    public static Startup read(Environment environment) throws IOException {
        ConfigWatch watch = new ConfigWatch(environment.config());
        List<Declared> locks = new ArrayList<>();
        for (LockSettings settings : Manifests.load(environment.config())) {
            locks.add(Declared.open(settings, environment));
        }
        return new Startup(environment, watch, locks);
    }
}
