package dev.leasehold.locks.claims;

import dev.leasehold.locks.store.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Who holds and how many wait.
 *
 * @param truncated whether there may be more of either
 */
public record Listing(List<Holder> holders, int waiters, boolean truncated) {
    /**
     * Applies the rule of granting to what a store listed.
     *
     * @param claims each key's claims together, from the head of its queue
     * @param limit how many claims were asked for
     * @param podUids gives the pod's UID for a session
     */
    public static Listing of(List<Claim> claims, int limit, UnaryOperator<String> podUids) {
        List<Holder> holders = new ArrayList<>();
        Admission admission = new Admission();
        String key = "";
        for (Claim claim : claims) {
            if (!claim.key().equals(key)) {
                key = claim.key();
                admission = new Admission();
            }
            Terms terms = Terms.decode(claim.details());
            if (admission.admits(terms)) {
                holders.add(Holder.of(key, claim.token(), terms, podUids.apply(claim.session())));
            }
        }
        return new Listing(holders, claims.size() - holders.size(), claims.size() >= limit);
    }

    public Listing cappedAt(int most) {
        return holders.size() <= most ? this : new Listing(List.copyOf(holders.subList(0, most)), waiters, true);
    }
}
