package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import java.util.Optional;

/** What a store must know of operations before it may reorder them. */
final class Operations {
    private Operations() {}

    /** The key on whose queue an operation must keep its place among the others. */
    static Optional<String> keyOf(Operation operation) {
        return switch (operation) {
            case Operation.Add add -> Optional.of(add.claim().key());
            case Operation.Put put -> Optional.of(put.claim().key());
            case Operation.Remove remove -> Optional.of(remove.claim().key());
            case Operation.Peek peek -> Optional.of(peek.key());
            case Operation.WriteRecord write ->
                Optional.ofNullable(write.guard()).map(Claim::key);
            case Operation.ListClaims _, Operation.ReadRecord _, Operation.ScanRecords _ -> Optional.empty();
        };
    }
}
