# Its steps are tested outside Docker: see docs/deploy.md. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t patchbay .

FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
# Installing builds too.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# tini passes signals on, and collects the children that hosted services leave.
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/starter /app/starter
RUN chmod +x /app/dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/patchbay \
    && install -d -o node -g node /workspace
USER node
WORKDIR /workspace
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:3000/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "patchbay"]
CMD ["serve", "--create", "--host", "0.0.0.0"]
