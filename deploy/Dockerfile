# From the top of the repository: docker build -f deploy/Dockerfile -t countersign .
FROM node:22-bookworm-slim AS package
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=package /tmp/countersign-*.tgz /tmp/countersign.tgz
RUN npm install --omit=dev --no-audit --no-fund /tmp/countersign.tgz \
  && npm cache clean --force \
  && mkdir /data \
  && chown node /data
USER node
ENV HOST=0.0.0.0 PORT=3000 COUNTERSIGN_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
# Not through npm, so that SIGTERM reaches the worker and running tools can finish.
ENTRYPOINT ["node", "node_modules/countersign/dist/cli.js"]
CMD ["start"]
