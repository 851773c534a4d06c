package dev.leasehold.crds;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/** One Kubernetes object in a manifest file. */
record Document(Path file, Map<?, ?> content) {
    static final int MAX_FILE_BYTES = 3 << 20;
    private static final int MAX_DEPTH = 50;

    /** The objects of a file, with each {@code List} opened. */
    static List<Document> readAll(Path file) throws IOException {
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new ManifestException(file, "is larger than 3 MiB");
        }
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        options.setNestingDepthLimit(MAX_DEPTH);
        List<Document> documents = new ArrayList<>();
        try (InputStream bytes = Files.newInputStream(file)) {
            for (Object root : new Yaml(new SafeConstructor(options)).loadAll(bytes)) {
                if (root instanceof Map<?, ?> map && map.get("items") instanceof List<?> items) {
                    items.forEach(item -> documents.add(of(file, item)));
                } else if (root != null) {
                    documents.add(of(file, root));
                }
            }
        } catch (MarkedYAMLException e) {
            // Not the exception's own message, which quotes the line: that may hold a password.
            throw new ManifestException(file, "line " + (e.getProblemMark().getLine() + 1) + ": " + e.getProblem());
        } catch (YAMLException e) {
            throw new ManifestException(file, "is not YAML in UTF-8 or UTF-16: " + e.getMessage());
        } catch (IllegalArgumentException | ClassCastException e) {
            throw new ManifestException(file, "has a value that does not fit its YAML tag");
        }
        return documents;
    }

    private static Document of(Path file, Object root) {
        if (root instanceof Map<?, ?> map && map.get("kind") instanceof String) {
            return new Document(file, map);
        }
        throw new ManifestException(file, "kind: is required in each document");
    }

    String kind() {
        return String.valueOf(content.get("kind"));
    }

    String apiVersion() {
        return content.get("apiVersion") instanceof String version ? version : "";
    }

    @Nullable
    String name() {
        return metadata("name");
    }

    String namespace() {
        return requireNonNullElse(metadata("namespace"), "default");
    }

    /** A mapping at the top of the object, which is empty if absent. */
    Map<?, ?> section(String key) {
        return switch (content.get(key)) {
            case null -> Map.of();
            case Map<?, ?> map -> map;
            default -> throw new ManifestException(file, key + ": must be a mapping");
        };
    }

    private @Nullable String metadata(String key) {
        return switch (section("metadata").get(key)) {
            case null -> null;
            case String text -> text;
            default -> throw new ManifestException(file, "metadata." + key + ": must be text; quote it");
        };
    }
}
