# The team server of docs/teams.md:
#   docker build --tag hornbox .
#   docker run --publish 8080:8080 --env HORNBOX_STORE --volume "$PWD:/project:ro" hornbox
FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends npm
WORKDIR /source
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 hornbox && install --directory --owner hornbox /project
COPY --from=build /source/target/release/hornbox /usr/local/bin/
COPY LICENSE THIRD-PARTY-NOTICES.md /usr/share/doc/hornbox/
USER 10001
ENV HORNBOX_DIR=/project HORNBOX_CACHE_DIR=/home/hornbox/cache
WORKDIR /project
# This compiles the engine into the image, so that a replica is ready at once.
RUN hornbox query true
EXPOSE 8080
ENTRYPOINT ["hornbox"]
CMD ["serve", "--http", "0.0.0.0:8080"]
