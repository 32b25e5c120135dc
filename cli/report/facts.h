// What all formats say of a finding. It comes from files that anyone may have edited, so every
// member may be missing, or of the wrong type.
#ifndef SP_CLI_REPORT_FACTS_H
#define SP_CLI_REPORT_FACTS_H

#include "cli/report/digest.h"

// The member "line", or 0.
uint32_t sp_json_line(const json_t *object);
// Never empty.
const char *sp_facts_pass(const json_t *facts);
// As people know it: demangled, where that is known. May be empty.
const char *sp_facts_function(const json_t *facts);
// Such as "after.ll".
const char *sp_finding_file_name(sp_arena *arena, const json_t *facts, sp_finding_file file);
// Whether a campaign found it, and not a check of the user's code.
bool sp_facts_are_generated(const json_t *facts);
// The cause that a campaign has named, or else the function.
const char *sp_facts_subject(const json_t *facts);
bool sp_facts_are_miscompile(const json_t *facts);
// These two take a record too. The second is why it fails nothing, such as "known", or is empty.
bool sp_facts_are_otherwise_proved(const json_t *facts);
const char *sp_facts_excuse(const json_t *facts);
// Such as "tolerated, poison-spreads; otherwise proved".
const char *sp_facts_harm_words(sp_arena *arena, const json_t *facts);
// A new object with its "harm", and its "looseness" and "otherwise" where it has them.
json_t *sp_facts_harm_json(const json_t *facts);
// One sentence, with the kind, the pass, the function, the difference and its harm.
const char *sp_facts_headline(sp_arena *arena, const json_t *facts);

// In the user's own source. Its file is NULL where that is not known, or where there is none.
sp_position sp_finding_source(const sp_digest_finding *finding);
// Code hosts want paths from the root of the checkout, which is where CI runs its commands. So this
// is from the current folder, where the path lies under it.
const char *sp_path_from_here(const sp_digest *digest, const char *path);
// As sp_finding_source, with such a path.
sp_position sp_finding_source_from_here(sp_arena *arena, const sp_digest *digest,
                                        const sp_digest_finding *finding);
// The counterexample's member "fault", or NULL.
const json_t *sp_finding_fault(const sp_digest_finding *finding);
// The file that it is in.
sp_finding_file sp_finding_fault_side(const sp_digest_finding *finding);
// The line of the finding's own "before" or "after" that is at fault, or 0.
uint32_t sp_finding_fault_line(const sp_digest_finding *finding, sp_finding_file file);
// The counterexample in words, but for its summary; or what the target printed. Lines, each ended.
const char *sp_finding_details(sp_arena *arena, const sp_digest_finding *finding);
// NULL where the finding's folder is gone. The command that the finding itself gives is not used:
// the folder may have moved, and its text is not to be trusted with a shell.
const char *sp_finding_command(sp_arena *arena, const sp_digest_finding *finding);

#endif
