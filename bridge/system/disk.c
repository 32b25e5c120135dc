// Everything is written under a staging name, flushed, and then renamed into place.
#include "bridge/system/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge/system/text.h"

enum { OPEN_FOLDERS = 16, TIME_DIGITS = 13 }; // enough for the milliseconds of a date

bool sp_disk_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool sp_disk_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool sp_disk_make_folder(const char *path, sp_error *error) {
    sp_arena arena = {0};
    char *parent = sp_strdup(&arena, path);
    for (char *at = parent; *at; at++) {
        if (*at != '/' || at == parent)
            continue;
        *at = '\0';
        mkdir(parent, 0777); // a failure shows below
        *at = '/';
    }
    sp_arena_free(&arena);
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    return sp_disk_is_folder(path) ||
           sp_fail(error, path, 0, "cannot make the folder: %s", strerror(cause));
}

bool sp_disk_list(sp_arena *arena, const char *path, sp_names *names, sp_error *error) {
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return sp_fail(error, path, 0, "cannot list the folder: %s", strerror(errno));
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            SP_PUSH(arena, *names, sp_strdup(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void sp_disk_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool write_line_ended(const char *path, const char *text, const char *end, sp_error *error) {
    FILE *out = fopen(path, "we");
    bool written = out && fputs(text, out) >= 0 && fputs(end, out) >= 0;
    int cause = errno;
    if (out && fclose(out) != 0 && written) {
        written = false;
        cause = errno;
    }
    return written || sp_fail(error, path, 0, "cannot write: %s", strerror(cause));
}

bool sp_disk_write(const char *path, const char *text, sp_error *error) {
    return write_line_ended(path, text, "", error);
}

bool sp_disk_share(const char *original, const char *path) {
    struct stat status;
    return !stat(original, &status) && !chmod(original, status.st_mode & ~(mode_t)0222) &&
           !link(original, path);
}

bool sp_disk_write_json(const char *path, const json_t *json, sp_error *error) {
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(TIME_DIGITS));
    if (!text)
        return sp_fail(error, path, 0, "cannot write: out of memory");
    bool written = write_line_ended(path, text, "\n", error);
    free(text);
    return written;
}

static int flush(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int cause = fd < 0 || fsync(fd) ? errno : 0;
    if (fd >= 0)
        close(fd);
    return cause;
}

// Some file systems cannot flush a folder, and the rename is atomic without it.
static int flush_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)walk;
    int cause = flush(path);
    return type == FTW_F ? cause : 0;
}

bool sp_disk_move(const char *from, const char *to, sp_error *error) {
    int failed = sp_disk_is_folder(from) && sp_disk_is_folder(to)
                     ? renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE)
                     : rename(from, to);
    return !failed || sp_fail(error, to, 0, "cannot write: %s", strerror(errno));
}

bool sp_disk_publish(const char *from, const char *to, sp_error *error) {
    int cause = nftw(from, flush_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (cause)
        return sp_fail(error, to, 0, "cannot write: %s", strerror(cause < 0 ? errno : cause));
    if (!sp_disk_move(from, to, error))
        return false;
    sp_arena arena = {0};
    flush(dirname(sp_strdup(&arena, to)));
    sp_arena_free(&arena);
    return true;
}

char *sp_disk_read(const char *path, sp_error *error) {
    FILE *in = fopen(path, "re");
    if (!in) {
        sp_fail(error, path, 0, "cannot open: %s", strerror(errno));
        return NULL;
    }
    size_t size = 0;
    char *text = sp_read_stream(in, path, &size, error);
    fclose(in);
    if (!text)
        return NULL;
    size_t mark = sp_byte_order_mark(text);
    memmove(text, text + mark, size - mark + 1);
    if (strlen(text) == size - mark || sp_check_text(path, text, size - mark, error))
        return text;
    free(text);
    return NULL;
}

json_t *sp_disk_read_json(const char *path, int format, sp_error *error) {
    char *text = sp_disk_read(path, error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    free(text);
    const json_t *found = json_object_get(json, "format");
    if (json_integer_value(found) == format)
        return json;
    if (!json)
        sp_fail(error, path, problem.line > 0 ? (uint32_t)problem.line : 0, "%s", problem.text);
    else if (json_is_integer(found))
        sp_fail(error, path, 0, "it has format %lld, and this storeproof reads format %d",
                (long long)json_integer_value(found), format);
    else if (found)
        sp_fail(error, path, 0, "its \"format\" must be written as the integer %d", format);
    else
        sp_fail(error, path, 0, "it states no format version");
    json_decref(json);
    return NULL;
}

json_t *sp_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    sp_arena arena = {0};
    char *plain = sp_strdup(&arena, text);
    for (char *at = plain; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(plain);
    sp_arena_free(&arena);
    return string;
}

const char *sp_json_member(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *sp_disk_temporary(sp_arena *arena, const char *stem, sp_error *error) {
    const char *parent = getenv("TMPDIR");
    char *name = sp_format(arena, "%s/%s-XXXXXX", parent && *parent ? parent : "/tmp", stem);
    char *whole = mkdtemp(name) ? realpath(name, NULL) : NULL;
    if (!whole)
        sp_fail(error, name, 0, "cannot make the folder: %s", strerror(errno));
    const char *folder = sp_strdup(arena, whole);
    free(whole);
    return folder;
}

sigset_t sp_hold_interrupts(void) {
    sigset_t held, usual;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGHUP);
    sigprocmask(SIG_BLOCK, &held, &usual);
    return usual;
}

void sp_release_interrupts(const sigset_t *usual) {
    sigprocmask(SIG_SETMASK, usual, NULL);
}

// For a device or a pipe, which cannot be replaced.
static bool write_in_place(const char *path, const char *text, sp_error *error) {
    FILE *out = fopen(path, "we");
    bool written = out && fputs(text, out) >= 0;
    if (out && fclose(out))
        written = false;
    return written || sp_fail(error, path, 0, "cannot write: %s", strerror(errno));
}

bool sp_disk_replace(const char *path, const char *text, sp_error *error) {
    struct stat old;
    if (!stat(path, &old) && !S_ISREG(old.st_mode))
        return write_in_place(path, text, error);
    // Follow a link, so that it stays one.
    char *real = realpath(path, NULL);
    sp_arena arena = {0};
    const char *aside = sp_format(&arena, "%s.%d.tmp", real ? real : path, (int)getpid());
    sigset_t usual = sp_hold_interrupts();
    bool written =
        sp_disk_write(aside, text, error) && sp_disk_publish(aside, real ? real : path, error);
    if (!written) {
        unlink(aside);
        sp_fail(error, path, 0, "%s", error->cause);
    }
    sp_release_interrupts(&usual);
    sp_arena_free(&arena);
    free(real);
    return written;
}
