package dev.leasehold.crds;

import dev.leasehold.crds.spec.Syntax;
import dev.leasehold.locks.settings.Access;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A field that names a Secret. Each supplier is tried at once, so that a mistake shows before the first use. */
final class SecretReference {
    private static final Set<String> RESERVED_HEADERS =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

    private final Field field;
    private final String name;
    private final Secrets secrets;

    SecretReference(Field field, String name, Secrets secrets) {
        this.field = field;
        this.name = field.matching(name, Syntax.OBJECT_NAME, "the name of a Secret");
        this.secrets = secrets;
    }

    Supplier<Access.Credentials> credentials() {
        return tried(() -> {
            Map<String, String> entries = entries();
            return new Access.Credentials(entries.get("username"), needed(entries, "password"));
        });
    }

    Supplier<String> authorities() {
        return tried(() -> needed(entries(), "ca.crt"));
    }

    Supplier<Map<String, String>> headers() {
        return tried(() -> {
            Map<String, String> headers = entries();
            headers.forEach((header, value) -> {
                String entry = "'" + header + "' in the Secret '" + name + "'";
                String lower = header.toLowerCase(Locale.ROOT);
                field.check(
                        header.matches("[-A-Za-z0-9_.]+")
                                && !RESERVED_HEADERS.contains(lower)
                                && !lower.startsWith("leasehold-"),
                        entry + " is not a header that may be set");
                field.check(value.matches("[\\t -~]*"), entry + " must be one line of ASCII");
            });
            return headers;
        });
    }

    /** A final line break is dropped: {@code echo} and editors add one that nobody means. */
    private Map<String, String> entries() {
        Map<String, String> entries = new TreeMap<>(
                secrets.read(name).orElseThrow(() -> field.refusal("there is no Secret '" + name + "'; create it")));
        entries.replaceAll((key, value) -> value.replaceFirst("\r?\n\\z", ""));
        return entries;
    }

    private String needed(Map<String, String> entries, String key) {
        String value = entries.getOrDefault(key, "");
        field.check(!value.isEmpty(), "the Secret '" + name + "' has no '" + key + "'; add it");
        return value;
    }

    private static <T> Supplier<T> tried(Supplier<T> supplier) {
        var _ = supplier.get();
        return supplier;
    }
}
