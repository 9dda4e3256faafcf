FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/parley && /opt/parley/bin/pip install --no-cache-dir "/source[cluster]"

FROM python:3.13-slim
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap nodejs && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 parley && install -d -o parley /data
COPY --from=build /opt/parley /opt/parley
ENV PATH=/opt/parley/bin:$PATH PARLEY_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/api/health', timeout=5)"]
ENTRYPOINT ["parley"]
CMD ["serve", "--host", "0.0.0.0"]
