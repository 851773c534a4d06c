package dev.leasehold.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class AnswerTest {
    @Test
    void aResponseIsCompleteAtItsLastByteAndNoSooner() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            StringBuilder body = new StringBuilder();
            random.ints(random.nextInt(60), 0, 4).forEach(pick -> body.append("\r\n0é".charAt(pick)));
            String framed = random.nextBoolean()
                    ? "Content-Length: " + body.length() + "\r\n\r\n" + body
                    : "transfer-encoding: chunked\r\n\r\n" + chunks(body.toString(), random);
            byte[] response = ("HTTP/1.1 201 Created\r\nLocation: /here\r\n" + framed).getBytes(ISO_8859_1);

            for (int length = 0; length < response.length; length++) {
                assertThat(Answer.parse(response, length)).isNull();
            }
            Answer answer = Answer.parse(response, response.length);
            assertThat(answer.expect(201).header("location")).isEqualTo("/here");
            assertThat(answer.body()).isEqualTo(body.toString());
        }
    }

    private static String chunks(String body, Random random) {
        StringBuilder chunks = new StringBuilder();
        for (int at = 0, size; at < body.length(); at += size) {
            size = 1 + random.nextInt(body.length() - at);
            chunks.append("%x\r\n%s\r\n".formatted(size, body.substring(at, at + size)));
        }
        return chunks + (random.nextBoolean() ? "0\r\n\r\n" : "0\r\nTrailer: value\r\n\r\n");
    }
}
