// The version of storeproof, which is also that of the `core` target in a finding.
#ifndef SP_CORE_BASE_VERSION_H
#define SP_CORE_BASE_VERSION_H

#define SP_VERSION "0.1.0"
#define SP_RELEASE_DATE "2026-12-25"

#endif
