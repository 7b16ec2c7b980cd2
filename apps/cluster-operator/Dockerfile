# From the repository's root: docker build -f apps/cluster-operator/Dockerfile .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm install --global "$(node --print 'require("./package.json").packageManager')" \
  && pnpm install --frozen-lockfile \
  && pnpm --filter @keelson/cluster-operator build

FROM mambaorg/micromamba:2 AS programs
RUN micromamba install --yes --name base --override-channels --channel conda-forge \
  kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd

FROM node:24-slim
COPY --from=programs /opt/conda /opt/conda
ENV KUBEBUILDER_ASSETS=/opt/conda/bin
COPY --from=build /source/apps/cluster-operator/dist /app
RUN echo '{"type":"module"}' > /app/package.json
USER 65532:65532
ENTRYPOINT ["node", "/app/main.js"]
