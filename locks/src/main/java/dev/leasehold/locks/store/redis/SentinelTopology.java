package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.store.redis.Replies.list;
import static dev.leasehold.locks.store.redis.Replies.text;

import dev.leasehold.locks.settings.Access.Address;
import dev.leasehold.locks.store.StoreException;
import java.util.List;
import java.util.function.IntFunction;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;

/** Asks the Sentinels. They remember replicas that are down, so their count does not shrink in a partition. */
final class SentinelTopology extends AskedTopology {
    private final Connections connections;
    private final List<Address> sentinels;
    private final String masterName;

    SentinelTopology(Connections connections, List<Address> sentinels, String masterName) {
        this.connections = connections;
        this.sentinels = sentinels;
        this.masterName = masterName;
    }

    @Override
    List<Address> informants() {
        return sentinels;
    }

    @Override
    Wire open(Address informant, Deadline deadline) {
        return connections.openSentinel(informant, deadline);
    }

    @Override
    IntFunction<Primary> ask(Wire sentinel, Deadline deadline) {
        List<Object> replies =
                sentinel.pipeline(deadline, List.of(about("get-master-addr-by-name"), about("replicas")));
        if (replies.getFirst() == null) {
            throw new StoreException(
                    StoreException.Reason.MISCONFIGURED,
                    "the Sentinel at " + sentinel.address() + " watches no master named " + masterName
                            + "; correct masterName");
        }
        List<?> address = list(Wire.orThrow(replies.getFirst()));
        var primary = new Primary(
                new Address(text(address.getFirst()), Integer.parseInt(text(address.getLast()))),
                1 + list(Wire.orThrow(replies.getLast())).size());
        return _ -> primary;
    }

    private CommandArguments about(String question) {
        return new CommandArguments(Command.SENTINEL).add(question).add(masterName);
    }
}
