// A file that takes another's place takes its permissions.
#pragma once

// Gives the open file or folder the owner, group, access list and mode of `old`, as far as the
// system allows, and never opens it to others whom `old` kept out. Does nothing if `old` is missing
// or of another kind.
void pd_copy_permissions(const char *old, int descriptor);
