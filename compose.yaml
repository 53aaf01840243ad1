# Cluster mode on one machine, with all four services in one container. See docs/guides/cluster.md for the .env file.
name: weir

x-weir: &weir
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-database: &database
  WEIR_DATABASE_URL: postgres://postgres@postgres:5432/postgres
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}

services:
  weir:
    <<: *weir
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *database
      WEIR_KAFKA_BROKERS: kafka:9092
      WEIR_OPERATOR_TOKEN: ${WEIR_OPERATOR_TOKEN:?set it in .env}
      WEIR_DATA_KEY: ${WEIR_DATA_KEY:?set it in .env}
      WEIR_VAULT_KEY: ${WEIR_VAULT_KEY:?set it in .env}
      WEIR_EXPORT_ROOT: /var/lib/weir/exports
    # Loopback only: this port also serves /metrics, and has no TLS.
    ports: ['127.0.0.1:7411:7411']
    volumes: ['exports:/var/lib/weir/exports']
    depends_on:
      migrate: { condition: service_completed_successfully }
      kafka: { condition: service_healthy }
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:7411/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 60s
    stop_grace_period: 30s
    restart: unless-stopped

  migrate:
    <<: *weir
    command: [migrate]
    environment: *database
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, which the server that only sets up the data does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  # It keeps no volume, as Weir recovers from an empty Kafka.
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, 'kafka:9092', --list]
      interval: 15s
      start_period: 60s
    restart: unless-stopped

volumes:
  exports:
  postgres:
