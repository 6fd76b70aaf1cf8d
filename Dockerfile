# The embedded engine needs glibc, so Alpine will not do.
ARG NODE_IMAGE=node:20-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY tsconfig.json rolldown.config.ts ./
COPY scripts scripts
COPY src src
COPY web web
RUN npm run build:server && npm run build:web && npm prune --no-save --omit=dev

FROM ${NODE_IMAGE}
WORKDIR /app
COPY package.json LICENSE ./
COPY bin bin
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/bin/truespan.js /usr/local/bin/truespan && install -d -o node -g node -m 700 /data
USER node
# Listening beyond loopback turns on sign-in. The first tokens are made in /data.
ENV TRUESPAN_HOST=0.0.0.0 TRUESPAN_DATA_DIR=/data
VOLUME /data
EXPOSE 4317 4318
HEALTHCHECK --interval=15s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TRUESPAN_PORT || 4318}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["truespan"]
CMD ["serve"]
