// The plugin that watches a real pipeline, in Clang, in `opt` or in storeproof itself. It adds no
// pass. Where a watched run changes a function, it writes the function as it was and as it is to
// the log that log.h describes. It is C++ because LLVM's C API has no hooks into a pipeline.
//
// Most runs change nothing. So one copy of the function serves until a hash says that it is out of
// date, and a copy is printed only if a run has to be checked.
#include "bridge/llvm/watch/plugin/watcher.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <list>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/MemoryBuffer.h>
#include <mutex>
#include <unistd.h>

#include "bridge/llvm/watch/log.h"
#include "bridge/llvm/watch/plugin/copy.h"
#include "bridge/llvm/watch/plugin/marks.h"

using namespace llvm;

namespace storeproof {
namespace {

bool lists(StringRef list, StringRef name) {
    return !name.empty() && is_contained(split(list, ','), name);
}

// It only runs other passes, or analyses.
bool is_container(StringRef class_name) {
    static const StringRef parts[] = {"PassManager",         "PassAdaptor",
                                      "RequireAnalysisPass", "InvalidateAnalysisPass",
                                      "RepeatedPass",        "ModuleInlinerWrapperPass"};
    return any_of(parts, [&](StringRef part) { return class_name.contains(part); });
}

const Function *function_of(const Any &unit) {
    if (auto *loop = any_cast<const Loop *>(&unit))
        return (*loop)->getHeader()->getParent();
    auto *function = any_cast<const Function *>(&unit);
    return function ? *function : nullptr;
}

std::string text_of(const Module &module) {
    std::string text;
    raw_string_ostream(text) << module;
    return text;
}

class Log {
    int file;
    // rustc runs pipelines side by side, and their entries share one log.
    static inline std::mutex lock;
    static inline std::string last_after;

  public:
    bool lost = false;

    explicit Log(const std::string &path)
        : file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {
    }

    ~Log() {
        close(file);
    }

    void append(ArrayRef<StringRef> fields) {
        std::string entry;
        for (StringRef field : fields)
            entry.append(field).push_back('\0');
        static std::mutex writing;
        std::lock_guard<std::mutex> guard(writing);
        lost |= write(file, entry.data(), entry.size()) != ssize_t(entry.size());
    }

    void append_pair(StringRef pass, StringRef function, const Module &module, StringRef traits,
                     const std::string &before, const std::string &after) {
        std::lock_guard<std::mutex> guard(lock);
        append({SP_LOG_PAIR, pass, function, demangle(function), module.getSourceFileName(), traits,
                before == last_after ? StringRef() : before, after});
        last_after = after;
    }
};

// Adds the time for which it lives to a sum. Reading the processor's clock takes a system call, so
// this is only for work that takes far longer.
class Timed {
    uint64_t &microseconds;

    static uint64_t now() {
        timespec time;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return uint64_t(time.tv_sec) * 1000000 + uint64_t(time.tv_nsec) / 1000;
    }

  public:
    explicit Timed(uint64_t &sum) : microseconds(sum) {
        microseconds -= now();
    }

    ~Timed() {
        microseconds += now();
    }
};

// Follows one pipeline.
class Watcher {
    struct Pass {
        std::string name;
        bool is_container, is_named, is_about_memory;
    };

    // A function that a pass on the call graph may change, or delete.
    struct Member {
        WeakVH function;
        Names names;
        std::string text;
    };

    PassInstrumentationCallbacks &hooks;
    Log log;
    const std::string watched;
    const bool watches_pipeline = lists(watched, SP_WATCH_PIPELINE),
               watches_all = watches_pipeline || lists(watched, SP_WATCH_ALL),
               watches_memory = lists(watched, SP_WATCH_MEMORY),
               blames = lists(watched, SP_WATCH_BLAME);
    StringMap<Pass> passes; // by class
    uint64_t unchanged = 0, microseconds = 0;
    bool listed = false, has_loops = false;
    const Module *module = nullptr;
    Facts facts;
    bool has_facts = false, llvm_has_facts = false;

    // The run that is under way, and how many others have begun inside it.
    const Pass *running = nullptr;
    unsigned depth = 0;
    enum { FUNCTION, CALL_GRAPH, MODULE } scope = FUNCTION;

