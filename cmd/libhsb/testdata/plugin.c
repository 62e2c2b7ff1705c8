// Opens libhsb while running, as Python and Julia do, and prints its version.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    puts(((const char *(*)(void))dlsym(library, "hsb_version"))());
    return 0;
}
