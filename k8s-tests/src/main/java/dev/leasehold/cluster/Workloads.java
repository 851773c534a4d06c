package dev.leasehold.cluster;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.Map;

/**
 * Applications for tests: a shell script in a BusyBox container named {@code app}, with a read-only root, in pods that
 * are labelled {@code app=NAME}, ask for the given locks, pass {@code restricted} and have 2 s to terminate.
 */
public final class Workloads {
    public static final String APP = "app";
    public static final String SIDECAR = "leasehold";
    public static final String BUSYBOX = "docker.io/library/busybox:1.37";
    public static final String PYTHON = "docker.io/library/python:3.11-slim";
    /** A script that does nothing until SIGTERM. */
    public static final String IDLE = "trap exit TERM; sleep 86400 & wait";

    private Workloads() {}

    public static Pod pod(String name, String locks, String script) {
        PodTemplateSpec template = template(name, locks, script);
        return new PodBuilder()
                .withNewMetadataLike(template.getMetadata())
                .withName(name)
                .endMetadata()
                .withSpec(template.getSpec())
                .build();
    }

    public static Deployment deployment(String name, String locks, int replicas, String script) {
        return new DeploymentBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withReplicas(replicas)
                .withNewSelector()
                .withMatchLabels(Map.of("app", name))
                .endSelector()
                .withTemplate(template(name, locks, script))
                .endSpec()
                .build();
    }

    /** A Job that gets one attempt. */
    public static Job job(String name, String locks, String script) {
        PodTemplateSpec template = template(name, locks, script);
        template.getSpec().setRestartPolicy("Never");
        return new JobBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withBackoffLimit(0)
                .withTemplate(template)
                .endSpec()
                .build();
    }

    public static Container container(String name, String script) {
        return new ContainerBuilder()
                .withName(name)
                .withImage(BUSYBOX)
                .withCommand("sh", "-c", script)
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext()
                .build();
    }

    private static PodTemplateSpec template(String name, String locks, String script) {
        return new PodTemplateSpecBuilder()
                .withNewMetadata()
                .addToLabels("app", name)
                .addToLabels("leasehold.dev/inject", "true")
                .addToAnnotations("leasehold.dev/locks", locks)
                .endMetadata()
                .withNewSpec()
                .withTerminationGracePeriodSeconds(2L)
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(65532L)
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .withContainers(container(APP, script))
                .endSpec()
                .build();
    }
}
