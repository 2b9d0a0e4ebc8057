# What POSIX lacks. Each is a macro of base/system.h, and the code has a plain way without it.
probes = {
  'AFFINITY': '''
    #include <pthread.h>
    #include <sched.h>
    int main(void) {
        cpu_set_t cores;
        sched_getaffinity(0, sizeof cores, &cores);
        CPU_OR(&cores, &cores, &cores);
        return pthread_setaffinity_np(pthread_self(), sizeof cores, &cores) + sched_getcpu();
    }''',
  'CONTROL_GROUPS': '''
    int main(void) { return __linux__; }''',
  'HUGE_PAGES': '''
    #include <sys/mman.h>
    int main(void) { return madvise(0, 0, MADV_HUGEPAGE); }''',
  'RENAME_EXCHANGE': '''
    #include <fcntl.h>
    #include <stdio.h>
    int main(void) { return renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_EXCHANGE); }''',
  # Other systems keep them elsewhere, even where they have these functions.
  'ACCESS_LISTS': '''
    #include <sys/xattr.h>
    int main(void) { return __linux__ + (int)getxattr("a", "b", 0, 0) + fremovexattr(0, "b"); }''',
  'WEAK_SYMBOLS': '''
    extern int absent(void) __attribute__((weak));
    int main(void) { return absent ? absent() : 0; }''',
}

system = configuration_data()
foreach name, program : probes
  system.set10(
    'PD_HAS_' + name,
    get_option('extensions') and cc.links(
      program,
      args: '-D_GNU_SOURCE',
      dependencies: dependency('threads'),
      name: name.to_lower(),
    ),
  )
endforeach
# Where macOS declares uselocale.
system.set10('PD_HAS_XLOCALE_H', cc.has_header('xlocale.h'))
configure_file(output: 'system.h', configuration: system)

# Helper threads outlive a call, so dlclose must leave their code in place.
resident_flags = get_option('extensions') ? cc.get_supported_link_arguments('-Wl,-z,nodelete') : []
