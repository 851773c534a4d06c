package dev.leasehold.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.operator.kube.Json;
import dev.leasehold.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartTest {
    private static final Path CHART = Programs.projectRoot().resolve("helm/leasehold");
    private static final String HELM = Programs.need("helm");
    private static final String MONITORING =
            "monitoring.podMonitor=true,monitoring.alerts=true,monitoring.dashboard=true";

    private static String render(String values) {
        return Programs.run(
                List.of(HELM, "template", "leasehold", CHART.toString(), "--namespace", "system", "--set", values));
    }

    private static List<JsonNode> objects(String values, String kind) {
        return Stream.of(render(values).split("(?m)^---$", -1))
                .filter(document -> document.contains("\nkind: " + kind + "\n"))
                .map(document -> Samples.yaml(document, JsonNode.class))
                .toList();
    }

    @Test
    void rendersTheSameEveryTime() {
        assertThat(render(MONITORING))
                .contains("kind: PodMonitor", "kind: PrometheusRule")
                .isEqualTo(render(MONITORING));
    }

    @Test
    void refusesAValueThatItDoesNotKnow() {
        assertThatThrownBy(() -> render("replicaCount=3")).hasMessageContaining("replicaCount");
        assertThatThrownBy(() -> render("sidecar.logLevel=loud")).hasMessageContaining("logLevel");
    }

    @Test
    void oneOverrideMovesAllFourImages() throws IOException {
        JsonNode container = objects(
                        "registryOverride=mirror.test/x,image.tag=v7,imagePullSecrets={pull}", "Deployment")
                .getFirst()
                .at("/spec/template/spec/containers/0");
        String json = container
                .path("env")
                .valueStream()
                .toList()
                .getLast()
                .path("value")
                .asText();
        Installation.Images images =
                Json.MAPPER.readValue(json, Installation.class).images();

        assertThat(container.path("image").asText()).isEqualTo("mirror.test/x/leasehold-operator:v7");
        assertThat(images.sidecar()).isEqualTo("mirror.test/x/leasehold-sidecar:v7");
        assertThat(images.redis()).startsWith("mirror.test/x/redis:");
        assertThat(images.zookeeper()).startsWith("mirror.test/x/zookeeper:");
        assertThat(images.pullSecrets()).containsExactly("pull");
    }

    @Test
    void namedNamespacesGetBindingsOfTheirOwn() {
        assertThat(objects("namespaces={a,b}", "ClusterRoleBinding"))
                .map(binding -> binding.at("/roleRef/name").asText())
                .containsExactly("leasehold-webhook");
        assertThat(objects("namespaces={a,b}", "RoleBinding"))
                .map(binding -> binding.at("/metadata/namespace").asText())
                .containsExactlyInAnyOrder("a", "b", "system");
    }

    @Test
    void eachAlertFiresOnItsTrouble() {
        assertThat(Programs.run(
                        List.of(Programs.need("promtool"), "test", "rules", "src/test/resources/alerts-test.yaml")))
                .contains("SUCCESS");
    }

    @Test
    void theDashboardsQueriesParse(@TempDir Path folder) throws IOException {
        String dashboard = objects(MONITORING, "ConfigMap")
                .getFirst()
                .at("/data/leasehold.json")
                .asText();
        List<Map<String, String>> rules = Json.MAPPER.readTree(dashboard).findValuesAsText("expr").stream()
                .map(query -> Map.of("record", "panel_" + Json.digest(query), "expr", query))
                .toList();
        Path file = Files.writeString(
                folder.resolve("rules.json"),
                Json.text(Map.of("groups", List.of(Map.of("name", "panels", "rules", rules)))));

        assertThat(Programs.run(List.of(Programs.need("promtool"), "check", "rules", file.toString())))
                .contains("SUCCESS: 9 rules found");
    }
}
