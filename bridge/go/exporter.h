// The exporter's source. An overlay adds these two files to the user's own compiler.
#ifndef SP_BRIDGE_GO_EXPORTER_H
#define SP_BRIDGE_GO_EXPORTER_H

typedef struct sp_go_exporter_file {
    const char *path; // below GOROOT
    const char *text;
} sp_go_exporter_file;

enum { SP_GO_EXPORTER_FILES = 2 };

sp_go_exporter_file sp_go_exporter(unsigned index);

#endif
