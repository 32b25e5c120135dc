// Files and folders that survive a kill or a power cut: each change is whole, or has not happened.
#ifndef SP_BRIDGE_SYSTEM_DISK_H
#define SP_BRIDGE_SYSTEM_DISK_H

#include <jansson.h>
#include <signal.h>

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/base/format.h"

typedef SP_VEC(const char *) sp_names;

bool sp_disk_exists(const char *path);
bool sp_disk_is_folder(const char *path);
// Makes its parents too. A folder that is there already is no error.
bool sp_disk_make_folder(const char *path, sp_error *error);
// Makes a new folder in $TMPDIR or /tmp, whose name starts with `stem`. NULL on an error.
const char *sp_disk_temporary(sp_arena *arena, const char *stem, sp_error *error);
// The names in a folder, sorted, without the hidden ones.
bool sp_disk_list(sp_arena *arena, const char *path, sp_names *names, sp_error *error);
// Removes a file, or a folder with all that it holds. It follows no links.
void sp_disk_remove(const char *path);

// Writes a new file, for sp_disk_publish or sp_disk_move.
bool sp_disk_write(const char *path, const char *text, sp_error *error);
bool sp_disk_write_json(const char *path, const json_t *json, sp_error *error);
// Gives a file a second name, and makes it read-only, since an edit would show under both.
bool sp_disk_share(const char *original, const char *path);
// Puts a finished file or folder in the place of `to`. An old folder is left at `from`. This
// survives a kill, but not a power cut.
bool sp_disk_move(const char *from, const char *to, sp_error *error);
// The same, through to the disk, which takes milliseconds for each file.
bool sp_disk_publish(const char *from, const char *to, sp_error *error);
// Writes the file aside and publishes it, so that a failure leaves the old one.
bool sp_disk_replace(const char *path, const char *text, sp_error *error);
// Between these two, Ctrl-C and its kin wait, so that a file is not left half written.
sigset_t sp_hold_interrupts(void);
void sp_release_interrupts(const sigset_t *usual);

// The text of a file, without a byte order mark. The caller frees it. NULL on an error, which a
// zero byte is.
char *sp_disk_read(const char *path, sp_error *error);
// A JSON object whose member "format" is `format`. NULL on an error.
json_t *sp_disk_read_json(const char *path, int format, sp_error *error);
// Never NULL: bytes that are not UTF-8 become question marks.
json_t *sp_json_text(const char *text);
// "" where the member is missing or no string.
const char *sp_json_member(const json_t *object, const char *key);

#endif
