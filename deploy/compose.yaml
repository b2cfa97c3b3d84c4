# Untested: see docs/deploy.md. Two replicas behind nginx, on PostgreSQL.
# Put POSTGRES_PASSWORD and PATCHBAY_SECRET in deploy/.env; make each with `openssl rand -hex 32`.
name: patchbay

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    PATCHBAY_DATABASE_URL: postgres://patchbay:${POSTGRES_PASSWORD:?}@postgres/patchbay
    PATCHBAY_SECRET: ${PATCHBAY_SECRET:?}
    PATCHBAY_PUBLIC_URL: ${PATCHBAY_PUBLIC_URL:-http://localhost:8080}
    PATCHBAY_METRICS_TOKEN: ${PATCHBAY_METRICS_TOKEN:-}
  depends_on:
    postgres:
      condition: service_healthy
  # Longer than the shutdown delay and the drain together.
  stop_grace_period: 30s
  restart: unless-stopped

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: patchbay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      # For `patchbay push` from this machine.
      - 127.0.0.1:5432:5432
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, patchbay]
      interval: 2s
      retries: 30
    restart: unless-stopped

  replica-1: *replica
  replica-2: *replica

  nginx:
    image: nginx:stable
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    ports:
      - 127.0.0.1:8080:80
    depends_on: [replica-1, replica-2]
    restart: unless-stopped

volumes:
  postgres:
