#ifndef SP_BRIDGE_LLVM_WATCH_PLUGIN_WATCHER_H
#define SP_BRIDGE_LLVM_WATCH_PLUGIN_WATCHER_H

#include <llvm/Passes/PassBuilder.h>

namespace storeproof {

// Has the builder's pipelines watched, as the end of the plugin's file says.
void watch(llvm::PassBuilder &builder);

} // namespace storeproof

#endif
