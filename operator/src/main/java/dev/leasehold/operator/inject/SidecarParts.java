package dev.leasehold.operator.inject;

import dev.leasehold.operator.Installation;
import dev.leasehold.operator.kube.Containers;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The container and volumes that a pod is given. */
record SidecarParts(PodOptions options, Installation.Images images) {
    static final String BIN = "leasehold-bin";
    static final String BIN_PATH = "/leasehold";

    private static final String STATE = "leasehold-state";
    private static final String SCRATCH = "leasehold-tmp";
    private static final String STATE_PATH = "/var/run/leasehold";
    private static final String CONFIG_PATH = "/etc/leasehold";

    /**
     * A native sidecar. It has a startup probe alone: a restart would cost leases, and an outage of the backend must not
     * make the pod unready.
     */
    Container container(@Nullable Long user) {
        ContainerBuilder container = new ContainerBuilder()
                .withName(InjectedPod.SIDECAR)
                .withImage(images.sidecar())
                .withImagePullPolicy(images.pullPolicy())
                .withRestartPolicy("Always")
                .withEnv(
                        Containers.podField("LEASEHOLD_POD", "metadata.name"),
                        Containers.podField("LEASEHOLD_POD_UID", "metadata.uid"),
                        Containers.variable("LEASEHOLD_CONFIG", CONFIG_PATH),
                        Containers.variable("LEASEHOLD_STATE", STATE_PATH),
                        Containers.variable("LEASEHOLD_BIN", BIN_PATH),
                        Containers.variable("LEASEHOLD_PORT", options.port()),
                        Containers.variable("LEASEHOLD_MANAGEMENT_PORT", options.managementPort()),
                        Containers.variable("LEASEHOLD_LOG_LEVEL", options.logLevel()),
                        Containers.variable("LEASEHOLD_LOG_FORMAT", options.logFormat()))
                .withPorts(new ContainerPortBuilder()
                        .withName("leasehold")
                        .withContainerPort(options.managementPort())
                        .build())
                .withResources(options.resources())
                .withSecurityContext(Containers.restricted(user))
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withStartupProbe(new ProbeBuilder()
                        .withNewHttpGet()
                        .withPath("/q/health/started")
                        .withNewPort(options.managementPort())
                        .endHttpGet()
                        .withPeriodSeconds(1)
                        .withTimeoutSeconds(3)
                        .withFailureThreshold(180)
                        .build())
                // A sidecar's preStop hook runs as soon as the pod starts to terminate, long before its SIGTERM.
                .withNewLifecycle()
                .withNewPreStop()
                .withNewExec()
                .withCommand("/bin/sh", "-c", "touch \"$LEASEHOLD_STATE/terminating\"")
                .endExec()
                .endPreStop()
                .endLifecycle()
                .withVolumeMounts(
                        Containers.mount(BIN, BIN_PATH, false),
                        Containers.mount(STATE, STATE_PATH, false),
                        Containers.mount(SCRATCH, "/tmp", false));
        for (String lock : options.locks()) {
            container.addToVolumeMounts(Containers.mount(volumeName(lock), CONFIG_PATH + "/" + lock, true));
        }
        return container.build();
    }

    List<Volume> volumes() {
        return Stream.concat(
                        Stream.of(BIN, STATE, SCRATCH).map(Containers::scratch),
                        options.locks().stream().map(this::settings))
                .toList();
    }

    /** Required, so the kubelet holds the pod back until the lock has settings. */
    private Volume settings(String lock) {
        return new VolumeBuilder()
                .withName(volumeName(lock))
                .withNewProjected()
                .addNewSource()
                .withNewSecret()
                .withName(InjectedPod.settingsSecret(lock))
                .addNewItem(InjectedPod.SETTINGS_FILE, null, InjectedPod.SETTINGS_FILE)
                .endSecret()
                .endSource()
                .endProjected()
                .build();
    }

    private String volumeName(String lock) {
        return InjectedPod.SETTINGS + options.locks().indexOf(lock);
    }
}
