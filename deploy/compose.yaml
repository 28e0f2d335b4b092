# export POSTGRES_PASSWORD=...    letters and digits, since it goes into a URL
# docker compose --file deploy/compose.yaml up --detach
# docker compose --file deploy/compose.yaml run --rm policydesk user add NAME --role admin
# docker compose --file deploy/compose.yaml run --rm --user "$(id -u)" --volume "$PWD:/backups" policydesk backup /backups/FILE
name: policydesk

services:
  policydesk:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DATABASE_URL: postgres://policydesk:${POSTGRES_PASSWORD:?choose a password}@postgres/policydesk
      REDIS_URL: redis://redis
    ports: ["127.0.0.1:3000:3000"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: policydesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=policydesk]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  postgres:
