# docs/deployment.md has the steps. The gateway reads gateway.yaml from its volume.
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
