package dev.leasehold.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.testbed.Folders;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** A namespace of one's own that enforces the Pod Security level {@code restricted}. Closing it deletes it. */
public final class Sandbox implements AutoCloseable {
    private final String name;
    private final KubernetesClient client;
    private final Logs logs;

    /** The namespace's name starts with {@code prefix}. */
    public Sandbox(String prefix) {
        name = Cluster.client()
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withGenerateName(prefix + "-")
                        .addToLabels("pod-security.kubernetes.io/enforce", "restricted")
                        .endMetadata()
                        .build())
                .create()
                .getMetadata()
                .getName();
        client = Cluster.client().adapt(NamespacedKubernetesClient.class).inNamespace(name);
        logs = new Logs(name);
        Cluster.await("the default service account")
                .until(() -> client.serviceAccounts().withName("default").get() != null);
    }

    public String name() {
        return name;
    }

    /** Shared with every other sandbox, so not to be closed. */
    public KubernetesClient client() {
        return client;
    }

    public Logs logs() {
        return logs;
    }

    public String kubectl(String... arguments) {
        return tryKubectl(arguments).orThrow();
    }

    public Outcome tryKubectl(String... arguments) {
        return Cluster.run("", List.of("kubectl", "--namespace", name), arguments);
    }

    public void apply(String yaml) {
        tryApply(yaml).orThrow();
    }

    public Outcome tryApply(String yaml) {
        return Cluster.run(yaml, List.of("kubectl", "--namespace", name), "apply", "-f", "-");
    }

    /** Applies a folder of {@code examples/} as it stands. */
    public void applyExample(String example) {
        kubectl("apply", "-f", "examples/" + example);
    }

    /** Applies a DistributedLock whose spec is one line of YAML. */
    public void applyLock(String lock, String spec) {
        apply("---\n{apiVersion: leasehold.dev/v1alpha1, kind: DistributedLock, metadata: {name: %s}, spec: %s}"
                .formatted(lock, spec));
    }

    public <T extends HasMetadata> T create(T resource) {
        return client.resource(resource).create();
    }

    /** The DistributedLock as the API server has it now. */
    public JsonNode lock(String lock) {
        String json = client.raw("/apis/leasehold.dev/v1alpha1/namespaces/" + name + "/distributedlocks/" + lock);
        if (json == null) {
            throw new IllegalStateException("no lock " + lock + " in " + name);
        }
        return client.getKubernetesSerialization().unmarshal(json, JsonNode.class);
    }

    public void awaitReady(String lock) {
        Cluster.await("the lock " + lock + " to be Ready")
                .until(
                        () -> lock(lock).at("/status/conditions"),
                        conditions -> conditions
                                .valueStream()
                                .anyMatch(condition -> condition
                                                .path("type")
                                                .asText()
                                                .equals("Ready")
                                        && condition.path("status").asText().equals("True")));
    }

    public Pod pod(String pod) {
        return client.pods().withName(pod).require();
    }

    /** The pods with this value of the label {@code app}, terminating ones included. */
    public List<Pod> pods(String app) {
        return client.pods().withLabel("app", app).list().getItems();
    }

    /** Waits until exactly that many of them are ready, and gives their names. */
    public List<String> awaitPods(String app, int count) {
        return Cluster.await(count + " ready pods of " + app)
                .until(
                        () -> pods(app).stream()
                                .filter(Pods::ready)
                                .map(Pods::name)
                                .sorted()
                                .toList(),
                        ready -> ready.size() == count);
    }

    public Outcome exec(String pod, String container, String script) {
        return tryKubectl("exec", pod, "--container", container, "--", "sh", "-c", script);
    }

    /** SIGKILL from the node, as the out-of-memory killer would send it. Gives a time just before. */
    public Instant killContainer(String pod, String container) {
        Cluster.await(container + " to run in " + pod)
                .until(() -> Pods.container(pod(pod), container)
                        .filter(status -> status.getState().getRunning() != null)
                        .isPresent());
        String id = Pods.container(pod(pod), container).orElseThrow().getContainerID();
        Instant before = Instant.now();
        Cluster.control("kill-container", id.replace("containerd://", ""));
        return before;
    }

    public List<Event> events() {
        return client.v1().events().list().getItems();
    }

    /** Writes down what a person would look at after a failure. */
    public void saveEvidence(Path folder) {
        Folders.write(
                folder.resolve("objects.yaml"),
                tryKubectl("get", "dlock,pods,pvc", "-o", "yaml").output());
        Folders.write(
                folder.resolve("events.txt"),
                tryKubectl("get", "events", "--sort-by=.lastTimestamp").output());
        Folders.write(
                folder.resolve("operator.log"),
                Cluster.operatorPods().stream()
                        .map(pod -> tryKubectl("logs", "--namespace", Cluster.OPERATOR_NAMESPACE, Pods.name(pod))
                                .output())
                        .collect(Collectors.joining("\n")));
        for (String container : logs.containers()) {
            Folders.write(
                    folder.resolve(container + ".container.log"),
                    logs.lines(container).stream().map(line -> line + "\n").collect(Collectors.joining()));
        }
    }

    /** Does not wait for the namespace to go. */
    @Override
    public void close() {
        logs.close();
        Cluster.client().namespaces().withName(name).delete();
    }
}
