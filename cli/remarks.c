// A report is a line that starts with its op's place, or a JSON object with the same and its
// details.
#include "cli/remarks.h"

#include "bridge/system/disk.h"
#include "cli/common/output.h"

static json_t *detail_json(const sp_detail *detail) {
    if (detail->kind == SP_DETAIL_NUMBER)
        return json_integer((json_int_t)detail->number);
    if (detail->kind == SP_DETAIL_TEXT)
        return detail->text ? sp_json_text(detail->text) : json_null();
    json_t *list = json_array();
    for (uint64_t i = 0; i < detail->number; i++)
        json_array_append_new(list, sp_json_text(detail->list[i]));
    return list;
}

static void print_json(FILE *out, const sp_func *func, const sp_remark *remark) {
    sp_position at = remark->value->position;
    json_t *line =
        json_pack("{so ss ss so* sI ss so}", "function", sp_json_text(func->name), "pass",
                  remark->pass->name, "kind", remark->pass->rules[remark->rule_index], "file",
                  at.file ? sp_json_text(at.file) : NULL, "line", (json_int_t)at.line, "op",
                  sp_ops[remark->value->op].name, "text", sp_json_text(remark->text));
    for (uint32_t i = 0; i < remark->detail_count; i++)
        json_object_set_new(line, remark->details[i].name, detail_json(&remark->details[i]));
    sp_print_json(out, line);
    json_decref(line);
}

void sp_print_remark(void *remarks, const sp_func *func, const sp_remark *remark) {
    sp_remarks *to = remarks;
    sp_position at = remark->value->position;
    if (remark->refuses) {
        sp_error error;
        sp_fail(&error, at.file, at.line, "%s: in @%s, %s", remark->pass->name, func->name,
                remark->text);
        sp_complain(&error);
        to->refused = true;
    } else if (to->json) {
        print_json(to->out, func, remark);
    } else {
        fputs(to->as_comments ? "; " : "", to->out);
        sp_print_plain(to->out, at.file ? at.file : "?");
        fprintf(to->out, ":%u: @", at.line);
        sp_print_plain(to->out, func->name);
        fprintf(to->out, ": %s: %s: ", remark->pass->name, remark->pass->rules[remark->rule_index]);
        sp_print_plain(to->out, remark->text);
        fputc('\n', to->out);
    }
}
