# From the checkout's root: docker build -f deploy/Dockerfile -t entente .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --no-transfer-progress -Dmaven.test.skip -pl coordinator -am package

FROM eclipse-temurin:17-jre
RUN useradd --uid 7440 --no-create-home entente && install -d -o entente /data
COPY --from=build /source/coordinator/target/classes /opt/entente/classes
COPY --from=build /source/coordinator/target/lib /opt/entente/lib
COPY deploy/entente /usr/local/bin/entente
USER 7440
ENV ENTENTE_DATA=/data ENTENTE_BIND=0.0.0.0
VOLUME /data
EXPOSE 7440 7441 7442
ENTRYPOINT ["entente"]
CMD ["serve"]
