package dev.leasehold.operator.webhook;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.leasehold.operator.kube.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@link Admission} over HTTPS, in every replica. */
public final class WebhookServer {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookServer.class);
    private static final int PORT = 8443;

    /** The API server takes objects of up to 3 MiB. */
    private static final int MAX_REVIEW_BYTES = 4 << 20;

    private WebhookServer() {}

    public static void start(Admission admission, ServingKeys keys) throws IOException, GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new javax.net.ssl.KeyManager[] {keys}, null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(PORT), 128);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/inject", exchange -> {
            try (exchange) {
                answer(exchange, admission);
            }
        });
        server.start();
    }

    private static void answer(HttpExchange exchange, Admission admission) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_REVIEW_BYTES + 1);
        if (body.length > MAX_REVIEW_BYTES) {
            exchange.sendResponseHeaders(413, -1);
            return;
        }
        try {
            byte[] answer = Json.MAPPER.writeValueAsBytes(admission.review(Json.MAPPER.readTree(body)));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
        } catch (JsonProcessingException e) {
            exchange.sendResponseHeaders(400, -1);
        } catch (RuntimeException e) {
            LOG.error("A pod could not be reviewed", e);
            exchange.sendResponseHeaders(500, -1);
        }
    }
}
