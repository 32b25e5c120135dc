// The shared object that is built from plugin.cpp, as bytes of this program.
#ifndef SP_BRIDGE_CLANG_PLUGIN_IMAGE_H
#define SP_BRIDGE_CLANG_PLUGIN_IMAGE_H

#include <stddef.h>

// The size is 0 in a build without LLVM's headers or a C++ compiler.
const char *sp_clang_plugin_image(size_t *size);

#endif
