# For tests of what `make install` gives. Load it after common.bash.

# Takes the plain build as it stands, whatever options it was made with, and leaves out the engines.
make_in_tree() {
    make -s -C "$ROOT" INSTALL=no INSTALL_ENGINES= MAKE='make -o installables' "$@"
}
