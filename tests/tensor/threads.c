#include "tensor/base/quota.h"
#include "tests/support/support.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

SUITE(threads);

static int default_under(const char *count, const char *limit) {
    CHECK((count ? setenv("OMP_NUM_THREADS", count, 1) : unsetenv("OMP_NUM_THREADS")) == 0);
    CHECK((limit ? setenv("OMP_THREAD_LIMIT", limit, 1) : unsetenv("OMP_THREAD_LIMIT")) == 0);
    polyad_threads_set(0);
    return polyad_threads();
}

Test(threads, the_default_follows_the_variables_of_openmp) {
    const int plain = default_under(NULL, NULL);
    CHECK(default_under("77", NULL) == 77 && default_under(" 77 ,2,1", NULL) == 77);
    CHECK(default_under("77", "55") == 55 && default_under("55", "77") == 55);
    CHECK(default_under(NULL, "1") == 1);
    const char *const garbage[] = {"", "0", "-77", "77x", "7.7", "many", "4294967373"};
    for (size_t i = 0; i < sizeof garbage / sizeof *garbage; i++)
        CHECK(default_under(garbage[i], garbage[i]) == plain);
    default_under("77", "55");
    polyad_threads_set(99);
    CHECK(polyad_threads() == 99);
}

static void write_text(const char *name, const char *text) {
    write_file(name, text, strlen(text));
}

static int quota_under(const char *groups, const char *root, const char *kind) {
    char mounts[PATH_MAX];
    snprintf(mounts, sizeof mounts,
             "1 0 8:1 / / rw - ext4 /dev/sda rw\n2 1 0:9 %s %s rw shared:5 - %s\n", root,
             scratch("c\\040g"), kind);
    write_text("groups", groups);
    write_text("mounts", mounts);
    return pd_cpu_quota(scratch("groups"), scratch("mounts"));
}

static void make_groups(void) {
    CHECK(mkdir(scratch("c g"), 0700) == 0 && mkdir(scratch("c g/a"), 0700) == 0 &&
          mkdir(scratch("c g/a/b"), 0700) == 0);
}

Test(threads, the_quota_of_version_2_is_the_tightest_of_a_group_and_its_parents) {
    const char *kind = "cgroup2 cgroup2 rw";
    make_groups();
    write_text("c g/a/b/cpu.max", "max 100000\n");
    write_text("cpu.max", "1000 100000\n"); // above the mount
    CHECK(quota_under("0::/a/b\n", "/", kind) == INT_MAX);
    write_text("c g/cpu.max", "800000 100000\n");
    write_text("c g/a/cpu.max", "250000 100000\n");
    CHECK(quota_under("0::/a/b\n", "/", kind) == 3);
    CHECK(quota_under("0::/\n", "/", kind) == 8);
    write_text("c g/a/b/cpu.max", "20000 100000\n");
    CHECK(quota_under("0::/a/b\n", "/", kind) == 1);
    CHECK(quota_under("nonsense\n", "/", kind) == INT_MAX);
    CHECK(pd_cpu_quota(scratch("none"), scratch("none")) == INT_MAX);
}

Test(threads, the_quota_of_version_1_is_found_below_the_root_of_its_mount) {
    const char *kind = "cgroup cgroup rw,cpu,cpuacct";
    make_groups();
    write_text("c g/cpu.cfs_quota_us", "200000\n");
    write_text("c g/cpu.cfs_period_us", "50000\n");
    write_text("c g/a/cpu.cfs_quota_us", "-1\n");
    write_text("c g/a/cpu.cfs_period_us", "100000\n");
    CHECK(quota_under("3:cpuset:/x\n2:cpu,cpuacct:/a\n0::/\n", "/", kind) == 4);
    CHECK(quota_under("2:cpu,cpuacct:/docker/7\n", "/docker/7", kind) == 4);
    CHECK(quota_under("2:cpu,cpuacct:/docker/77\n", "/docker/7", kind) == INT_MAX);
    CHECK(quota_under("3:cpuset:/a\n", "/", kind) == INT_MAX);
    CHECK(quota_under("2:cpu:/a\n", "/", "cgroup cgroup rw,cpuset") == INT_MAX);
}
