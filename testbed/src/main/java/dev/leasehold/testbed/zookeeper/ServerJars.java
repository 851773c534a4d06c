package dev.leasehold.testbed.zookeeper;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Picks what a server needs out of this JVM's class path, since a short class path starts sooner. */
final class ServerJars {
    private ServerJars() {}

    static String classPath() {
        return Stream.of(
                        "org/apache/zookeeper/ZooKeeper",
                        "org/apache/jute/Record",
                        "org/apache/commons/io/IOUtils",
                        "org/slf4j/Logger",
                        "org/slf4j/simple/SimpleLogger",
                        "org/xerial/snappy/Snappy",
                        "com/codahale/metrics/Reservoir",
                        "io/netty/buffer/ByteBuf",
                        "io/netty/channel/Channel",
                        "io/netty/channel/epoll/Epoll",
                        "io/netty/channel/unix/Unix",
                        "io/netty/handler/codec/ByteToMessageDecoder",
                        "io/netty/handler/ssl/SslContext",
                        "io/netty/resolver/NameResolver",
                        "io/netty/util/Version")
                .map(name -> ServerJars.class.getResource("/" + name + ".class"))
                .filter(Objects::nonNull)
                .map(url -> Path.of(URI.create(url.getPath().replaceFirst("!/.*", "")))
                        .toString())
                .distinct()
                .collect(Collectors.joining(File.pathSeparator));
    }
}
