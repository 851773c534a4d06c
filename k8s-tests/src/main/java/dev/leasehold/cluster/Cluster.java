package dev.leasehold.cluster;

import dev.leasehold.testbed.Folders;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The test cluster as a whole, with the chart installed. It is never the cluster of the user's own kubeconfig. */
public final class Cluster {
    public static final String RELEASE = "leasehold";
    public static final String OPERATOR_NAMESPACE = "leasehold-system";

    private static final Path FOLDER = findFolder();
    private static final Path KUBECONFIG = FOLDER.resolve("kubeconfig");
    private static final KubernetesClient CLIENT = new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(Folders.read(KUBECONFIG)))
            .build();

    private Cluster() {}

    private static Path findFolder() {
        String folder = System.getenv("LEASEHOLD_CLUSTER");
        if (folder == null) {
            throw new IllegalStateException(
                    "this needs the test cluster: use mvn -Pcluster, or k8s-tests/cluster exec");
        }
        return Path.of(folder);
    }

    public static KubernetesClient client() {
        return CLIENT;
    }

    /** Waits long enough for a busy machine. */
    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(250))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    public static String kubectl(String... arguments) {
        return run("", List.of("kubectl"), arguments).orThrow();
    }

    public static String helm(String... arguments) {
        return run("", List.of("helm"), arguments).orThrow();
    }

    /** Installs or upgrades the chart with its defaults and these further flags, and waits for the operator. */
    public static void installChart(String... flags) {
        List<String> upgrade = List.of(
                "helm",
                "upgrade",
                RELEASE,
                "helm/leasehold",
                "--install",
                "--wait",
                "--reset-values",
                "--namespace=" + OPERATOR_NAMESPACE);
        run("", upgrade, flags).orThrow();
    }

    /** Returns once exactly that many of the operator's pods exist, all ready. */
    public static void scaleOperator(int replicas) {
        kubectl("scale", "deployment", "--all", "--namespace", OPERATOR_NAMESPACE, "--replicas=" + replicas);
        await("the operator to have " + replicas + " pods")
                .until(
                        Cluster::operatorPods,
                        pods -> pods.size() == replicas && pods.stream().allMatch(Pods::ready));
    }

    public static List<Pod> operatorPods() {
        return CLIENT.pods().inNamespace(OPERATOR_NAMESPACE).list().getItems();
    }

    public static void restartApiServer() {
        control("restart-api-server");
    }

    /** Meanwhile the node reports nothing and acts on nothing, and its containers run on. */
    public static void withKubeletPaused(Runnable action) {
        control("signal-kubelet", "STOP");
        try {
            action.run();
        } finally {
            control("signal-kubelet", "CONT");
        }
    }

    static void control(String... arguments) {
        run("", List.of("k8s-tests/cluster"), arguments).orThrow();
    }

    static Path podLogs() {
        return FOLDER.resolve("pod-logs");
    }

    static Outcome run(String input, List<String> program, String... arguments) {
        List<String> command = new ArrayList<>(List.of("env", "KUBECONFIG=" + KUBECONFIG));
        command.addAll(program);
        command.addAll(List.of(arguments));
        return Outcome.of(command, input);
    }
}
