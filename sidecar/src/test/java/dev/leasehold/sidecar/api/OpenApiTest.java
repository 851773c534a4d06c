package dev.leasehold.sidecar.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.leasehold.locks.engine.Ending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** The published document against the code. */
class OpenApiTest {
    private final JsonNode document;

    OpenApiTest() throws IOException {
        document = new ObjectMapper().valueToTree(new Yaml().load(Files.readString(Path.of("../docs/openapi.yaml"))));
    }

    @Test
    void itHasExactlyTheCallsAndParameters() {
        Map<String, List<String>> served = new TreeMap<>();
        for (Endpoint endpoint : Endpoint.ALL) {
            served.put(endpoint.method + " " + endpoint.shape.path, endpoint.parameters);
            served.put(endpoint.method + " " + endpoint.shape.path.replace("/{key}", ""), endpoint.parameters);
        }
        Map<String, List<String>> published = new TreeMap<>();
        document.get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (!method.equals("parameters")) {
                        List<String> query = operation
                                .path("parameters")
                                .valueStream()
                                .map(this::resolve)
                                .filter(parameter ->
                                        parameter.get("in").asText().equals("query"))
                                .map(parameter -> parameter.get("name").asText())
                                .toList();
                        published.put(method.toUpperCase(Locale.ROOT) + " " + path, query);
                    }
                }));
        assertThat(published).isEqualTo(served);
    }

    @Test
    void itHasExactlyTheCodesAndReasons() {
        assertThat(texts("/components/schemas/Problem/properties/code/enum"))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(Problem.Code.values()).map(Problem.Code::word).toList());
        assertThat(texts("/components/schemas/Lease/properties/reason/enum"))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(Ending.values()).map(Ending::reason).toList());
    }

    @Test
    void itsSchemasHaveExactlyTheMembersThatAreWritten() throws IOException {
        StringBuilder source = new StringBuilder();
        try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/leasehold/sidecar/api"))) {
            for (Path file : files.toList()) {
                source.append(Files.readString(file));
            }
        }
        var written = Pattern.compile("json\\.write\\w*Field\\w*\\(\\s*\"(\\w+)\"")
                .matcher(source)
                .results()
                .map(found -> found.group(1));
        var published = document.at("/components/schemas")
                .valueStream()
                .flatMap(schema -> schema.get("properties").propertyStream())
                .map(Map.Entry::getKey);
        assertThat(published.toList()).hasSameElementsAs(written.toList());
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(document.findParents("$ref"))
                .isNotEmpty()
                .noneMatch(reference -> resolve(reference).isMissingNode());
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? document.at(node.get("$ref").asText().substring(1)) : node;
    }

    private List<String> texts(String pointer) {
        return document.at(pointer).valueStream().map(JsonNode::asText).toList();
    }
}
