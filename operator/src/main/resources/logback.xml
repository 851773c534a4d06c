<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %msg%n</pattern>
    </encoder>
  </appender>
  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <encoder class="ch.qos.logback.classic.encoder.JsonEncoder">
      <withSequenceNumber>false</withSequenceNumber>
      <withNanoseconds>false</withNanoseconds>
      <withContext>false</withContext>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withFormattedMessage>true</withFormattedMessage>
    </encoder>
  </appender>

  <logger name="dev.leasehold" level="${LEASEHOLD_LOG_LEVEL:-info}"/>
  <!-- A backend's failures show in the Ready condition; its driver would repeat them every second. -->
  <logger name="org.apache.zookeeper" level="off"/>
  <logger name="org.apache.curator" level="off"/>
  <logger name="org.mariadb" level="off"/>
  <logger name="redis.clients" level="off"/>
  <!-- It warns that v1alpha1 is not a stable version. -->
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="error"/>
  <root level="warn">
    <appender-ref ref="${LEASEHOLD_LOG_FORMAT:-text}"/>
  </root>
</configuration>
