# From the checkout's root: docker build -f deploy/Dockerfile -t entente .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --no-transfer-progress -Dmaven.test.skip -pl coordinator -am package \
  && mkdir /opt/entente && tar -xzf coordinator/target/entente-*.tar.gz --strip-components 1 -C /opt/entente

FROM eclipse-temurin:17-jre
RUN useradd --uid 7440 --no-create-home entente && install -d -m 700 -o entente /data /var/cache/entente
COPY --from=build /opt/entente /opt/entente
USER 7440
ENV PATH=/opt/entente/bin:$PATH ENTENTE_DATA=/data ENTENTE_BIND=0.0.0.0 XDG_CACHE_HOME=/var/cache/entente
# The start cache is part of the image, so that a container's first start is quick too.
RUN entente_await_cache=1 entente --version
# A node that moves gets a new address, so names are not kept long. gRPC has a cache of its own, beside the JVM's.
ENV JDK_JAVA_OPTIONS="-XX:MaxRAMPercentage=50 -Dnetworkaddress.cache.ttl=1 -Dsun.net.inetaddr.ttl=1 -Dsun.net.inetaddr.negative.ttl=1"
VOLUME /data
EXPOSE 7440 7441 7442
ENTRYPOINT ["entente"]
CMD ["serve"]
