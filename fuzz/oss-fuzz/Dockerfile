FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends libxxhash-dev libz3-dev make zip
# The same as main_repo in project.yaml.
ARG REPOSITORY=https://example.com/storeproof.git
RUN git clone --depth 1 "$REPOSITORY" storeproof
WORKDIR $SRC/storeproof
COPY build.sh $SRC/
