package dev.leasehold.operator.provision;

import dev.leasehold.operator.kube.Labels;
import dev.leasehold.operator.kube.NotReady;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says why a provisioned backend may not be answering, from the state of its pods. */
final class Diagnosis {
    private static final Set<String> IMAGE_FAILURES =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    private Diagnosis() {}

    /** Nothing if every server is ready. */
    static Optional<NotReady> of(String backend, int members, List<Pod> pods) {
        Optional<NotReady> stuck =
                pods.stream().flatMap(pod -> stuck(pod).stream()).findFirst();
        long ready = pods.stream()
                .filter(io.fabric8.kubernetes.client.readiness.Readiness::isPodReady)
                .count();
        if (stuck.isPresent() || ready == members) {
            return stuck;
        }
        return Optional.of(new NotReady(
                "Provisioning",
                ready + " of " + members + " servers are ready; if this lasts, see: kubectl describe "
                        + (pods.size() < members
                                ? "statefulset " + backend
                                : "pod -l " + Labels.BACKEND + "=" + backend)));
    }

    private static Optional<NotReady> stuck(Pod pod) {
        String name = pod.getMetadata().getName();
        for (PodCondition condition : pod.getStatus().getConditions()) {
            if ("Unschedulable".equals(condition.getReason())) {
                String why = String.valueOf(condition.getMessage());
                return Optional.of(
                        why.contains("PersistentVolumeClaim") || why.contains("persistent volumes")
                                ? new NotReady(
                                        "VolumeUnbound",
                                        "the claim " + ServerContainers.DATA + "-" + name
                                                + " has no volume; give the cluster a"
                                                + " default StorageClass, or create the lock with storage.storageClassName")
                                : new NotReady(
                                        "Unschedulable",
                                        "no node fits pod " + name + "; change its resources or scheduling fields: "
                                                + why));
            }
        }
        for (ContainerStatus container : pod.getStatus().getContainerStatuses()) {
            String reason = Optional.ofNullable(container.getState())
                    .map(ContainerState::getWaiting)
                    .map(waiting -> waiting.getReason())
                    .orElse("");
            if (IMAGE_FAILURES.contains(reason)) {
                return Optional.of(new NotReady(
                        "ImageUnavailable",
                        "pod " + name + " cannot pull " + container.getImage()
                                + "; check the lock's image, or the chart's registryOverride and imagePullSecrets"));
            }
            if (reason.equals("CrashLoopBackOff")) {
                return Optional.of(new NotReady(
                        "ServerCrashing",
                        "a server keeps stopping; see: kubectl logs --previous " + name + " -c "
                                + container.getName()));
            }
        }
        return Optional.empty();
    }
}
