package dev.leasehold.operator.inject;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.crds.spec.Syntax;
import dev.leasehold.operator.Installation;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a pod's annotations ask of its sidecar. */
record PodOptions(
        List<String> locks,
        List<String> containers,
        int port,
        int managementPort,
        String logLevel,
        String logFormat,
        ResourceRequirements resources) {
    static final String PREFIX = "leasehold.dev/";
    static final String CONTAINERS = "containers";

    private static final int MAX_LOCKS = 32;
    private static final List<String> KNOWN = List.of(
            "locks",
            CONTAINERS,
            "port",
            "management-port",
            "log-level",
            "log-format",
            "cpu-request",
            "cpu-limit",
            "memory-request",
            "memory-limit");

    /** @throws Refusal if an annotation is unknown or malformed */
    static PodOptions of(JsonNode annotations, Installation.Sidecar defaults) {
        Map<String, String> given = new HashMap<>();
        annotations.properties().stream()
                .filter(annotation -> annotation.getKey().startsWith(PREFIX))
                .forEach(annotation -> given.put(
                        annotation.getKey().substring(PREFIX.length()),
                        annotation.getValue().asText().strip()));
        given.keySet().forEach(key -> check(KNOWN.contains(key), key, "is not known; the choices are " + KNOWN));

        List<String> locks = names(given.get("locks"));
        check(!locks.isEmpty(), "locks", "must name the pod's DistributedLocks, as in \"a,b\"");
        check(locks.size() <= MAX_LOCKS, "locks", "may name at most " + MAX_LOCKS + " locks");
        locks.forEach(lock -> check(
                lock.length() <= 63 && lock.matches(Syntax.OBJECT_NAME),
                "locks",
                "has '" + lock + "', which is not the name of a lock in the pod's namespace"));
        int port = port(given, "port", 7420);
        int managementPort = port(given, "management-port", 7421);
        check(port != managementPort, "port", "must differ from management-port");
        return new PodOptions(
                locks,
                names(given.get(CONTAINERS)),
                port,
                managementPort,
                choice(given, "log-level", defaults.logLevel(), List.of("debug", "info", "warn", "error")),
                choice(given, "log-format", defaults.logFormat(), List.of("text", "json")),
                resources(given, defaults.resources()));
    }

    static List<String> names(@Nullable String list) {
        return Stream.of(requireNonNullElse(list, "").split("[,\\s]+", -1))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    private static int port(Map<String, String> given, String key, int standard) {
        String text = given.getOrDefault(key, Integer.toString(standard));
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        check(port >= 1024 && port <= 65_535, key, "must be a port from 1024 to 65535");
        return port;
    }

    private static String choice(Map<String, String> given, String key, String standard, List<String> choices) {
        String choice = given.getOrDefault(key, standard).toLowerCase(Locale.ROOT);
        check(choices.contains(choice), key, "must be one of " + choices);
        return choice;
    }

    /** Where a request would pass its limit, the one that the pod did not give follows the one that it did. */
    private static ResourceRequirements resources(Map<String, String> given, ResourceRequirements defaults) {
        Map<String, Quantity> requests = new TreeMap<>(defaults.getRequests());
        Map<String, Quantity> limits = new TreeMap<>(defaults.getLimits());
        for (String resource : List.of("cpu", "memory")) {
            Optional<Quantity> request = quantity(given, resource + "-request");
            Optional<Quantity> limit = quantity(given, resource + "-limit");
            request.ifPresent(amount -> requests.put(resource, amount));
            limit.ifPresent(amount -> limits.put(resource, amount));
            Quantity least = requests.get(resource);
            Quantity most = limits.get(resource);
            if (least != null && most != null && least.compareTo(most) > 0) {
                check(request.isEmpty() || limit.isEmpty(), resource + "-request", "must not exceed the limit");
                requests.put(resource, limit.orElse(least));
                limits.put(resource, limit.orElse(least));
            }
        }
        return new ResourceRequirementsBuilder()
                .withRequests(requests)
                .withLimits(limits)
                .build();
    }

    private static Optional<Quantity> quantity(Map<String, String> given, String key) {
        return Optional.ofNullable(given.get(key)).map(text -> {
            boolean cpu = key.startsWith("cpu");
            check(
                    text.matches("[0-9]{1,12}([.][0-9]{1,3})?" + (cpu ? "m?" : "(Ki|Mi|Gi|k|M|G)?")),
                    key,
                    "must be a quantity such as " + (cpu ? "100m" : "256Mi"));
            return new Quantity(text);
        });
    }

    static void check(boolean holds, String key, String reason) {
        if (!holds) {
            throw new Refusal("the annotation " + PREFIX + key + " " + reason);
        }
    }
}
