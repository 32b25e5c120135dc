// A plugin for a stock GCC. It keeps each function before a watched pass, and logs both versions if
// the pass has changed it. storeproof builds it on the user's machine, as one unit, since GCC's
// headers take most of that time.
//
// Its arguments are `log`, the file to add to; `passes`, names between commas; and the switches
// `memory`, for only those runs that changed a statement that touches memory; `print`, to add GCC's
// own text of both versions; and `stop`, to leave out the back end.
#include "bridge/gcc/plugin/snapshot.h"
// Each uses only what those above it define.
// clang-format off
#include "bridge/gcc/plugin/values.h"
#include "bridge/gcc/plugin/declarations.h"
#include "bridge/gcc/plugin/references.h"
#include "bridge/gcc/plugin/calls.h"
#include "bridge/gcc/plugin/statements.h"
// clang-format on

int plugin_is_GPL_compatible;

namespace {

enum { LARGEST_CALLEE = 1 << 15, ALL_CALLEES = 1 << 17 }; // in bytes of text

struct Run {
    opt_pass *pass = nullptr;
    function *fun = nullptr;
    Labels labels;
    Snapshot before;
    std::string printed;
};

int log_file = -1;
std::string passes;
bool only_memory, prints, stops;
Run run;
std::unordered_map<unsigned, Snapshot> callees;
std::set<std::string> passes_seen, functions_seen;
long unchanged;
clock_t spent;

// One write, since the jobs of a link-time optimization share the file.
void log(Text &head, const std::string &rest = "") {
    std::string all = head.number(rest.size()).close().bytes + "\n" + rest;
    if (write(log_file, all.data(), all.size()) != (ssize_t)all.size())
        error("storeproof cannot write its log: %m");
}

std::string print(function *fun) {
    char *text = nullptr;
    size_t size = 0;
    FILE *out = prints ? open_memstream(&text, &size) : nullptr;
    if (!out)
        return "";
    dump_function_to_file(fun->decl, out, TDF_NONE);
    (fclose)(out);
    std::string kept(text, size);
    free(text);
    return kept;
}

// The bodies that the callees' summaries were made from, nearest first.
void add_callees(Text &pair, std::set<unsigned> listed, Sets &sets) {
    std::vector<unsigned> pending(listed.begin(), listed.end());
    for (size_t i = 0, limit = pair.bytes.size() + ALL_CALLEES; i < pending.size(); i++) {
        auto found = callees.find(pending[i]);
        if (found == callees.end() || pair.bytes.size() > limit)
            continue;
        const Snapshot &callee = found->second;
        pair.open("callee").number(pending[i]).open("declarations").bytes +=
            callee.declarations.bytes + ")" + callee.body.bytes + ")\n";
        sets.insert(callee.sets.begin(), callee.sets.end());
        for (auto further : callee.summarized)
            if (listed.insert(further.first).second)
                pending.push_back(further.first);
    }
}

// A struct with a `char` in it has every set for a subset, but conflicts only with its members'.
void add_sets(Text &pair, const Sets &sets) {
    for (auto outer : sets) {
        pair.open("set").number(outer.first);
        for (auto inner : sets) {
            if (outer.first && inner.first && inner.first != outer.first &&
                alias_set_subset_of(inner.first, outer.first) &&
                alias_sets_conflict_p(inner.first, outer.first))
                pair.number(inner.first);
        }
        pair.close();
    }
}

void log_pair(Snapshot &after) {
    Text pair, head;
    Sets sets;
    std::set<unsigned> summarized;
    pair.open("pair").number(POINTER_SIZE).word(BYTES_BIG_ENDIAN ? "big" : "little");
    for (Snapshot *side : {&run.before, &after}) {
        side->add_contents();
        side->add_untouched();
        pair.open("side").open("declarations").bytes +=
            side->declarations.bytes + ")\n" + side->body.bytes + ")\n";
        sets.insert(side->sets.begin(), side->sets.end());
        for (auto callee : side->summarized)
            summarized.insert(callee.first);
    }
    add_callees(pair, summarized, sets);
    add_sets(pair, sets);
    if (prints)
        pair.open("printed").name(run.printed.c_str()).name(print(run.fun).c_str()).close();
    expanded_location at = expand_location(DECL_SOURCE_LOCATION(run.fun->decl));
    dump_file_info *dump = g->get_dumps()->get_dump_file_info(run.pass->static_pass_number);
    head.open("pair")
        .name(name_of(run.fun->decl))
        .word(run.pass->name)
        .word(dump && dump->swtch ? dump->swtch : run.pass->name)
        .name(at.file ? at.file : "")
        .number(at.line)
        .number(run.before.memory != after.memory);
    const char *name = name_of(run.fun->decl);
    char *demangled =
        startswith(name, "_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
    head.name(demangled ? demangled : "");
    free(demangled);
    log(head, pair.close().bytes + "\n");
}

// The next pass's gate is the first event after a pass and its clean-up.
void after_pass(void *gate, void *) {
    if (stops && current_pass->name && !strcmp(current_pass->name, "*rest_of_compilation"))
        *(bool *)gate = false;
    if (!run.pass)
        return;
    clock_t start = clock();
    Snapshot after;
    after.take(run.fun, run.labels);
    if (only_memory ? after.memory == run.before.memory : after.body.bytes == run.before.body.bytes)
        unchanged++;
    else
        log_pair(after);
    run = Run();
    spent += clock() - start;
}

void keep_callee() {
    Labels labels;
    Snapshot callee;
    callee.take(cfun, labels);
    if (callee.body.bytes.size() <= LARGEST_CALLEE)
        callees[DECL_UID(cfun->decl)] = std::move(callee);
    else
        callees.erase(DECL_UID(cfun->decl));
}

void before_pass(void *data, void *) {
    opt_pass *pass = (opt_pass *)data;
    if (pass->type != GIMPLE_PASS || !pass->name || !cfun || !(cfun->curr_properties & PROP_ssa))
        return;
    bool summarizes = !strcmp(pass->name, "modref"), is_first = !strcmp(pass->name, "einline");
    bool is_watched = passes.find(std::string(",") + pass->name + ",") != std::string::npos;
    if (is_first || is_watched)
        functions_seen.insert(name_of(cfun->decl));
    if (!summarizes && !is_watched)
        return;
    clock_t start = clock();
    if (summarizes) {
        keep_callee();
    } else {
        passes_seen.insert(pass->name);
        run.pass = pass;
        run.fun = cfun;
        run.before.take(cfun, run.labels);
        run.printed = print(cfun);
    }
    spent += clock() - start;
}

void finish_unit(void *, void *) {
    Text head;
    head.open("unit").number(unchanged).number(spent / (CLOCKS_PER_SEC / 1000)).open("passes");
    for (const std::string &name : passes_seen)
        head.word(name.c_str());
    head.close().open("functions");
    for (const std::string &name : functions_seen)
        head.name(name.c_str());
    log(head.close());
}

// GCC copies its command line into debug information, and into objects for link-time optimization.
void hide_options(const plugin_name_args *info) {
    std::string own = std::string(info->base_name) + "-";
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        cl_decoded_option *it = &save_decoded_options[i];
        if ((it->opt_index == OPT_fplugin_ && !strcmp(it->arg, info->full_name)) ||
            (it->opt_index == OPT_fplugin_arg_ && startswith(it->arg, own.c_str())) ||
            it->opt_index == OPT_iplugindir_)
            memmove(it, it + 1, (--save_decoded_options_count - i--) * sizeof *it);
    }
}

} // namespace

// GCC's own check compares the paths that it was configured with, which conda rewrites.
int plugin_init(plugin_name_args *info, plugin_gcc_version *version) {
    if (strcmp(version->basever, gcc_version.basever) != 0 ||
        strcmp(version->datestamp, gcc_version.datestamp) != 0)
        return 1;
    for (const plugin_argument *it = info->argv; it < info->argv + info->argc; it++) {
        if (!strcmp(it->key, "log") && it->value)
            log_file = open(it->value, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (!strcmp(it->key, "passes") && it->value)
            passes = std::string(",") + it->value + ",";
        only_memory |= !strcmp(it->key, "memory");
        stops |= !strcmp(it->key, "stop");
        prints |= !strcmp(it->key, "print");
    }
    hide_options(info);
    register_callback(info->base_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
    register_callback(info->base_name, PLUGIN_OVERRIDE_GATE, after_pass, nullptr);
    register_callback(info->base_name, PLUGIN_FINISH_UNIT, finish_unit, nullptr);
    return log_file < 0;
}
