package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.settings.Access.Address;

/** Says where a slot's primary is. The answer may be stale: a deposed primary finds no majority to confirm it. */
interface Topology {
    Primary primaryOf(int slot, Deadline deadline);

    /** Called after a failure, so that the next answer is fresh. */
    void forget();

    /** A server, and how many keep its data as far as the deployment knows, itself included. */
    record Primary(Address address, int members) {}

    /** One address, which someone else may move to a new primary. */
    record Fixed(Address address) implements Topology {
        @Override
        public Primary primaryOf(int slot, Deadline deadline) {
            return new Primary(address, 1);
        }

        @Override
        public void forget() {}
    }
}
