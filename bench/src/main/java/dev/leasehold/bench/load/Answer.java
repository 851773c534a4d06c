package dev.leasehold.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 response, parsed no further than callers need. */
public record Answer(String head, String body) {
    private static final Pattern FIELD = Pattern.compile("\\s*:\\s*\"?([^\",}]*)");
    private static final String LINE_END = "\r\n";

    /** Gives null until the bytes hold a whole response. */
    static @Nullable Answer parse(byte[] bytes, int length) {
        String text = new String(bytes, 0, length, ISO_8859_1);
        int blankLine = text.indexOf("\r\n\r\n");
        if (blankLine < 0) {
            return null;
        }
        String head = text.substring(0, blankLine + 2);
        String rest = text.substring(blankLine + 4);
        String size = find(head, "content-length:");
        if (size != null) {
            return rest.length() < Integer.parseInt(size) ? null : new Answer(head, rest);
        }
        String body = find(head, "transfer-encoding:") == null ? "" : joinChunks(rest);
        return body == null ? null : new Answer(head, body);
    }

    private static @Nullable String joinChunks(String chunks) {
        StringBuilder body = new StringBuilder();
        for (int at = 0, sizeEnd; (sizeEnd = chunks.indexOf(LINE_END, at)) >= 0; ) {
            int size = Integer.parseInt(chunks, at, sizeEnd, 16);
            if (size == 0) {
                return chunks.indexOf("\r\n\r\n", sizeEnd) < 0 ? null : body.toString();
            }
            at = sizeEnd + size + 4;
            if (at > chunks.length()) {
                break;
            }
            body.append(chunks, sizeEnd + 2, at - 2);
        }
        return null;
    }

    private static @Nullable String find(String head, String nameAndColon) {
        for (int line = head.indexOf('\n') + 1; line < head.length(); line = head.indexOf('\n', line) + 1) {
            if (head.regionMatches(true, line, nameAndColon, 0, nameAndColon.length())) {
                return head.substring(line + nameAndColon.length(), head.indexOf('\r', line))
                        .strip();
            }
        }
        return null;
    }

    public int status() {
        return Integer.parseInt(head, 9, 12, 10);
    }

    public Answer expect(int status) {
        if (status() != status) {
            throw new IllegalStateException("expected " + status + " but got " + status() + " " + body);
        }
        return this;
    }

    public String header(String name) {
        String value = find(head, name + ":");
        if (value == null) {
            throw new IllegalStateException("no " + name + " in " + head);
        }
        return value;
    }

    /** The first string, number or boolean of this name in a JSON body. */
    public String field(String name) {
        return field(body, name);
    }

    public static String field(String json, String name) {
        Matcher value = FIELD.matcher(json);
        int start = json.indexOf('"' + name + '"');
        if (start < 0 || !value.region(start + name.length() + 2, json.length()).lookingAt()) {
            throw new IllegalStateException("no " + name + " in " + json);
        }
        return value.group(1);
    }
}
