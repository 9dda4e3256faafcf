# One node on SQLite: docker compose up -d
name: parley

services:
  parley:
    build: .
    init: true
    restart: unless-stopped
    ports: ["8000:8000"]
    env_file: [{ path: .env, required: false }]
    environment:
      # The container's own address is of no use to entrants.
      PARLEY_PUBLIC_URL: ${PARLEY_PUBLIC_URL:-http://localhost:8000}
    volumes: ["data:/data"]

volumes:
  data:
