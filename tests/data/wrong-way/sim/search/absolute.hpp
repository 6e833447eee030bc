// A path from the root lies in no folder. The check must say so, and not climb for ever.
#include "/usr/include/stdio.h"
