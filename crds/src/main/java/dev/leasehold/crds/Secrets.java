package dev.leasehold.crds;

import java.util.Map;
import java.util.Optional;

/** The Secrets that a lock may name. */
@FunctionalInterface
public interface Secrets {
    /** The present entries of a Secret, or nothing if there is none of that name. */
    Optional<Map<String, String>> read(String name);
}
