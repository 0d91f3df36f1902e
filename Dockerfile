FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/gateway ./cmd/gateway \
    && install -d -m 0700 /out/lib/gateway

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/gateway /gateway
COPY --from=build --chown=65532:65532 /out/lib /var/lib
USER 65532:65532
# The gateway reads ./gateway.yaml if it is there, and keeps its state under ./data.
WORKDIR /var/lib/gateway
VOLUME /var/lib/gateway
ENV GATEWAY_LISTEN=0.0.0.0:8080 PATH=/
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["/gateway", "health"]
ENTRYPOINT ["/gateway"]
CMD ["serve"]
