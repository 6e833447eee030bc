// This absolute path is in no project folder. The include check must report that, and must not loop for ever.
#include "/usr/include/stdio.h"
