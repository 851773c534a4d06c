/**
 * The store on ZooKeeper. All its nodes are persistent and belong to the engine's sessions, so nothing rests on a
 * ZooKeeper session, and a connection that fails is simply replaced. {@code Layout} shows the tree.
 */
@NullMarked
package dev.leasehold.locks.store.zookeeper;

import org.jspecify.annotations.NullMarked;
