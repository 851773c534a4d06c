package dev.leasehold.crds;

import dev.leasehold.crds.spec.Syntax;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.settings.LockSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads DistributedLock manifests from disk, without a Kubernetes client. */
public final class Manifests {
    public static final String GROUP = "leasehold.dev";
    public static final String VERSION = "v1alpha1";
    public static final String API_VERSION = GROUP + "/" + VERSION;
    public static final String KIND = "DistributedLock";

    private static final int MAX_FOLDER_DEPTH = 8;
    private static final Set<String> TOP_FIELDS = Set.of("apiVersion", "kind", "metadata", "spec", "status");

    private Manifests() {}

    /**
     * Loads the locks of a file, or of the .yaml, .yml and .json files under a folder. Objects of other kinds are
     * passed over, and so are names that start with a dot, which is where the kubelet keeps a volume's versions.
     *
     * @throws ManifestException if anything cannot be used, or there is no lock
     */
    public static List<LockSettings> load(Path fileOrFolder) {
        List<Document> documents = new ArrayList<>();
        collect(fileOrFolder, 0, documents);
        Map<String, Path> files = new HashMap<>();
        List<LockSettings> locks = new ArrayList<>();
        for (Document document : documents) {
            if (document.kind().equalsIgnoreCase(KIND) || document.apiVersion().startsWith(GROUP)) {
                LockSettings lock = settings(document, new ManifestSecrets(document, documents));
                String name = lock.name().name();
                Path other = files.put(name, document.file());
                if (other != null) {
                    throw new ManifestException(
                            document.file(), "metadata.name: the lock '" + name + "' is also in " + other);
                }
                locks.add(lock);
            }
        }
        if (locks.isEmpty()) {
            throw new ManifestException(fileOrFolder, "holds no " + KIND);
        }
        return List.copyOf(locks);
    }

    private static void collect(Path path, int depth, List<Document> documents) {
        try {
            if (Files.isDirectory(path)) {
                if (depth == MAX_FOLDER_DEPTH) {
                    throw new ManifestException(path, "is " + MAX_FOLDER_DEPTH + " folders deep, which is too deep");
                }
                for (Path entry : visibleEntries(path)) {
                    collect(entry, depth + 1, documents);
                }
            } else if (depth == 0 || path.getFileName().toString().matches("(?i).*\\.(yaml|yml|json)")) {
                documents.addAll(Document.readAll(path));
            }
        } catch (NoSuchFileException e) {
            throw new ManifestException(path, "does not exist");
        } catch (IOException e) {
            throw new ManifestException(path, "cannot be read: " + e);
        }
    }

    static List<Path> visibleEntries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !entry.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        }
    }

    private static LockSettings settings(Document lock, Secrets secrets) {
        try {
            new Field("apiVersion").check(lock.apiVersion().equals(API_VERSION), "must be " + API_VERSION);
            new Field("kind").check(lock.kind().equals(KIND), "must be " + KIND);
            for (Object key : lock.content().keySet()) {
                String field = String.valueOf(key);
                new Field(field).check(TOP_FIELDS.contains(field), "is not a known field; does it belong under spec?");
            }
            LockName name = new LockName(
                    name("metadata.namespace", lock.namespace(), Syntax.DNS_LABEL),
                    name("metadata.name", lock.name(), Syntax.OBJECT_NAME));
            return SpecMapping.settings(name, SpecReader.read(lock.section("spec")), secrets);
        } catch (SpecException e) {
            String which = lock.name() == null ? "" : " (lock " + lock.name() + ")";
            throw new ManifestException(lock.file(), e.getMessage() + which);
        }
    }

    private static String name(String path, @Nullable String value, String syntax) {
        Field field = new Field(path);
        String name = field.matching(value, syntax, "a Kubernetes name: lower-case letters, digits and '-'");
        field.check(name.length() <= 63, "is longer than 63 characters");
        return name;
    }
}