    // These last from one run to the next, for as long as no other pass comes between.
    const Function *function = nullptr;
    Marks marks = {};
    Names names;
    std::unique_ptr<Copy> copy; // null where it is out of date
    std::string module_text;    // empty where it is out of date

    std::list<Member> members;

    // A plugin's pass may have no name but its class's, which may be in a namespace.
    const Pass &pass_of(StringRef class_name, bool on_function) {
        auto [entry, is_new] = passes.try_emplace(class_name);
        Pass &pass = entry->second;
        if (!is_new)
            return pass;
        StringRef name = hooks.getPassNameForClassName(class_name);
        StringRef plain_class = class_name.substr(class_name.rfind(':') + 1);
        pass.name = name.empty() ? plain_class : name;
        pass.is_about_memory = lists(SP_WATCH_MEMORY_PASSES, name);
        for (StringRef given : {name, plain_class}) {
            if (on_function && lists(watched, given)) {
                pass.is_named = true;
                log.append({SP_LOG_RAN, given});
            }
        }
        pass.is_container = !pass.is_named && is_container(class_name);
        return pass;
    }

    void note_unit(const Any &unit) {
        if (any_cast<const Loop *>(&unit) && !std::exchange(has_loops, true))
            log.append({SP_LOG_LOOPS});
        auto *whole = any_cast<const Module *>(&unit);
        module = whole ? *whole : module;
        if (!whole || !optimizes || std::exchange(listed, true))
            return;
        for (const Function &each : *module)
            if (!each.isDeclaration())
                log.append({SP_LOG_FUNCTION, each.getName(), each.hasOptNone() ? "optnone" : ""});
    }

    void survey() {
        facts.survey(*module);
        has_facts = true;
    }

    std::unique_ptr<Copy> copy_of(const Function &real, Names &its_names) {
        module = real.getParent();
        if (!has_facts)
            survey();
        return std::make_unique<Copy>(real, Setting{its_names, facts, scope == CALL_GRAPH});
    }

    void forget_function() {
        copy.reset();
        if (std::exchange(function, nullptr))
            names.clear();
    }

    void begin_on_function(const Function &real) {
        if (function != &real) {
            forget_function();
            function = &real;
            marks = marks_of(real);
        }
        if (!copy) {
            Timed timed(microseconds);
            copy = copy_of(real, names);
        }
    }

    // A pass may deny its change, as `infer-alignment` does, so the hash has a say as well.
    void end_on_function(const Pass &pass, const PreservedAnalyses &preserved) {
        Marks old = std::exchange(marks, marks_of(*function));
        if (preserved.areAllPreserved() && marks.whole == old.whole) {
            unchanged++;
            return;
        }
        Timed timed(microseconds);
        std::unique_ptr<Copy> before = std::move(copy);
        bool is_memory = pass.is_about_memory || marks.accesses != old.accesses;
        if (!pass.is_named && !watches_all && !is_memory)
            return;
        std::string traits;
        if (is_memory)
            traits += SP_TRAIT_MEMORY;
        if (pass.is_named)
            traits += SP_TRAIT_NAMED;
        const std::string &old_text = before->text();
        copy = copy_of(*function, names);
        append_pair(pass, copy->name(), traits, old_text, copy->text());
    }

    // A pass may report a change where it made none.
    void append_pair(const Pass &pass, StringRef name, StringRef traits, const std::string &before,
                     const std::string &after) {
        if (before == after)
            unchanged++;
        else
            log.append_pair(pass.name, name, *module, traits, before, after);
    }

    void begin_on_call_graph(const LazyCallGraph::SCC &part) {
        for (const LazyCallGraph::Node &node : part) {
            Member &member = members.emplace_back();
            member.function = &node.getFunction();
            member.text = copy_of(node.getFunction(), member.names)->text();
        }
    }

    // Only these are known to change no function outside their part, but to delete it.
    void end_on_call_graph(const Pass &pass, const PreservedAnalyses &preserved) {
        if (preserved.areAllPreserved()) {
            unchanged++;
        } else if (!lists("inline,function-attrs", pass.name)) {
            log.append_pair(pass.name, "", *module, "", "", "");
        } else {
            for (Member &member : members) {
                auto *real = cast_or_null<Function>(member.function);
                if (!real || real->isDeclaration() || real->isDefTriviallyDead())
                    continue;
                std::unique_ptr<Copy> after = copy_of(*real, member.names);
                append_pair(pass, after->name(), std::string{SP_TRAIT_CALL_GRAPH}, member.text,
                            after->text());
            }
        }
        members.clear();
    }

