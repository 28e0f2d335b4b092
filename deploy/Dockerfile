# Build it from the repository's root: docker build --file deploy/Dockerfile .
FROM rust:1.100-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release

# It has no PostgreSQL or Redis server, so it needs DATABASE_URL and REDIS_URL.
# A backup needs the client of the server's major version, so it has each one, from PostgreSQL's apt repository.
FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates gnupg postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install --yes --no-install-recommends \
        postgresql-client-14 postgresql-client-15 postgresql-client-16 postgresql-client-17 postgresql-client-18 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --user-group --create-home nonroot
USER 65532:65532
COPY --from=build /source/target/release/policydesk /usr/bin/policydesk
ENV POLICYDESK_LISTEN=0.0.0.0:3000 POLICYDESK_LOG_FORMAT=json
EXPOSE 3000
ENTRYPOINT ["policydesk"]
CMD ["serve"]
