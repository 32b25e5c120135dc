FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends libxxhash-dev libz3-dev make zip
COPY . $SRC/storeproof
WORKDIR $SRC/storeproof
COPY .clusterfuzzlite/build.sh $SRC/
