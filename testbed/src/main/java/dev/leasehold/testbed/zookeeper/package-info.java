/** ZooKeeper servers in child JVMs, run from the jars on this class path. */
@NullMarked
package dev.leasehold.testbed.zookeeper;

import org.jspecify.annotations.NullMarked;
