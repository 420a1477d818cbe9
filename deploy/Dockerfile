# From the repository's root:  docker build --file deploy/Dockerfile --target cpu .
# The targets are cpu, cuda and minio.

FROM python:3.12-slim AS base
ENV MATINEE_HOME=/data/home MATINEE_CACHE=/data/cache HF_HOME=/data/cache/hub \
    UV_SYSTEM_PYTHON=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
RUN pip install --no-cache-dir uv \
    && useradd --create-home matinee \
    && install --directory --owner matinee /data /data/home /data/cache
WORKDIR /source
COPY pyproject.toml requirements.txt ./
ENTRYPOINT ["matinee"]

# The dependencies come before the source, so that a change to it rebuilds only a thin layer.
FROM base AS cuda
RUN uv pip install --requirements pyproject.toml --constraints requirements.txt
COPY . .
RUN uv pip install --no-deps .
USER matinee
WORKDIR /data

FROM mambaorg/micromamba:2 AS minio
# MinIO no longer publishes images.
RUN micromamba install --yes --name base --channel conda-forge minio-server curl \
    && micromamba clean --all --yes
USER root
RUN install --directory --owner "$MAMBA_USER" /data
USER $MAMBA_USER
ENV PATH=/opt/conda/bin:$PATH MINIO_BROWSER=off MINIO_UPDATE=off
CMD ["minio", "server", "/data", "--quiet"]

FROM base AS cpu
RUN uv pip install --requirements pyproject.toml --constraints requirements.txt --torch-backend cpu
COPY . .
RUN uv pip install --no-deps .
USER matinee
WORKDIR /data
