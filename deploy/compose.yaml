# Matinee with a service for each queue. docs/deploying.md says how to use it.
name: matinee

x-settings: &settings
  MATINEE_DATABASE_URL: postgresql://matinee:${POSTGRES_PASSWORD:?set it in deploy/.env}@${SERVERS:-postgres}:5432/matinee
  MATINEE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@${SERVERS:-redis}:6379/0
  MATINEE_S3_URL: http://${SERVERS:-minio}:9000
  MATINEE_S3_ACCESS_KEY: matinee
  MATINEE_S3_SECRET_KEY: ${MINIO_PASSWORD:?set it in deploy/.env}
  MATINEE_ALLOW_HOSTS:
  MATINEE_COOKIES:
  MATINEE_DETECTOR:
  MATINEE_FACES:
  MATINEE_HOST_RATES:
  MATINEE_IN_FLIGHT:
  MATINEE_PROXY:
  MATINEE_RETRAIN_CRON:
  MATINEE_WEB_LISTEN: 0.0.0.0:8000
  MATINEE_WEB_URL:

x-kept: &kept
  restart: unless-stopped
  logging:
    driver: local

x-matinee: &matinee
  <<: *kept
  build: { context: .., dockerfile: deploy/Dockerfile, target: cpu }
  environment: *settings
  init: true
  stop_grace_period: 30s
  volumes:
    - cache:/data/cache
    - ${FILES:-./files}:/files:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    minio: { condition: service_healthy }
  healthcheck:
    test: [CMD, matinee, ready]
    interval: 30s
    timeout: 15s
    start_period: 15m # the first start downloads the models

x-gpu: &gpu
  <<: *matinee
  build: { context: .., dockerfile: deploy/Dockerfile, target: cuda }
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }

services:
  postgres:
    <<: *kept
    image: pgvector/pgvector:pg18
    # Statements and failing rows stay out of the log, since links may hold passwords.
    command: [postgres, --max_connections=300, --log_min_error_statement=panic, --log_error_verbosity=terse]
    environment:
      POSTGRES_USER: matinee
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    shm_size: 1gb
    ports: ["${LISTEN:-127.0.0.1}:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=matinee]
      interval: 5s
      start_period: 1m

  redis:
    <<: *kept
    image: redis:8
    user: redis
    # The password goes by standard input, where `ps` does not show it. Nothing is saved.
    command:
      - bash
      - -c
      - exec redis-server --save "" --maxmemory-policy noeviction - <<< "requirepass $$REDISCLI_AUTH"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    ports: ["${LISTEN:-127.0.0.1}:6379:6379"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  minio:
    <<: *kept
    build: { context: .., dockerfile: deploy/Dockerfile, target: minio }
    environment:
      MINIO_ROOT_USER: matinee
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?set it in deploy/.env}
    ports: ["${LISTEN:-127.0.0.1}:9000:9000"]
    volumes: ["minio:/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9000/minio/health/ready"]
      interval: 5s
      start_period: 1m

  ingest:
    <<: *matinee
    command: [worker, --queues, ingest]

  cpu:
    <<: *matinee
    command: [worker, --queues, cpu]

  gpu-detect:
    <<: *gpu
    command: [worker, --queues, gpu-detect]

  gpu-action:
    <<: *gpu
    command: [worker, --queues, gpu-action]

  train:
    <<: *gpu
    command: [worker, --queues, train]

  beat:
    <<: *matinee
    command: [beat]

  web:
    <<: *matinee
    command: [serve]
    ports: ["127.0.0.1:8000:8000"]

  flower:
    <<: *matinee
    entrypoint: [celery, --app=tasks.app, flower]
    environment:
      <<: *settings
      FLOWER_BASIC_AUTH: matinee:${FLOWER_PASSWORD:?set it in deploy/.env}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:5555/healthcheck')"]

  metrics:
    <<: *matinee
    command: [metrics, --listen, "0.0.0.0:9464"]
    ports: ["${LISTEN:-127.0.0.1}:9464:9464"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/metrics')"]

volumes:
  cache:
  minio:
  postgres:
