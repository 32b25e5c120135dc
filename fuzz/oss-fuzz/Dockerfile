# Copyright 2026 The storeproof authors
#
# Licensed under the Apache License, Version 2.0 (the "License");
# you may not use this file except in compliance with the License.
# You may obtain a copy of the License at
#
#      http://www.apache.org/licenses/LICENSE-2.0
#
# Unless required by applicable law or agreed to in writing, software
# distributed under the License is distributed on an "AS IS" BASIS,
# WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
# See the License for the specific language governing permissions and
# limitations under the License.

FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# Ubuntu 24.04 has no LLVM 22 of its own.
ADD https://apt.llvm.org/llvm-snapshot.gpg.key /etc/apt/trusted.gpg.d/llvm.asc
RUN chmod 644 /etc/apt/trusted.gpg.d/llvm.asc && \
    echo 'deb https://apt.llvm.org/noble/ llvm-toolchain-noble-22 main' >/etc/apt/sources.list.d/llvm.list
RUN apt-get update && apt-get install -y --no-install-recommends \
    libjansson-dev libxxhash-dev libz3-dev llvm-22-dev make zip
# The same as main_repo in project.yaml.
ARG REPOSITORY=https://example.com/storeproof.git
RUN git clone --depth 1 "$REPOSITORY" storeproof
WORKDIR $SRC/storeproof
COPY build.sh $SRC/
