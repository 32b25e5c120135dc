// A function's GIMPLE as nested lists, which bridge/gcc/dump.h describes. The plugin only restates
// what GCC's trees say. What they mean is left to the importer.
#ifndef SP_BRIDGE_GCC_PLUGIN_SNAPSHOT_H
#define SP_BRIDGE_GCC_PLUGIN_SNAPSHOT_H

#include <algorithm>
#include <cxxabi.h>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// GCC's headers need this order.
// clang-format off
#include <gcc-plugin.h>
#include <plugin-version.h>
#include <backend.h>
#include <tree.h>
#include <gimple.h>
#include <tree-pass.h>
#include <ssa.h>
#include <cgraph.h>
#include <fold-const.h>
#include <stor-layout.h>
#include <alias.h>
#include <internal-fn.h>
#include <gimple-iterator.h>
#include <tree-cfg.h>
#include <tree-dfa.h>
#include <tree-eh.h>
#include <except.h>
#include <value-query.h>
#include <attr-fnspec.h>
#include <ipa-modref-tree.h>
#include <ipa-modref.h>
#include <ipa-reference.h>
#include <opts.h>
#include <toplev.h>
#include <context.h>
#include <dumpfile.h>
#include <diagnostic-core.h>
// clang-format on

class Text {
  public:
    std::string bytes;

    Text &word(const char *text) {
        bytes += ' ';
        bytes += text;
        return *this;
    }
    Text &open(const char *head) {
        bytes += '(';
        bytes += head;
        return *this;
    }
    Text &close() {
        bytes += ')';
        return *this;
    }
    Text &flag(bool holds, const char *name) {
        return holds ? word(name) : *this;
    }
    Text &number(HOST_WIDE_INT value, const char *prefix = "") {
        word(prefix).bytes += std::to_string(value);
        return *this;
    }
    Text &hex(const unsigned char *data, size_t size) {
        bytes += " #";
        for (size_t i = 0; i < size; i++)
            digits(data[i]);
        return *this;
    }
    // The low 128 bits, highest first.
    Text &bits(const wide_int_ref &value) {
        if (wi::fits_shwi_p(value))
            return number(value.to_shwi());
        unsigned char data[16];
        for (unsigned i = 0; i < sizeof data; i++)
            data[sizeof data - 1 - i] = (unsigned char)(value.elt(i / 8) >> i % 8 * 8);
        return hex(data, sizeof data);
    }
    // Users' text is written as its bytes, so nothing in it needs quoting.
    Text &name(const char *text) {
        return hex((const unsigned char *)text, strlen(text));
    }

  private:
    void digits(unsigned char byte) {
        bytes += "0123456789abcdef"[byte >> 4];
        bytes += "0123456789abcdef"[byte & 15];
    }
};

// Blocks keep their numbers from before a pass, which renumbers them when it tidies up.
typedef std::unordered_map<basic_block, int> Labels;

// The alias sets in use, each with a size that its types have. A set may have several.
typedef std::set<std::pair<alias_set_type, HOST_WIDE_INT>> Sets;

// Its text outlives GCC's garbage collections, and its symbols last for one pass.
class Snapshot {
  public:
    Text body, declarations;
    std::string memory; // the statements that touch it, with their blocks
    Sets sets;
    std::map<unsigned, cgraph_node *> summarized; // callees that may have a summary, by DECL_UID
    std::vector<tree> constants, statics;         // no pointer can reach the latter

    void take(function *fun, Labels &labels);
    // Adds what the constants hold to the declarations.
    void add_contents();
    // Adds which of its static variables each callee is known to leave alone.
    void add_untouched();

  private:
    function *fun = nullptr;
    Labels *labels = nullptr;
    const char *file = nullptr;
    size_t latest = 0; // where the last statement's operands start
    std::unordered_set<tree> declared;

    // values.h
    void refuse(const char *what);
    HOST_WIDE_INT size_of(tree size);
    void type(tree of);
    void padding(tree of);
    void constant(tree value);
    void operand(tree value);
    void definition(tree name);
    void facts(tree name);

    // declarations.h
    std::string declare(tree decl);
    void declare_global(tree decl, const std::string &id);
    bool encode(tree value, unsigned char *bytes, HOST_WIDE_INT offset, HOST_WIDE_INT size,
                Text &pointers);

    // references.h
    void index(tree value, HOST_WIDE_INT low, HOST_WIDE_INT stride, HOST_WIDE_INT count,
               HOST_WIDE_INT likely);
    void base_address(tree base);
    offset_int components(tree ref, bool is_access);
    void offset(const offset_int &bits);
    void address(tree of);
    void region(tree ref);
    void level(alias_set_type set, tree of, HOST_WIDE_INT position);
    void access_path(tree ref, tree base);
    void reference(tree ref);

    // calls.h
    void declared_effects(gcall *call);
    void summary(gcall *call);
    void call(gcall *call);
    void assembly(gasm *statement);

    // statements.h
    int label(basic_block block);
    void begin(const char *head, gimple *statement);
    void assignment(gassign *statement);
    void dispatch(geh_dispatch *statement, basic_block block);
    void computed_goto(ggoto *statement, basic_block block);
    bool statement(gimple *statement, basic_block block);
    void block(basic_block block);
    void parameter(tree decl);
};

#endif
