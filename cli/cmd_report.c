// `storeproof report`: writes a campaign or a build up as a page, or for CI.
#include <inttypes.h>
#include <string.h>

#include "cli/common/output.h"
#include "cli/report/replays.h"
#include "core/base/stream.h"

static const struct format {
    const char *extension;
    void (*write)(FILE *out, const sp_digest *digest);
} formats[] = {{"html", sp_write_page}, {"sarif", sp_write_sarif}, {"xml", sp_write_junit}};

static const sp_option own_options[] = {
    {"format", "html|sarif|junit", "a page (the default), or a file for CI", 0, 0},
    {"output", "FILE", "write here, or with - to standard output", 'o', 0},
    {0},
};

static void print_totals(FILE *out, const sp_digest *digest, const char *path, bool as_json) {
    if (as_json) {
        json_t *line = sp_digest_totals(digest);
        json_object_set_new(line, "report", sp_json_text(path));
        sp_suspects_json(&digest->suspects, line);
        sp_print_json(out, line);
        json_decref(line);
        return;
    }
    for (uint32_t i = 0; i < sp_digest_outcomes(digest); i++) {
        uint32_t outcome = sp_shown_outcomes[i];
        fprintf(out, "%s%" PRIu64 " %s", i ? ", " : "", digest->totals.outcomes[outcome],
                outcome == SP_ONLY_TESTED ? "only tested" : sp_outcome_name(outcome));
    }
    fprintf(out, "; %u finding%s", digest->findings.count, digest->findings.count == 1 ? "" : "s");
    if (digest->harms[SP_HARM_TOLERATED])
        fprintf(out, ", %u tolerated", digest->harms[SP_HARM_TOLERATED]);
    fputc('\n', out);
    if (out != stdout)
        return;
    sp_print_suspects(out, &digest->suspects);
    fputs("wrote ", out);
    sp_print_plain(out, path);
    fputc('\n', out);
}

static bool write_report(sp_digest *digest, const sp_options *options, const struct format *format,
                         sp_error *error) {
    sp_digest_rank(digest, options->fail_on);
    if (!sp_replay_findings(digest, options, error))
        return false;
    const char *folder = options->operands.at[0], *path = sp_option_text(options, "output");
    if (!path)
        path = sp_format(&digest->arena, "%s%sreport.%s", folder,
                         folder[strlen(folder) - 1] == '/' ? "" : "/", format->extension);
    sp_text_stream stream;
    format->write(sp_text_open(&stream), digest);
    char *text = sp_text_close(&stream);
    bool written = sp_write_file(path, text, error);
    free(text);
    if (written)
        print_totals(strcmp(path, "-") ? stdout : stderr, digest, path, options->json);
    return written;
}

static sp_exit run(const sp_options *options) {
    uint32_t format = 0;
    sp_error error;
    if (!sp_option_choice(options, "format", own_options[0].value, &format, &error))
        return sp_complain(&error);
    sp_digest digest;
    bool written = sp_digest_open(&digest, options->operands.at[0], &error) &&
                   sp_learn_harms(&digest, options, &error) &&
                   write_report(&digest, options, &formats[format], &error);
    sp_exit status = written ? SP_EXIT_OK : sp_complain(&error);
    for (uint32_t i = 0; written && i < digest.damaged.count; i++)
        status = sp_refuse("%s", digest.damaged.at[i]);
    sp_digest_close(&digest);
    return status;
}

const sp_command sp_command_report = {
    .name = "report",
    .summary = "write up a campaign or a build, as a page or for CI",
    .usage = "DIR [--format html|sarif|junit] [-o FILE]",
    .details =
        "DIR is the folder of a campaign, of a build, or of `check --out`, and may be in use.\n"
        "Writes DIR/report.html, which needs no other file, or DIR/report.sarif or\n"
        "DIR/report.xml, and prints the totals. It runs no command that a finding names.\n"
        "--fail-on says which harms are errors in SARIF and failures in JUnit: by\n"
        "default all but `tolerated`.\n\n"
        "Exit status: 0 written, whatever it reports; 2 the folder or a finding cannot be\n"
        "read.\n",
    .options = own_options,
    .common = SP_USES_LLVM | SP_USES_JSON | SP_USES_JOBS | SP_USES_FAIL_ON,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
