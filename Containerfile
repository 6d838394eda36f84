# docs/containers.md says how to build, configure and run this image.

FROM debian:bookworm-slim AS build
ARG DEBIAN_FRONTEND=noninteractive
WORKDIR /build/icelatch
COPY debian/control debian/
RUN apt-get update && apt-get build-dep --yes --no-install-recommends ./
COPY . .
RUN DEB_BUILD_OPTIONS="nocheck noautodbgsym" dpkg-buildpackage --build=binary --no-sign

FROM debian:bookworm-slim
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=build /build/icelatch_*.deb /tmp/
# The user is made first, so that its id is the same in every build. Versions are left to Debian,
# whose archive keeps only the newest.
# hadolint ignore=DL3008
RUN groupadd --gid 10001 icelatch \
    && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /var/lib/icelatch \
        --shell /usr/sbin/nologin icelatch \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl systemd-standalone-sysusers /tmp/icelatch_*.deb \
    && rm -rf /tmp/icelatch_*.deb /var/lib/apt/lists/*

# The default store and warehouse are then in /var/lib/icelatch.
ENV XDG_DATA_HOME=/var/lib \
    ICELATCH_SERVER_LISTEN=0.0.0.0:9083 \
    ICELATCH_HTTP_LISTEN=0.0.0.0:9090
VOLUME /var/lib/icelatch
USER 10001:10001
WORKDIR /var/lib/icelatch
# Thrift, HTTP, and REST if ICELATCH_REST_LISTEN turns it on.
EXPOSE 9083 9090 8181

# The port speaks TLS if the node has a certificate, which will not be for this address.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["sh", "-c", "for scheme in http https; do curl --fail --silent --show-error --insecure --noproxy '*' --max-time 2 $scheme://127.0.0.1:${ICELATCH_HTTP_LISTEN##*:}/readyz && exit 0; done; exit 1"]
STOPSIGNAL SIGTERM
ENTRYPOINT ["icelatch"]
CMD ["serve"]
