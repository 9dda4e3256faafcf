# One node on SQLite, at port 8000:  docker compose up -d
# A cluster, at port 8080:           docker compose --profile cluster up -d balancer
name: parley

x-parley: &parley
  build: .
  init: true
  restart: unless-stopped
  env_file: [{ path: .env, required: false }]
  # The host token is saved here unless .env sets one, so all nodes share it.
  volumes: ["data:/data"]

services:
  parley:
    <<: *parley
    ports: ["8000:8000"]
    # The sandbox for uploads needs this line. docs/operations.md says what it permits.
    # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    environment:
      # The container's own address is of no use to entrants.
      PARLEY_PUBLIC_URL: ${PARLEY_PUBLIC_URL:-http://localhost:8000}

  balancer:
    profiles: [cluster]
    image: haproxy:3.0
    restart: unless-stopped
    ports: ["8080:8080"]
    configs: [{ source: haproxy, target: /usr/local/etc/haproxy/haproxy.cfg }]
    depends_on: [node]

  node:
    <<: *parley
    profiles: [cluster]
    scale: 2
    environment:
      PARLEY_PUBLIC_URL: ${PARLEY_PUBLIC_URL:-http://localhost:8080}
      PARLEY_DB: postgresql://parley@postgres/parley
      PGPASSWORD: ${POSTGRES_PASSWORD:-parley}
      PARLEY_BUS: nats://nats:4222
    depends_on:
      postgres: { condition: service_healthy }
      nats: { condition: service_started }

  # Neither of these is published: only the nodes can reach them.
  postgres:
    profiles: [cluster]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: parley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-parley}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, parley]
      interval: 2s
      retries: 30

  nats:
    profiles: [cluster]
    image: nats:2
    restart: unless-stopped

configs:
  haproxy:
    content: |
      global
        maxconn 20000
      defaults
        mode http
        option forwardfor
        option redispatch
        timeout connect 2s
        timeout client 2m
        timeout server 2m
      resolvers docker
        parse-resolv-conf
      listen parley
        bind :8080
        balance leastconn
        option httpchk GET /api/health
        server-template node 16 node:8000 check inter 1s fall 3 rise 1 resolvers docker init-addr none

volumes:
  data:
  postgres:
