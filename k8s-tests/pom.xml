<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.leasehold</groupId>
    <artifactId>leasehold</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>leasehold-k8s-tests</artifactId>
</project>
