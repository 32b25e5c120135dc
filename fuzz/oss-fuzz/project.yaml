# Fill in the three addresses, and the one in the Dockerfile, before sending this to OSS-Fuzz.
homepage: https://example.com/storeproof
main_repo: https://example.com/storeproof.git
primary_contact: maintainer@example.com
language: c
base_os_version: ubuntu-24-04
fuzzing_engines:
  - libfuzzer
  - afl
sanitizers:
  - address
  - undefined
  - memory
