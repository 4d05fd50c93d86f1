# Three nodes to try out, with no tokens and no TLS: docker compose -f deploy/compose.yaml up
# SDKs on this machine connect to 127.0.0.1:7440,127.0.0.1:7450,127.0.0.1:7460.
name: entente

x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 20s

x-settings: &settings
  ENTENTE_CLUSTER: a=a:7442,b=b:7442,c=c:7442
  ENTENTE_INSECURE: "true"

services:
  a:
    <<: *node
    environment: {<<: *settings, ENTENTE_NODE: a}
    ports: ["127.0.0.1:7440:7440", "127.0.0.1:7441:7441"]
    volumes: ["a:/data"]
  b:
    <<: *node
    environment: {<<: *settings, ENTENTE_NODE: b}
    ports: ["127.0.0.1:7450:7440", "127.0.0.1:7451:7441"]
    volumes: ["b:/data"]
  c:
    <<: *node
    environment: {<<: *settings, ENTENTE_NODE: c}
    ports: ["127.0.0.1:7460:7440", "127.0.0.1:7461:7441"]
    volumes: ["c:/data"]

volumes: {a: {}, b: {}, c: {}}
