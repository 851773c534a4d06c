package dev.leasehold.cluster.operations;

import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Workloads;
import io.fabric8.kubernetes.api.model.Pod;

/** A Redis that the user runs, as the Service {@code cache}, with the password {@code first}. */
record OwnRedis(Sandbox sandbox) {
    static final String BACKEND = "{redis: {external: {addresses: ['cache.%s.svc:6379'], secretName: login}}}";

    static OwnRedis start(Sandbox sandbox) {
        Pod pod = Workloads.pod(
                "cache", "", "exec redis-server --save '' --requirepass first --user admin on nopass +@all");
        pod.getMetadata().getLabels().remove("leasehold.dev/inject");
        pod.getSpec().getContainers().getFirst().setImage("docker.io/library/redis:8.8.0");
        sandbox.create(pod);
        sandbox.kubectl("expose", "pod", "cache", "--port=6379");
        sandbox.awaitPods("cache", 1);
        return new OwnRedis(sandbox);
    }

    String backend() {
        return BACKEND.formatted(sandbox.name());
    }

    void storePassword(String password) {
        sandbox.apply(
                "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: " + password + "}");
    }

    String run(String command) {
        return sandbox.exec("cache", Workloads.APP, "redis-cli -e --no-auth-warning --user admin --pass any " + command)
                .orThrow();
    }
}
