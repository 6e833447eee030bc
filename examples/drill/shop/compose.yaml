x-bug: &bug
  BUG: ${BUG:-}

services:
  orders-db:
    image: postgres:15
    environment:
      POSTGRES_USER: app
      POSTGRES_PASSWORD: app
      POSTGRES_DB: orders
    volumes:
      - ./orders/schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro

  ledger-db:
    image: postgres:15
    environment:
      - POSTGRES_USER=app
      - POSTGRES_PASSWORD=app
      - POSTGRES_DB=ledger
    volumes:
      - ./ledger/schema.sql:/docker-entrypoint-initdb.d/1-ledger.sql:ro
      - ./loyalty/schema.sql:/docker-entrypoint-initdb.d/2-loyalty.sql:ro

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1

  orders:
    build: orders
    environment: *bug
    ports:
      - "8000:8080"
    depends_on: [orders-db]
    restart: always

  relay:
    build: orders
    command: python3 relay.py
    environment: *bug
    depends_on: [orders-db, kafka]
    restart: always

  ledger:
    build: ledger
    environment:
      <<: *bug
    depends_on: [ledger-db, kafka]
    restart: always

  loyalty:
    build: loyalty
    expose: [8080]
    depends_on: [ledger-db]
    restart: always
