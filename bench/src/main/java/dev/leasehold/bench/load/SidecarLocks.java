package dev.leasehold.bench.load;

/** A lock of one sidecar, for callers that block. */
public record SidecarLocks(int port, String lock) implements Locks {
    @Override
    public Caller caller() {
        HttpConnection connection = new HttpConnection(port);
        return new Caller() {
            @Override
            public Held acquire(String key) {
                String lease = connection
                        .call("POST", "/v1/locks/" + lock + "/" + key + "?wait=2m")
                        .expect(201)
                        .header("location");
                return () -> connection.call("DELETE", lease).expect(204);
            }

            @Override
            public void close() {
                connection.close();
            }
        };
    }

    @Override
    public void close() {}
}
