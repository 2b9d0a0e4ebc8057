#include "tensor/files/permissions.h"

#include "tensor/base/system.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#if PD_HAS_ACCESS_LISTS
#include <sys/xattr.h>
#endif

// Under an access list, the mode's group bits bound all its entries and are not the group's own. So
// the mode may be copied only if the lists agree, which is what this returns.
static bool copy_access_list(const char *old, int descriptor, bool has_same_group) {
#if PD_HAS_ACCESS_LISTS
    static const char NAME[] = "system.posix_acl_access";
    char list[4096];
    const ssize_t size = getxattr(old, NAME, list, sizeof list);
    if (size >= 0)
        return has_same_group && fsetxattr(descriptor, NAME, list, (size_t)size, 0) == 0;
    if (errno == ERANGE)
        return false;
    fremovexattr(descriptor, NAME); // one inherited from the folder
#else
    (void)old, (void)descriptor, (void)has_same_group;
#endif
    return true;
}

void pd_copy_permissions(const char *old, int descriptor) {
    struct stat from;
    struct stat to;
    if (stat(old, &from) != 0 || fstat(descriptor, &to) != 0 ||
        (from.st_mode & S_IFMT) != (to.st_mode & S_IFMT))
        return;
    const bool has_same_group = fchown(descriptor, from.st_uid, from.st_gid) == 0 ||
                                fchown(descriptor, (uid_t)-1, from.st_gid) == 0 ||
                                from.st_gid == to.st_gid;
    mode_t mode = from.st_mode & (S_ISDIR(from.st_mode) ? 07777 : 0777);
    if (!copy_access_list(old, descriptor, has_same_group)) {
        mode &= S_IRWXU;
    } else if (!has_same_group) {
        const mode_t granted_to_both = mode & (mode >> 3) & S_IRWXO;
        mode = (mode & S_IRWXU) | granted_to_both << 3 | granted_to_both;
    }
    fchmod(descriptor, mode); // some file systems have no modes
}
