package dev.leasehold.crds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CustomResourceInfo;
import io.fabric8.crdv2.generator.ResolvingContext;
import io.fabric8.crdv2.generator.v1.CustomResourceHandler;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CrdTest {
    private static final Path COMMITTED = Path.of("../helm/leasehold/files/crd.yaml");
    private static final String UPDATE = "mvn -pl crds -am test -Dtest=CrdTest -Dcrd.update";

    @Test
    void theCommittedCrdMatchesTheTypes() throws IOException {
        String generated =
                "# Generated from the types in crds/ by: " + UPDATE + "\n" + Serialization.asYaml(generate());
        if (Boolean.getBoolean("crd.update")) {
            Files.writeString(COMMITTED, generated);
        }
        assertThat(COMMITTED)
                .as("the CRD is stale; run " + UPDATE)
                .content(UTF_8)
                .isEqualTo(generated);
    }

    private static CustomResourceDefinition generate() {
        var handler = new CustomResourceHandler();
        handler.handle(
                CustomResourceInfo.fromClass(DistributedLock.class), ResolvingContext.defaultResolvingContext(false));
        var crd = (CustomResourceDefinition)
                handler.finish().findFirst().orElseThrow().getKey();
        crd.getMetadata().setAnnotations(Map.of("helm.sh/resource-policy", "keep"));
        var version = crd.getSpec().getVersions().getFirst();

        // The generator sorts columns by path.
        List<String> declared = Stream.of(DistributedLock.class.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        version.getAdditionalPrinterColumns().sort(Comparator.comparing(column -> declared.indexOf(column.getName())));

        JSONSchemaProps root = version.getSchema().getOpenAPIV3Schema();
        root.setDescription("A lock, a schedule or an election for the pods that name it in leasehold.dev/locks.");
        dropRepeatedRules(root);
        return crd;
    }

    /** The generator finds a record component's rules twice: on the field, and on the accessor. */
    private static void dropRepeatedRules(JSONSchemaProps schema) {
        schema.setXKubernetesValidations(
                schema.getXKubernetesValidations().stream().distinct().toList());
        schema.getProperties().values().forEach(CrdTest::dropRepeatedRules);
    }
}
