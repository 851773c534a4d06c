package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Workloads;
import io.fabric8.kubernetes.client.utils.Serialization;
import org.junit.jupiter.api.Test;

@ClusterTest
class ReadinessTest {
    @Test
    void anExternalBackendsTroublesAreNamedOneAfterAnother(Sandbox sandbox) {
        OwnRedis redis = OwnRedis.start(sandbox);
        sandbox.applyLock("job", "{lease: {ttl: 5s}, backend: " + redis.backend() + "}");
        assertThat(Locks.awaitReason(sandbox, "job", "SecretUnusable")).contains("no Secret 'login'");

        redis.storePassword("mistaken");
        assertThat(Locks.awaitReason(sandbox, "job", "Unauthorized")).doesNotContain("mistaken");

        redis.run("config set maxmemory 100mb maxmemory-policy allkeys-lru");
        redis.storePassword("first");
        assertThat(Locks.awaitReason(sandbox, "job", "Misconfigured")).contains("noeviction");

        redis.run("config set maxmemory-policy noeviction");
        sandbox.kubectl("wait", "dlock/job", "--for=condition=Ready", "--timeout=2m");

        sandbox.kubectl("delete", "pod", "cache");
        assertThat(Locks.awaitReason(sandbox, "job", "Unreachable")).contains("cache.");
    }

    /** The webhook's authority is the operator's own, so nobody else trusts it. */
    @Test
    void anUntrustedCertificateIsNamed(Sandbox sandbox) {
        String address = "leasehold-webhook." + Cluster.OPERATOR_NAMESPACE + ".svc:443";
        sandbox.applyLock("job", "{backend: {redis: {external: {addresses: ['" + address + "'], tls: {}}}}}");

        assertThat(Locks.awaitReason(sandbox, "job", "UntrustedCertificate")).contains(address, "caSecretName");
    }

    @Test
    void aProvisionedBackendsTroublesAreNamed(Sandbox sandbox) {
        sandbox.kubectl("create", "secret", "generic", "leasehold-redis-taken");
        sandbox.applyLock("taken", "{backend: {redis: {name: taken}}}");
        sandbox.applyLock("volume", "{backend: {redis: {name: volume, storage: {storageClassName: none}}}}");
        sandbox.applyLock("node", "{backend: {redis: {name: node, nodeSelector: {no-such: node}}}}");
        sandbox.applyLock("crash", "{backend: {redis: {name: crash, image: '" + Workloads.BUSYBOX + "'}}}");

        assertThat(Locks.awaitReason(sandbox, "taken", "NameTaken")).contains("Secret leasehold-redis-taken");
        assertThat(Locks.awaitReason(sandbox, "volume", "VolumeUnbound")).contains("StorageClass");
        assertThat(Locks.awaitReason(sandbox, "node", "Unschedulable")).contains("node affinity/selector");
        assertThat(Locks.awaitReason(sandbox, "crash", "ServerCrashing")).contains("kubectl logs");
    }

    @Test
    void whatTheApiServerCannotCheckShowsInReady(Sandbox sandbox) {
        sandbox.applyLock(
                "job",
                "{backend: {zookeeper: {external: {addresses: ['absent:1']}}}, schedule: {cron: '0 0 30 2 *', http: {port: 80}}}");

        assertThat(Locks.awaitReason(sandbox, "job", "InvalidSpec")).startsWith("spec.schedule.cron: ");
    }

    @Test
    void aPodThatNamesNoLockOrAnUnknownOneIsToldSo(Sandbox sandbox) {
        assertThatThrownBy(() -> sandbox.create(Workloads.pod("none", "", Workloads.IDLE)))
                .hasMessageContaining("leasehold.dev/locks must name");

        assertThat(sandbox.tryApply(Serialization.asYaml(Workloads.pod("early", "typo", Workloads.IDLE)))
                        .orThrow())
                .contains("Warning: there is no DistributedLock 'typo'");
        assertThat(Locks.awaitEvent(sandbox, "UnknownLock")).contains("'typo'");
    }
}
