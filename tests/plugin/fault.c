// The one difference between the test plugin's two builds.
#ifdef FAULTY
const int compares_sizes = 0;
#else
const int compares_sizes = 1;
#endif
