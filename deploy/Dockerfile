# docker build -f deploy/Dockerfile -t wary .
FROM python:3.13-slim

WORKDIR /source
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY app app
COPY analysis analysis
COPY migrations migrations
COPY static static
COPY templates templates
RUN pip install --no-cache-dir --no-deps . && rm -r /source

# The study and its data are mounted, and never part of the image.
RUN useradd --uid 1000 wary && install -d -o wary /study
USER wary
ENV HOME=/tmp
WORKDIR /study
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["wary"]
CMD ["serve", "/study", "--host", "0.0.0.0"]
