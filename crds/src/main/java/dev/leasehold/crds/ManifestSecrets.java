package dev.leasehold.crds;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The Secrets that a lock in a manifest may name: a Secret in its own file, else one in another file, else a folder
 * beside its file with a file for each entry.
 */
final class ManifestSecrets implements Secrets {
    private final Path manifest;
    private final List<Document> secrets;

    ManifestSecrets(Document lock, List<Document> all) {
        manifest = lock.file();
        secrets = all.stream()
                .filter(other ->
                        other.kind().equals("Secret") && other.namespace().equals(lock.namespace()))
                .toList();
    }

    @Override
    public Optional<Map<String, String>> read(String name) {
        List<Document> named =
                secrets.stream().filter(secret -> name.equals(secret.name())).toList();
        List<Document> own =
                named.stream().filter(secret -> secret.file().equals(manifest)).toList();
        List<Document> found = own.isEmpty() ? named : own;
        if (found.size() > 1) {
            throw new ManifestException(
                    found.getLast().file(),
                    "metadata.name: the Secret '" + name + "' is also in "
                            + found.getFirst().file());
        }
        return found.isEmpty() ? folder(manifest.resolveSibling(name)) : Optional.of(entries(found.getFirst()));
    }

    private static Map<String, String> entries(Document secret) {
        Map<String, String> entries = new HashMap<>();
        for (String section : List.of("data", "stringData")) {
            secret.section(section).forEach((key, value) -> {
                String field = section + "." + key;
                if (!(value instanceof String text)) {
                    throw new ManifestException(secret.file(), field + ": must be text; quote it");
                }
                entries.put(String.valueOf(key), section.equals("data") ? decode(secret, field, text) : text);
            });
        }
        return entries;
    }

    private static String decode(Document secret, String field, String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64.replaceAll("[\r\n]", "")), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new ManifestException(secret.file(), field + ": is not base64; put plain text under stringData");
        }
    }

    private static Optional<Map<String, String>> folder(Path folder) {
        if (!Files.isDirectory(folder)) {
            return Optional.empty();
        }
        try {
            Map<String, String> entries = new HashMap<>();
            for (Path file : Manifests.visibleEntries(folder)) {
                if (Files.isRegularFile(file)) {
                    entries.put(file.getFileName().toString(), Files.readString(file));
                }
            }
            return Optional.of(entries);
        } catch (IOException e) {
            throw new ManifestException(folder, "cannot be read: " + e);
        }
    }
}
