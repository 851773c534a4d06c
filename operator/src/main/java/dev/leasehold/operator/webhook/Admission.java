package dev.leasehold.operator.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.leasehold.operator.Installation;
import dev.leasehold.operator.inject.Injection;
import dev.leasehold.operator.inject.Refusal;
import dev.leasehold.operator.kube.Json;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiPredicate;

/** Answers the API server's review of a new pod. */
public final class Admission {
    private final Installation installation;
    private final BiPredicate<String, String> lockExists;
    private final MeterRegistry meters;

    /** @param lockExists takes a namespace and a name */
    public Admission(Installation installation, BiPredicate<String, String> lockExists, MeterRegistry meters) {
        this.installation = installation;
        this.lockExists = lockExists;
        this.meters = meters;
    }

    JsonNode review(JsonNode review) {
        JsonNode request = review.path("request");
        ObjectNode answer = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", "admission.k8s.io/v1")
                .put("kind", "AdmissionReview");
        ObjectNode response =
                answer.putObject("response").put("uid", request.path("uid").asText());
        String outcome = "injected";
        try {
            Injection injection = Injection.of(request.path("object"), installation);
            response.put("allowed", true)
                    .put("patchType", "JSONPatch")
                    .put("patch", Json.text(injection.patch()).getBytes(UTF_8));
            injection.locks().stream()
                    .filter(lock -> !lockExists.test(request.path("namespace").asText(), lock))
                    .forEach(lock -> response.withArrayProperty("warnings")
                            .add("there is no DistributedLock '" + lock + "' yet; the pod will wait for it"));
        } catch (Refusal refusal) {
            outcome = "refused";
            response.put("allowed", false).putObject("status").put("code", 400).put("message", refusal.getMessage());
        }
        meters.counter("leasehold.operator.admissions", "outcome", outcome).increment();
        return answer;
    }
}
