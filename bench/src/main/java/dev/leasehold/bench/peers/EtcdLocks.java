package dev.leasehold.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.bench.load.Answer;
import dev.leasehold.bench.load.HttpConnection;
import dev.leasehold.bench.load.Locks;
import dev.leasehold.testbed.Ports;
import dev.leasehold.testbed.Programs;
import dev.leasehold.testbed.Server;
import java.util.Base64;
import java.util.List;

/** A server of etcd, and its lock API over HTTP. Each caller keeps one lease for all its cycles. */
public final class EtcdLocks extends Server implements Locks {
    public EtcdLocks() {
        start();
    }

    @Override
    protected List<String> command() {
        String clients = "http://127.0.0.1:" + port();
        String peers = "http://127.0.0.1:" + Ports.free();
        return List.of(
                Programs.need("etcd"),
                "--data-dir=" + data(),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers);
    }

    @Override
    public Caller caller() {
        HttpConnection connection = new HttpConnection(port());
        String lease = post(connection, "/v3/lease/grant", "{\"TTL\":3600}").field("ID");
        return new Caller() {
            @Override
            public Held acquire(String key) {
                String name = Base64.getEncoder().encodeToString(key.getBytes(UTF_8));
                String owned = post(connection, "/v3/lock/lock", "{\"name\":\"" + name + "\",\"lease\":" + lease + "}")
                        .field("key");
                return () -> post(connection, "/v3/lock/unlock", "{\"key\":\"" + owned + "\"}");
            }

            @Override
            public void close() {
                connection.close();
            }
        };
    }

    private static Answer post(HttpConnection connection, String path, String json) {
        return connection.call("POST", path, "", json).expect(200);
    }
}
