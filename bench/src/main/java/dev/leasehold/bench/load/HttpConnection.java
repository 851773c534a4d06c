package dev.leasehold.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A keep-alive connection to a loopback port, with one request at a time. A full client would cost more than the server. */
public final class HttpConnection implements AutoCloseable {
    private final SocketChannel channel;
    private final String host;
    private ByteBuffer received = ByteBuffer.allocate(1024);

    public HttpConnection(int port) {
        host = "Host: 127.0.0.1:" + port + "\r\n";
        try {
            channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Answer call(String method, String target) {
        return call(method, target, "", "");
    }

    /** Each of the {@code headers} ends with CRLF. */
    public Answer call(String method, String target, String headers, String body) {
        send(method, target, headers, body);
        Answer answer = receive();
        while (answer == null) {
            answer = receive();
        }
        return answer;
    }

    public void send(String method, String target, String headers, String body) {
        String length = method.startsWith("P") ? "Content-Length: " + body.length() + "\r\n" : "";
        String request = method + " " + target + " HTTP/1.1\r\n" + host + headers + length + "\r\n" + body;
        ByteBuffer bytes = ByteBuffer.wrap(request.getBytes(ISO_8859_1));
        try {
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads once, and gives the answer if that completes it. */
    public @Nullable Answer receive() {
        read();
        Answer answer = Answer.parse(received.array(), received.position());
        if (answer != null) {
            received.clear();
        }
        return answer;
    }

    /** Reads a stream up to the end of its first event, and gives all that has arrived. */
    public String firstEvent() {
        String text = "";
        while (!text.contains("}\n\n")) {
            read();
            text = new String(received.array(), 0, received.position(), ISO_8859_1);
            Answer refusal = Answer.parse(received.array(), received.position());
            if (refusal != null) {
                refusal.expect(200);
            }
        }
        return text;
    }

    /** Reads a stream to its end. */
    public Answer rest() {
        Answer answer = Answer.parse(received.array(), received.position());
        while (answer == null) {
            answer = receive();
        }
        received.clear();
        return answer;
    }

    private void read() {
        if (!received.hasRemaining()) {
            received = ByteBuffer.allocate(received.capacity() * 4).put(received.flip());
        }
        try {
            if (channel.read(received) < 0) {
                throw new EOFException("the server closed the connection");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** From now on {@link #receive} does not block. */
    void register(Selector selector, Object attachment) throws IOException {
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, attachment);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