    void end_on_module(const Pass &pass) {
        std::string before = std::exchange(module_text, text_of(*module));
        append_pair(pass, "", "", before, module_text);
    }

  public:
    bool optimizes = true;

    Watcher(PassInstrumentationCallbacks &hooks, StringRef path, StringRef watched)
        : hooks(hooks), log(path.str()), watched(watched) {
    }

    ~Watcher() {
        if (!log.lost)
            log.append({SP_LOG_END, std::to_string(unchanged), std::to_string(microseconds)});
    }

    void begin(StringRef class_name, const Any &unit) {
        note_unit(unit);
        if (running) {
            depth++;
            return;
        }
        const Function *real = function_of(unit);
        const Pass &pass = pass_of(class_name, real);
        if (!real)
            forget_function();
        if (pass.is_container)
            return;
        has_facts &= llvm_has_facts || !any_cast<const Module *>(&unit);
        if (blames)
            log.append({SP_LOG_BEGIN, pass.name});
        auto *part = any_cast<const LazyCallGraph::SCC *>(&unit);
        scope = real ? FUNCTION : part ? CALL_GRAPH : MODULE;
        if (scope != MODULE)
            module_text.clear();
        if (real ? !optimizes || !(pass.is_named || watches_all || watches_memory)
                 : !watches_pipeline || !module) {
            forget_function();
            return;
        }
        running = &pass;
        if (real)
            begin_on_function(*real);
        else if (part)
            begin_on_call_graph(**part);
        else if (module_text.empty())
            module_text = text_of(*module);
    }

    // `left` is false where the unit is a function or a loop, or is gone.
    void end(const PreservedAnalyses &preserved, bool left) {
        if (depth) {
            depth--;
        } else if (const Pass *pass = std::exchange(running, nullptr)) {
            if (scope == FUNCTION)
                end_on_function(*pass, preserved);
            else if (scope == CALL_GRAPH)
                end_on_call_graph(*pass, preserved);
            else
                end_on_module(*pass);
        } else if (left) {
            forget_function();
        }
    }

    // Our facts must be no fewer than LLVM's, so they come from the same state of the module, and
    // last as long. A pass that adds effects, as a sanitizer does, ends both.
    void analysed(StringRef class_name, bool is_valid) {
        if (class_name != "GlobalsAA" || !module)
            return;
        has_facts = llvm_has_facts = is_valid;
        if (is_valid)
            survey();
    }
};

} // namespace

void watch(PassBuilder &builder) {
    PassInstrumentationCallbacks *hooks = builder.getPassInstrumentationCallbacks();
    Dl_info self;
    if (!hooks || !dladdr(reinterpret_cast<void *>(watch), &self))
        return;
    auto image = MemoryBuffer::getFile(self.dli_fname);
    if (!image)
        return;
    auto [rest, watched] = (*image)->getBuffer().rsplit('\n');
    auto watcher = std::make_shared<Watcher>(*hooks, rest.rsplit('\n').second, watched);
    if (!lists(watched, SP_WATCH_BLAME))
        builder.registerPipelineStartEPCallback(
            [watcher](ModulePassManager &, OptimizationLevel level) {
                watcher->optimizes = level != OptimizationLevel::O0;
            });
    hooks->registerBeforeNonSkippedPassCallback(
        [watcher](StringRef pass, Any unit) { watcher->begin(pass, unit); });
    hooks->registerAfterPassCallback([watcher](StringRef, Any unit, const PreservedAnalyses &kept) {
        watcher->end(kept, !any_cast<const Function *>(&unit) && !any_cast<const Loop *>(&unit));
    });
    hooks->registerAfterPassInvalidatedCallback(
        [watcher](StringRef, const PreservedAnalyses &kept) { watcher->end(kept, false); });
    hooks->registerAfterAnalysisCallback(
        [watcher](StringRef analysis, Any) { watcher->analysed(analysis, true); });
    hooks->registerAnalysisInvalidatedCallback(
        [watcher](StringRef analysis, Any) { watcher->analysed(analysis, false); });
}

} // namespace storeproof

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "storeproof", "1", storeproof::watch};
}
