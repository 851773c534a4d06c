package dev.leasehold.locks.claims;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The text in which the engine stores things. Each field ends with a space, and a text follows its length, so users'
 * text needs no escaping: {@code 42 5 a b c }. Readers ignore further fields, which leaves room to add some.
 */
public final class Fields {
    private final StringBuilder written;

    public Fields() {
        this("");
    }

    /** Starts with a prefix that is not a field. */
    Fields(String prefix) {
        written = new StringBuilder(96).append(prefix);
    }

    public Fields number(long number) {
        written.append(number).append(' ');
        return this;
    }

    public Fields flag(boolean flag) {
        return number(flag ? 1 : 0);
    }

    public Fields text(String text) {
        written.append(text.length()).append(' ').append(text).append(' ');
        return this;
    }

    public byte[] bytes() {
        return toString().getBytes(UTF_8);
    }

    @Override
    public String toString() {
        return written.toString();
    }

    /** Reads fields in the order in which they were written. Malformed text gives IllegalArgumentException. */
    public static final class Reader {
        private final String source;
        private int position;

        public Reader(String source) {
            this.source = source;
        }

        public Reader(byte[] source) {
            this(new String(source, UTF_8));
        }

        public boolean hasMore() {
            return position < source.length();
        }

        public long number() {
            int end = source.indexOf(' ', position);
            if (end < 0) {
                throw new IllegalArgumentException("a stored field is missing");
            }
            long number = Long.parseLong(source, position, end, 10);
            position = end + 1;
            return number;
        }

        public boolean flag() {
            return number() != 0;
        }

        public String text() {
            long length = number();
            if (length < 0 || length >= source.length() - position) {
                throw new IllegalArgumentException("a stored text is cut short");
            }
            String text = source.substring(position, position + (int) length);
            position += text.length() + 1;
            return text;
        }
    }
}
