package dev.leasehold.testbed.sidecar;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Calls a sidecar. Headers are given as name, value, name, value. A broken connection is an UncheckedIOException. */
public final class LockClient {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    public record Reply(int status, HttpHeaders headers, String body) {
        public JsonNode json() {
            return parse(body);
        }

        public String lease() {
            return json().required("lease").asText();
        }

        public long token() {
            return json().required("token").asLong();
        }

        /** The problem's code, or empty if this is not a problem. */
        public String code() {
            return status < 400 ? "" : json().path("code").asText();
        }

        /** Empty if it is missing. */
        public String header(String name) {
            return headers.firstValue(name).orElse("");
        }
    }

    private final int port;

    public LockClient(int port) {
        this.port = port;
    }

    /** The target is what follows {@code /v1/locks/}, such as {@code stock/apples?wait=5s}. */
    public Reply acquire(String target, String... headers) {
        return send("POST", "/v1/locks/" + target, "", headers);
    }

    /** Asks for a held-open lease, and returns without waiting for the answer. */
    public EventStream holdOpen(String target, String... headers) {
        return new EventStream(port, "POST", "/v1/locks/" + target, headers);
    }

    public EventStream watch(String path) {
        return new EventStream(port, "GET", path);
    }

    public Reply lease(String id) {
        return get("/v1/leases/" + id);
    }

    public Reply release(String id) {
        return send("DELETE", "/v1/leases/" + id, "");
    }

    public Reply get(String path) {
        return send("GET", path, "");
    }

    public Reply putValue(String target, String value, String... headers) {
        return send("PUT", "/v1/values/" + target, value, headers);
    }

    public Reply send(String method, String path, String body, String... headers) {
        try {
            return sendAsync(method, path, body, headers).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException broken ? new UncheckedIOException(broken) : e;
        }
    }

    public CompletableFuture<Reply> sendAsync(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new Reply(response.statusCode(), response.headers(), response.body()));
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("not JSON: " + json, e);
        }
    }
}
