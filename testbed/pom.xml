<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.leasehold</groupId>
    <artifactId>leasehold</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>leasehold-testbed</artifactId>
  <description>Real servers on loopback, and faults to put them through, for tests, benchmarks and the demo.</description>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
    </dependency>
  </dependencies>
</project>
