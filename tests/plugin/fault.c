// The one difference between the test plugin's two builds.
// NOLINTBEGIN(misc-use-internal-linkage): plugin.cpp reads it
#ifdef FAULTY
const int compares_sizes = 0;
#else
const int compares_sizes = 1;
#endif
// NOLINTEND(misc-use-internal-linkage)
