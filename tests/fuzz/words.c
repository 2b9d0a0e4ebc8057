// What users type: einsum's labels, and lists of channels and of numbers.
#include "cli/options/arguments.h"
#include "cli/recording/channels.h"
#include "tests/fuzz/fuzz.h"

#include <getopt.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static double entries[8];
    static channel channels[] = {{"t", .role = CHANNEL_TIME},  {"a"}, {"a-b"}, {"b."}, {"a"},
                                 {"s", .role = CHANNEL_STATUS}};
    char *text = keep_copy(bytes, size);
    polyad_tensor operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = polyad_tensor_view(POLYAD_F64, entries, 3 - i, (int64_t[]){2, 2, 2}, NULL);
    for (int count = 1; count <= 3; count++)
        polyad_einsum(text, count, operands, NULL, keep_tensor());
    polyad_contract(operands, text, operands + 1, text + size / 2, text + size - size / 4,
                    keep_tensor());

    const recording data = {.width = 6, channels, true};
    index_list list = {0};
    if (choose_channels(&data, size % 2 ? text : NULL, size % 2 ? NULL : text, &list, NULL) ==
        POLYAD_OK)
        names_for_model(&data, list);
    command_spec spec = {"", 1, {{"list", "LIST", .list = &(index_list){0}}}};
    optind = 0;
    parse_arguments(&spec, 3, (char *[]){"test", "--list", text, NULL}, &(operand_list){0});
    release_kept();
    return 0;
}
