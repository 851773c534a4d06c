package dev.leasehold.operator.provision;

import dev.leasehold.operator.Installation;
import dev.leasehold.operator.kube.Labels;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRuleBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPort;
import java.util.List;

/** How a backend's servers are reached, and by whom. */
final class Network {
    private Network() {}

    /**
     * Each member has a Service of its own, whose address outlives the pod. A pod's own DNS name would vanish while it
     * is replaced, which stalls Sentinel, and would then be cached for longer than a lease lasts.
     */
    static Service service(Anchor anchor, Layout layout, String member) {
        return new ServiceBuilder()
                .withMetadata(anchor.part(member))
                .withNewSpec()
                .addToSelector(anchor.selector())
                .addToSelector("statefulset.kubernetes.io/pod-name", member)
                .withPublishNotReadyAddresses(true)
                .withPorts(layout.allPorts().stream()
                        .map(port -> new ServicePortBuilder()
                                .withName("tcp-" + port)
                                .withProtocol("TCP")
                                .withPort(port)
                                .withNewTargetPort(port)
                                .build())
                        .toList())
                .endSpec()
                .build();
    }

    /** Admits the other members, the namespace's labelled pods and the operator. */
    static NetworkPolicy policy(Anchor anchor, Layout layout, String operatorNamespace) {
        var members = new NetworkPolicyPeer(null, null, anchor.pods());
        var sidecars = new NetworkPolicyPeer(null, null, labelled(Labels.INJECT, "true"));
        var operator = new NetworkPolicyPeer(
                null,
                labelled("kubernetes.io/metadata.name", operatorNamespace),
                labelled(Labels.NAME, Installation.OPERATOR_APP));
        return new NetworkPolicyBuilder()
                .withMetadata(anchor.part(anchor.name()))
                .withNewSpec()
                .withPodSelector(anchor.pods())
                .withPolicyTypes("Ingress")
                .withIngress(
                        new NetworkPolicyIngressRuleBuilder()
                                .withFrom(members)
                                .withPorts(ports(layout.allPorts()))
                                .build(),
                        new NetworkPolicyIngressRuleBuilder()
                                .withFrom(sidecars, operator)
                                .withPorts(ports(layout.clientPorts()))
                                .build())
                .endSpec()
                .build();
    }

    private static LabelSelector labelled(String key, String value) {
        return new LabelSelectorBuilder().addToMatchLabels(key, value).build();
    }

    private static List<NetworkPolicyPort> ports(List<Integer> ports) {
        return ports.stream()
                .map(port -> new NetworkPolicyPort(null, new IntOrString(port), "TCP"))
                .toList();
    }
}
