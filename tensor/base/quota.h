// The processor time that Linux's control groups allow, as in a container.
#pragma once

// The tightest quota of the process's groups and their parents, in cores and rounded up, or INT_MAX
// if there is none. The arguments are the paths of /proc/self/cgroup and /proc/self/mountinfo.
int pd_cpu_quota(const char *groups, const char *mounts);
