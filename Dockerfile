# docker build --target operator .
# docker build --target sidecar .
ARG MAVEN_IMAGE=docker.io/library/maven:3.9-eclipse-temurin-25
ARG JRE_IMAGE=docker.io/library/eclipse-temurin:25-jre
# "source" compiles in a container; "prebuilt" takes what `make build` has left in the working tree.
ARG PROGRAMS=source

FROM ${MAVEN_IMAGE} AS source
COPY . /src
WORKDIR /src
ARG MAVEN_FLAGS=
RUN rm -rf ./*/target && mvn -B -ntp -q ${MAVEN_FLAGS} -Dmaven.test.skip=true -Dtrain=false -pl sidecar,operator -am package

FROM scratch AS prebuilt
COPY . /src

FROM ${PROGRAMS} AS programs

FROM ${JRE_IMAGE} AS operator
LABEL org.opencontainers.image.title=leasehold-operator
COPY --from=programs /src/operator/target/lib /opt/leasehold/lib
COPY --from=programs /src/operator/target/leasehold-operator.jar /opt/leasehold/
USER 10001:0
ENTRYPOINT ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=40", "-Xss512k", \
  "-XX:+UseCompactObjectHeaders", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", \
  "-jar", "/opt/leasehold/leasehold-operator.jar"]

FROM ${JRE_IMAGE} AS sidecar
LABEL org.opencontainers.image.title=leasehold-sidecar
COPY --from=programs /src/sidecar/target/quarkus-app /opt/leasehold/quarkus-app
COPY --from=programs /src/sidecar/target/leasehold-sidecar /src/sidecar/target/run /opt/leasehold/
# The JVM's ahead-of-time cache fits only the JVM and the jars that made it, so it is made here.
RUN /opt/leasehold/leasehold-sidecar --train
USER 10001:0
ENTRYPOINT ["/opt/leasehold/leasehold-sidecar"]
