# docs/reference/deployment.md has the steps. The gateway reads gateway.yaml from its volume.
#   docker compose run --rm -T gateway configure - < gateway.yaml
#   docker compose exec gateway gateway reload 1
# Never reload with "kill -s HUP": Docker takes it for a stop by hand, which ends unless-stopped.
name: chatgateway

services:
  gateway:
    build: ..
    image: chatgateway
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"] # for a proxy or a tunnel on this host
    volumes: ["state:/var/lib/gateway"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

volumes:
  state:
