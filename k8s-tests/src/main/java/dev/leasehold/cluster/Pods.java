package dev.leasehold.cluster;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Optional;
import java.util.stream.Stream;

/** What a pod's status says. */
public final class Pods {
    private Pods() {}

    public static String name(Pod pod) {
        return pod.getMetadata().getName();
    }

    public static boolean ready(Pod pod) {
        return !pod.isMarkedForDeletion() && Readiness.isPodReady(pod);
    }

    /** The status of a container or an init container. */
    public static Optional<ContainerStatus> container(Pod pod, String name) {
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .filter(status -> status.getName().equals(name))
                .findAny();
    }
}
