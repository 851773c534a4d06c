package dev.leasehold.locks.election;

/**
 * Who leads.
 *
 * @param name the leading pod, or empty if there is none or it is not known
 * @param validForMs how long this pod may act as leader without asking again; 0 unless {@code self}
 */
public record Leader(String name, boolean self, long token, long validForMs) {
    static final Leader UNKNOWN = new Leader("", false, 0, 0);
}
