# Two Solr nodes, one indexer and two servers, on one machine. See docs/guides/cluster.md.
#   DOCUMENTS=/srv/handbook docker compose up --build --detach
name: citewell

x-solr: &solr
  image: solr:10.0
  restart: unless-stopped
  depends_on: [zookeeper]
  healthcheck:
    test: [CMD, curl, --silent, --fail, "http://localhost:8983/solr/admin/info/health"]
    interval: 5s
    start_period: 2m

x-citewell: &citewell
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

# Solr has no password here, so its ports are not published.
x-index: &index
  CITEWELL_INDEX: solr://solr-1,solr-2/documents

services:
  zookeeper:
    image: zookeeper:3.9
    restart: unless-stopped
    environment: {ZOO_4LW_COMMANDS_WHITELIST: "mntr,conf,ruok"}
    volumes: ["zookeeper:/data", "zookeeper-log:/datalog"]

  solr-1:
    <<: *solr
    environment: {ZK_HOST: "zookeeper:2181", SOLR_HOST_ADVERTISE: solr-1, SOLR_HEAP: 1g}
    volumes: ["solr-1:/var/solr"]

  solr-2:
    <<: *solr
    environment: {ZK_HOST: "zookeeper:2181", SOLR_HOST_ADVERTISE: solr-2, SOLR_HEAP: 1g}
    volumes: ["solr-2:/var/solr"]

  indexer:
    <<: *citewell
    command: [index, --watch]
    environment: *index
    volumes: ["${DOCUMENTS:-./examples/handbook}:/documents:ro", "models:/data"]
    # The library gets a shard and a replica for each node that is up when it is made.
    depends_on:
      solr-1: {condition: service_healthy}
      solr-2: {condition: service_healthy}
    healthcheck:
      test: [CMD, citewell, versions, --no-sync]
      interval: 30s
      start_period: 5m

  server:
    <<: *citewell
    environment:
      <<: *index
      CITEWELL_IN: "" # A server has no folder.
    volumes: ["models:/data"]
    depends_on:
      indexer: {condition: service_healthy}
    deploy: {replicas: 2}
    ports: ["127.0.0.1:8000-8001:8000"]

volumes:
  zookeeper:
  zookeeper-log:
  solr-1:
  solr-2:
  models:
