package dev.leasehold.crds;

import java.nio.file.Path;

/** A manifest cannot be used. The message names the file and the field, and holds no credential. */
public final class ManifestException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ManifestException(Path file, String reason) {
        super(file + ": " + reason);
    }
}
