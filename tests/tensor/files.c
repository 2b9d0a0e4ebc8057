#include "tests/support/support.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(files);

static const char *npy_file(const char *dictionary, const void *data, size_t bytes) {
    char content[512];
    const size_t used = (size_t)snprintf(content, sizeof content, "\x93NUMPY%c%c%c%c%s\n", 1, 0,
                                         (int)strlen(dictionary) + 1, 0, dictionary);
    memcpy(content + used, data, bytes);
    return write_file("x.npy", content, used + bytes);
}

Test(files, any_tensor_reads_back_exactly) {
    for (int trial = 0; trial < 40; trial++) {
        const int64_t extent[] = {below(5), 1 + below(4), trial < 36 ? 3 : 40000};
        const polyad_tensor *x = strided_input(any_type(), trial < 36 ? trial % 4 : 3, extent);
        OK(polyad_npy_save(x, scratch("x.npy")));
        const polyad_tensor *read = load(scratch("x.npy"));
        CHECK(read->type == x->type);
        SAME(read, x, 0);
    }
}

Test(files, the_header_is_as_numpy_documents_it) {
    OK(polyad_npy_save(zeros(POLYAD_C64, SHAPE(3)), scratch("x.npy")));
    const char *content = read_file(scratch("x.npy"));
    const char expected[] =
        "\x93NUMPY\x01\x00\x76\x00{'descr': '<c8', 'fortran_order': False, 'shape': (3,), }";
    CHECK(memcmp(content, expected, sizeof expected - 1) == 0 && content[127] == '\n');
}

Test(files, reads_integers_other_byte_orders_and_fortran_order) {
    const polyad_tensor *x =
        load(npy_file("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }",
                      "\xff\xfe\x01\x00\x00\x03\x00\x04", 8));
    CHECK(at(x, 0, 0) == -2 && at(x, 1, 0) == 256 && at(x, 0, 1) == 3 && at(x, 1, 1) == 4);
    CHECK(item(load(npy_file("{'shape': (1,), 'descr': '|u1', 'fortran_order': False}", "\xff", 1)),
               0) == 255);
    x = load(npy_file("{'descr': '>c8', 'fortran_order': False, 'shape': (), }",
                      "\x3f\x80\0\0\xc0\0\0\0", 8));
    NEAR(get(x, NULL), 1 - imaginary(2), 0);
}

Test(files, names_what_is_wrong_with_a_file) {
    REFUSED(polyad_npy_load(scratch("none.npy"), empty()), IO, "No such file");
    REFUSED(polyad_npy_load(write_file("x.npy", "1,2,3\n4,5,6\n", 12), empty()), FORMAT,
            "not a .npy");
    REFUSED(polyad_npy_load(
                npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (99999999999, 8), }",
                         "", 0),
                empty()),
            FORMAT, "cut short");
    REFUSED(
        polyad_npy_load(npy_file("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", "", 0),
                        empty()),
        FORMAT, "'|O'");
    REFUSED(
        polyad_npy_load(
            npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (-1,), }", "", 0), empty()),
        FORMAT, "shape");
}

static polyad_status write_one_file(void *context, const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/x.npy", folder);
    OK(polyad_npy_save(context, path));
    return item(context, 0) < 0 ? polyad_fail(POLYAD_ERROR_IO, "disk full") : POLYAD_OK;
}

Test(files, a_folder_changes_only_when_its_writer_succeeds) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(1));
    set(x, 0, 0, -1);
    REFUSED(polyad_folder_write(scratch("out"), NULL, write_one_file, x), IO, "disk full");
    CHECK(access(scratch("out"), F_OK) != 0);
    for (int value = 2; value >= -1; value--) {
        set(x, 0, 0, value);
        CHECK((polyad_folder_write(scratch("deep/out/"), NULL, write_one_file, x) == POLYAD_OK) ==
              (value >= 0));
        CHECK(item(load(scratch("deep/out/x.npy")), 0) == fmax(value, 0));
        if (value == 2)
            write_file("deep/out/notes", "mine", 4);
    }
    CHECK(remove(scratch("deep/out/notes")) == 0 && remove(scratch("deep/out/x.npy")) == 0);
    CHECK(rmdir(scratch("deep/out")) == 0 && rmdir(scratch("deep")) == 0);
}

static polyad_status save_in_no_folder(void *context, const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/none/x.npy", folder);
    return polyad_fail(polyad_npy_save(context, path), "while saving: %s", polyad_last_error());
}

static polyad_status load_in_one_task(void *path, int64_t index, int worker) {
    (void)worker;
    if (index == 0)
        usleep(20000); // so that a helper takes the task that fails
    return index == 1 ? polyad_npy_load(path, &(polyad_tensor){0}) : POLYAD_OK;
}

Test(files, a_failure_keeps_the_error_number_of_the_system) {
    REFUSED(polyad_folder_write(scratch("out"), NULL, save_in_no_folder, identity(2)), IO,
            "while saving: cannot write");
    CHECK(polyad_last_errno() == ENOENT);
    REFUSED(polyad_npy_load(write_file("x.npy", "1,2,3\n4,5,6\n", 12), empty()), FORMAT, "x.npy");
    CHECK(polyad_last_errno() == 0);
    polyad_threads_set(2);
    REFUSED(polyad_parallel(2, load_in_one_task, (void *)scratch("x.npy/y")), IO, "x.npy/y");
    CHECK(polyad_last_errno() == ENOTDIR);
}

// Gives no samples, and notes the mode of the file that they would go to.
static polyad_status look_at_temporary(void *about, int64_t first, const polyad_tensor *block,
                                       int64_t *count, bool *ends_epoch) {
    (void)first, (void)block;
    glob_t found;
    CHECK(glob(scratch(".polyad-*"), 0, NULL, &found) == 0 && stat(*found.gl_pathv, about) == 0);
    globfree(&found);
    *count = 0;
    *ends_epoch = false;
    return POLYAD_OK;
}

Test(files, a_replaced_file_keeps_its_mode_and_is_private_meanwhile) {
    umask(022);
    const char *path = scratch("x.npy");
    struct stat about;
    const polyad_source source = polyad_source_of_reader(POLYAD_F64, 2, look_at_temporary, &about);
    OK(polyad_npy_save(identity(2), path));
    CHECK(stat(path, &about) == 0 && (about.st_mode & 0777) == 0644);
    const mode_t modes[] = {0600, 0664, 0440};
    for (int i = 0; i < 3; i++) {
        CHECK(chmod(path, modes[i]) == 0);
        OK(polyad_npy_save_source(&source, 0, false, path));
        CHECK((about.st_mode & 0077) == 0);
        CHECK(stat(path, &about) == 0 && (about.st_mode & 0777) == modes[i]);
    }
}
